// Large arrays that the execution space cannot reach pass through its memory a piece at a time.
#include <catch2/catch_template_test_macros.hpp>

#include <cstdint>
#include <vector>

#include "support/arrays.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"
#include "ufuncs.hpp"

namespace kufunc::test {
namespace {

struct FarMemory;

/// Kokkos wants every memory to have a space that reaches it. Nothing runs on this one.
struct FarSpace : Kokkos::DefaultHostExecutionSpace {
  using execution_space = FarSpace;
  using memory_space = FarMemory;
};

/// Host memory that Kokkos takes to be out of every real space's reach.
struct FarMemory : Kokkos::HostSpace {
  using memory_space = FarMemory;
  using execution_space = FarSpace;
  using device_type = Kokkos::Device<FarSpace, FarMemory>;
};

/// `view` is in RemoteMemory, which a build without a device can only pretend to be so.
template <class V>
auto far(const V& view) {
  if constexpr (has_device) {
    return view;
  } else {
    const auto stride = [&](int axis) { return static_cast<std::int64_t>(view.stride(axis)); };
    return StridedView<typename V::value_type, 2, FarMemory>(
        view.data(), {view.extent_int(0), view.extent_int(1)}, {stride(0), stride(1)});
  }
}

constexpr int piece_rows = 1001;
constexpr int piece_columns = 701;
constexpr int piece_total = piece_rows * piece_columns;
constexpr std::uint64_t piece_budget = 1 << 20;

template <class Space, class Layout = Kokkos::LayoutRight>
auto counting_matrix() {
  return make_view<RemoteMemory<Space>, int, Layout>("counted", counting<int>(piece_total),
                                                     piece_rows, piece_columns);
}

/// The bytes of all the copies that `call` allocates, under a budget of 1 MiB.
template <class Space>
std::uint64_t staged_bytes_of(const Space& exec, const auto& call) {
  const std::int64_t budget = pool_budget(exec);
  set_pool_budget(exec, piece_budget);
  release_workspace(exec);
  const Events events = record(call, Hearing::no_kernels);
  set_pool_budget(exec, budget);
  std::uint64_t bytes = 0;
  for (const Allocation& allocation : events.allocations)
    bytes += allocation.label.ends_with("::stage") ? allocation.bytes : 0;
  return bytes;
}

/// Whether element (i, j) of a matrix is `expected(i, j)`, for all of them.
bool has_everywhere(const auto& matrix, const auto& expected) {
  const auto values = read_back(matrix);
  const int columns = matrix.extent_int(1);
  for (int k = 0; k < std::ssize(values); ++k) {
    if (values[static_cast<std::size_t>(k)] != expected(k / columns, k % columns)) return false;
  }
  return true;
}

int counted_at(int i, int j) { return i * piece_columns + j; }

struct LastMinusFirst {
  KOKKOS_FUNCTION void operator()(const CoreView<const int, 1>& x, int scale, int& result) const {
    result = scale * (x(x.extent(0) - 1) - x(0));
  }
};

KUFUNC_CONSTANT auto last_minus_first =
    guvectorize<"(n),()->()", void(int, int, int&)>("last_minus_first", LastMinusFirst{});

TEMPLATE_LIST_TEST_CASE("large remote arrays are staged within the pool's budget", "",
                        ExecutionSpaces) {
  using Remote = RemoteMemory<TestType>;
  const TestType exec;
  const auto x = counting_matrix<TestType>();
  const auto y = make_filled<Remote>("y", -1, piece_rows, piece_columns);
  const auto row = make_view<Remote, int>("row", counting<int>(piece_columns), 1, piece_columns);
  // The pool rounds each size up, and a piece that has gaps is first packed on its own side.
  const auto is_bounded = [&](const auto& call) {
    const std::uint64_t bytes = staged_bytes_of(exec, call);
    return bytes > 0 && bytes < 2 * piece_budget;
  };

  SECTION("with a broadcast, and layouts that disagree") {
    const auto left = counting_matrix<TestType, Kokkos::LayoutLeft>();
    CHECK(is_bounded([&] { plus(exec, far(left), far(row), out(far(y))); }));
    CHECK(has_everywhere(y, [](int i, int j) { return counted_at(i, j) + j; }));
  }
  SECTION("in place") {
    CHECK(is_bounded([&] { plus(exec, far(x), 3, out(far(x))); }));
    CHECK(has_everywhere(x, [](int i, int j) { return counted_at(i, j) + 3; }));
  }
  SECTION("lazy and masked, beside an array within reach") {
    const auto near = make_view<TestType, int>("near", counting<int>(piece_rows), piece_rows, 1);
    CHECK(is_bounded([&] {
      plus(exec, lazy(flip(far(x), 0)) + near, arange(piece_columns).astype<int>(), out(far(y)),
           where(lazy(far(x)) % 3 == 0));
    }));
    CHECK(has_everywhere(y, [](int i, int j) {
      return counted_at(i, j) % 3 == 0 ? counted_at(piece_rows - 1 - i, j) + i + j : -1;
    }));
  }
  SECTION("with run-time types that convert") {
    const auto wide = make_filled<Remote>("wide", 0., piece_rows, piece_columns);
    CHECK(is_bounded([&] { ku::copy(exec, AnyView(far(x)), out(AnyView(far(wide)))); }));
    CHECK(has_everywhere(wide, counted_at));
  }
  SECTION("for a gufunc, whose cores stay whole") {
    const auto steps = make_filled<Remote>("steps", 0, 1, piece_columns);
    CHECK(is_bounded([&] {
      last_minus_first(exec, far(x), select(far(row), 0, 0), axis(0),
                       out(select(far(steps), 0, 0)));
    }));
    CHECK(
        has_everywhere(steps, [](int /*i*/, int j) { return j * counted_at(piece_rows - 1, 0); }));
  }
}

TEMPLATE_LIST_TEST_CASE("a call stays whole if its pieces would depend on each other", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto x = counting_matrix<TestType>();
  SECTION("through an overlap") {
    staged_bytes_of(exec, [&] { plus(exec, flip(far(x), 0), 1, out(far(x))); });
    CHECK(has_everywhere(x, [](int i, int j) { return counted_at(piece_rows - 1 - i, j) + 1; }));
  }
  SECTION("through a fault in the last of its data") {
    const auto exponents = counting_matrix<TestType>();
    into(exec, far(exponents)) = piece_total - 2 - lazy(far(x));
    staged_bytes_of(
        exec, [&] { CHECK_THROWS_AS(power(exec, 1, far(exponents), out(far(x))), ValueError); });
    CHECK(has_everywhere(x, counted_at));
  }
}

TEMPLATE_LIST_TEST_CASE("a transfer of several pinned buffers keeps every byte", "",
                        ExecutionSpaces) {
  constexpr int rows = 3 * piece_rows + 1;
  const TestType exec;
  const auto values = counting<int>(std::int64_t{rows} * piece_columns * 2);
  const auto from = make_view<RemoteMemory<TestType>, int>("from", values, rows, 2 * piece_columns);
  const auto near = make_filled<TestType>("near", 0, rows, 2 * piece_columns);
  const auto back = make_filled<RemoteMemory<TestType>>("back", 0, rows, 2 * piece_columns);
  ku::copy(exec, far(from), out(near));
  ku::copy(exec, near, out(far(back)));
  CHECK((read_back(near) == values));
  CHECK((read_back(back) == values));
}

}  // namespace
}  // namespace kufunc::test
