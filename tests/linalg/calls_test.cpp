// What a typed call of linear algebra gives and promises. tests/numpy checks the numbers.
#include <kufunc/backend/vendor_gemm.hpp>
#include <kufunc/linalg.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <memory>
#include <sys/mman.h>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using Doubles = std::vector<double>;

/// Slice s is 2^s times the identity with its columns reversed.
template <class Space>
auto reversals(int slices, int n) {
  Doubles values;
  for (int slice = 0; slice < slices; ++slice) {
    for (int k = 0; k < n * n; ++k) values.push_back(k / n + k % n == n - 1 ? 1 << slice : 0);
  }
  return make_view<Space, double>("a", values, slices, n, n);
}

TEMPLATE_LIST_TEST_CASE("solve takes one vector, or a stack of them", "", ExecutionSpaces) {
  const TestType exec;
  const auto a = reversals<TestType>(2, 3);
  const auto x = linalg::solve(exec, a, make_vector<TestType>("b", std::vector{2, 4, 6}));
  STATIC_CHECK(std::same_as<typename decltype(x)::data_type, double**>);
  CHECK(read_back(x) == Doubles{6, 4, 2, 3, 2, 1});

  const auto b = make_view<TestType, double>("b", {1, 2, 3, 4, 6, 8}, 2, 3);
  CHECK(read_back(linalg::solve(exec, a, expand_dims(b, 2))) == Doubles{3, 2, 1, 4, 3, 2});
  CHECK(read_back(linalg::solve1(exec, a, b)) == Doubles{3, 2, 1, 4, 3, 2});
  CHECK_ERROR(ShapeError,
              "linalg.solve: argument 1 (\"b\") has shape (2, 3), so its dimension m is 2, but in "
              "(m,m),(m,n?)->(m,n?) it must be 3",
              linalg::solve(exec, a, b));
}

TEMPLATE_LIST_TEST_CASE("factors solve later systems", "", ExecutionSpaces) {
  const TestType exec;
  const auto a = make_view<TestType, double>("a", {1, 2, 4, 4}, 2, 2);
  const auto b = make_vector<TestType>("b", Doubles{5, 12});
  const auto [lu, pivots] = linalg::lu_factor(exec, a);
  CHECK(read_back(lu) == Doubles{4, 4, 0.25, 1});
  CHECK(read_back(pivots) == std::vector<std::int32_t>{1, 1});
  CHECK(read_back(linalg::lu_solve(exec, lu, pivots, b)) == Doubles{1, 2});
  CHECK(read_back(linalg::solve_triangular(exec, a, b)) == Doubles{5, -2});
  CHECK(read_back(linalg::solve_triangular(exec, a, b, upper)) == Doubles{-1, 3});
  CHECK(read_back(linalg::cho_solve(exec, a, b, upper)) == Doubles{4.75, 0.125});
}

TEMPLATE_LIST_TEST_CASE("a solution may replace its right-hand side", "", ExecutionSpaces) {
  for (const int n : {5, 20, 90}) {
    const auto b = make_vector<TestType>("b", counting<double>(n));
    linalg::solve(TestType{}, select(reversals<TestType>(1, n), 0, 0), b, out(b));
    CHECK(read_back(b) == counting<double>(n, n - 1, -1));
  }
}

TEMPLATE_LIST_TEST_CASE("results have the ranks and types of the signature", "", ExecutionSpaces) {
  const TestType exec;
  const auto a = make_view<TestType, float>("a", {0, 2, 3, 0, 0, 0}, 3, 2);
  const auto [u, values, vt] = linalg::svd(exec, a);
  CHECK(detail::shape_of(u) == Shape{3, 3});
  CHECK(detail::shape_of(vt) == Shape{2, 2});
  CHECK(read_back(values) == std::vector{3.F, 2.F});
  CHECK(read_back(linalg::norm(exec, a, axis(0), keepdims)) == std::vector{3.F, 2.F});

  const auto z = make_view<TestType, Kokkos::complex<float>>("z", {2, {0, 0}, {0, 0}, -1}, 2, 2);
  CHECK(read_back(linalg::eigvalsh(exec, z)) == std::vector{-1.F, 2.F});
  CHECK(read_back<double>(linalg::det(exec, AnyView(reversals<TestType>(2, 2)))) ==
        Doubles{-1, -4});

  const auto x = make_vector<TestType>("x", std::vector{1, 2, 3});
  const auto crossed = linalg::cross(exec, x, make_vector<TestType>("y", std::vector{0, 1, 0}));
  CHECK(read_back(crossed) == std::vector{-3, 0, 1});
}

TEMPLATE_LIST_TEST_CASE("linear algebra is one kernel on the caller's instance", "",
                        ExecutionSpaces) {
  const auto exec = new_instance<TestType>();
  for (const int n : {3, 12}) {
    const auto a = reversals<TestType>(3, n);
    const auto inverse = make_filled<TestType>("inverse", 0.0, 3, n, n);
    const auto call = [&] { linalg::inv(exec, a, out(inverse)); };
    call();  // a host instance allocates its team scratch on first use
    const Events events = record(call);
    REQUIRE(events.kernels.size() == 1);
    CHECK(events.kernels[0].label.starts_with("kufunc::linalg.inv::"));
    CHECK(events.kernels[0].device_id == device_id(exec));
    CHECK(events.fences.empty());
    CHECK(events.allocations.empty());
    CHECK(read_back(inverse).end()[-n] == 0.25);
  }
}

TEMPLATE_LIST_TEST_CASE("a large matrix goes to LAPACK if there is one, unless copies are refused",
                        "", ExecutionSpaces) {
  const TestType exec;
  constexpr int n = 200;
  const auto a = reversals<TestType>(1, n);
  const auto uses_lapack = [&](const auto&... options) {
    const auto inverse = make_filled<TestType>("inverse", 0.0, 1, n, n);
    const Events events = record([&] { linalg::inv(exec, a, out(inverse), options...); });
    CHECK(read_back(inverse).end()[-n] == 1);
    return std::ranges::any_of(
        events.kernels, [](const auto& kernel) { return kernel.label.ends_with("::lapack"); });
  };
  CHECK(uses_lapack() == detail::has_vendor_gemm(&exec));
  CHECK_FALSE(uses_lapack(no_copy));
}

TEST_CASE("a matrix may span more than 2^32 elements") {
  const Kokkos::DefaultHostExecutionSpace exec;
  // Only the pages that are touched take memory.
  static constexpr std::size_t bytes = sizeof(float) * ((std::size_t{1} << 32) + 4096);
  const auto unmap = [](void* data) { munmap(data, bytes); };
  void* const mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) SKIP("this system does not map 16 GiB lazily");
  const std::unique_ptr<void, decltype(unmap)> memory(mapped, unmap);

  for (const int n : {3, 12, 64}) {
    using Matrix = StridedView<float, 2, Kokkos::HostSpace>;
    const auto spread = [&](std::int64_t first) {
      return Matrix(static_cast<float*>(mapped) + first, {n, n},
                    {(std::int64_t{1} << 32) / (n - 1) + 1, 1});
    };
    const Matrix a = spread(0);
    const Matrix result = spread(128);
    const Kokkos::View<float**, Kokkos::HostSpace> dense("dense", n, n);
    for (int k = 0; k < n * n; ++k) {
      const int i = k / n;
      const int j = k % n;
      a(i, j) = dense(i, j) = i == j ? 4.F : 1.F / static_cast<float>(1 + i + 2 * j);
    }
    const auto holds = [&](const auto& expected) {
      bool is_equal = true;
      for (int k = 0; k < n * n; ++k)
        is_equal = is_equal && result(k / n, k % n) == expected(k / n, k % n);
      return is_equal;
    };

    INFO("n = " << n);
    linalg::inv(exec, a, out(result));
    CHECK(holds(linalg::inv(exec, dense)));
    linalg::solve(exec, dense, a, out(result));
    CHECK(holds(linalg::solve(exec, dense, dense)));
    linalg::cholesky(exec, a, out(result));
    CHECK(holds(linalg::cholesky(exec, dense)));

    const auto [values, vectors] = linalg::eigh(exec, dense);
    linalg::eigh(exec, a, out(values, result));
    CHECK(holds(vectors));
    const auto [q, r] = linalg::qr(exec, dense);
    linalg::qr(exec, a, out(result, r));
    CHECK(holds(q));
    const auto [u, s, vt] = linalg::svd(exec, dense);
    linalg::svd(exec, a, out(result, s, vt));
    CHECK(holds(u));
    CHECK(read_back(linalg::norm(exec, a, axis(0))) ==
          read_back(linalg::norm(exec, dense, axis(0))));
  }
}

TEMPLATE_LIST_TEST_CASE("a matrix beyond the limit is refused at once", "", ExecutionSpaces) {
  const auto one = make_vector<TestType>("one", Doubles{1});
  // Its rows overlap, so it takes little memory.
  const auto row = make_filled<TestType>("row", 1.0, 1 << 16);
  const StridedView<double, 2, typename TestType::memory_space> a(row.data(), {1 << 15, 1 << 15},
                                                                  {1, 1});
  CHECK_ERROR(ValueError,
              "linalg.det: a matrix of shape (32768, 32768) needs 2^30 or more elements of scratch",
              linalg::det(TestType{}, a, out(select(one, 0, 0))));
  CHECK(read_back(one) == Doubles{1});

  // Each of these would first allocate 8 GiB, for a copy or a result.
  const auto broadcast = broadcast_to(one, 1 << 15, 1 << 15);
  const Events events = record([&] {
    CHECK_THROWS_AS(linalg::det(TestType{}, broadcast), ValueError);
    CHECK_THROWS_AS(linalg::eigh(TestType{}, broadcast), ValueError);
    const auto vast = broadcast_to(one, (1 << 30) + 1);
    const auto beside = slice(vast, 0, 1, std::nullopt);
    CHECK_THROWS_AS(linalg::solve_tridiagonal(TestType{}, beside, vast, beside, vast), ValueError);
    CHECK_THROWS_AS(linalg::svd(TestType{}, slice(a, 1, 0, 1)), ValueError);
  });
  CHECK(events.allocations.empty());
}

}  // namespace
}  // namespace kufunc::test
