// std::complex and half_t, as elements and as variables.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <complex>
#include <utility>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"

namespace kufunc::test::numbers {

using Space = Kokkos::DefaultExecutionSpace;
using Std = std::complex<double>;
using Stds = std::vector<Std>;
using Own = Kokkos::complex<double>;
using Half = Kokkos::Experimental::half_t;

static_assert(dtype_of<Std> == DType::complex128);
static_assert(dtype_of<const std::complex<float>> == DType::complex64);
static_assert(dtype_of<std::complex<long double>> == DType::user);
static_assert(dtype_of<Half> == (sizeof(Half) == 2 ? DType::float16 : DType::float32));

/// Its numbers are aligned as their parts are, and no more.
struct alignas(16) Misaligned {
  double time = 0;
  Std total;
  std::array<Std, 2> values;
};

struct Second {
  KOKKOS_FUNCTION Std operator()(const Std& /*first*/, const Std& second) const { return second; }
};

struct Fill {
  Std value;

  KOKKOS_FUNCTION Std operator()(const Own& /*old*/) const { return value; }
};

struct DoubleInKernel {
  ViewIn<Space, Std, 1> z;

  KOKKOS_FUNCTION void operator()(int /*i*/) const { add(this_thread, z, z, out(z)); }
};

TEST_CASE("std::complex counts as its dtype, in containers and in Views") {
  const Space exec;
  const Stds a{{1, 2}, {3, 4}};
  const auto view = make_vector<Space>("view", a);
  Stds c(2);
  multiply(exec, a, view, out(c), dtype<Std>());
  CHECK(c == Stds{{-3, 4}, {-7, 24}});
  CHECK(read_back(multiply(exec, view, 2)) == std::vector<Own>{{2, 4}, {6, 8}});

  Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, 1), DoubleInKernel{view});
  const AnyView any(view);
  CHECK(any.dtype() == DType::complex128);
  CHECK(read_back(any.as<Std, 1>()) == Stds{{2, 4}, {6, 8}});
}

TEST_CASE("a View of std::complex keeps its layout, its indices and its owner") {
  const Space exec;
  const Stds values{{1, 2}, {3, 4}, {5, 6}, {7, 8}};
  const auto doubled = lazy(make_view<Space, Std, Kokkos::LayoutLeft>("left", values, 2, 2)) * 2;
  const auto result = eval(exec, doubled);
  static_assert(std::same_as<decltype(result)::array_layout, Kokkos::LayoutLeft>);
  CHECK(read_back(result) == std::vector<Own>{{2, 4}, {6, 8}, {10, 12}, {14, 16}});

  const auto view = make_vector<Space>("view", values);
  const Kokkos::Experimental::OffsetView<Std*, Kokkos::LayoutRight, Space::memory_space> shifted(
      view, {-1});
  add.at(exec, shifted, std::array{-1, 1}, 10);
  Stds copied(4);
  copy(exec, Kokkos::DynRankView<Std, Kokkos::LayoutRight, Space::memory_space>(view), out(copied));
  CHECK(copied == Stds{{11, 2}, {3, 4}, {15, 6}, {7, 8}});
}

TEST_CASE("a variable of std::complex needs only its own alignment, and an array needs more") {
  Misaligned held;
  sum(Space{}, Stds{{1, 2}, {3, 4}}, out(held.total));
  CHECK(held.total == Std(4, 6));

  if (alignof(Kokkos::complex<double>) == alignof(Std)) {  // as Trilinos builds Kokkos
    held.values = {Std(5, 6), Std(7, 8)};
    sum(Space{}, std::as_const(held.values), out(held.total));
    CHECK(held.total == Std(12, 14));
    return;
  }
  const char* const message =
      "an array of std::complex must be aligned to 16 bytes, as Kokkos::complex is; declare it "
      "with alignas(16), or copy it to a std::vector";
  CHECK_ERROR(ValueError, message, sum(Space{}, std::as_const(held.values), out(held.total)));
  CHECK(held.total == Std(4, 6));
  CHECK_THROWS_AS(AnyView(held.values), ValueError);
}

TEST_CASE("a loop that names std::complex gets it as it is") {
  using Host = Kokkos::DefaultHostExecutionSpace;
  Misaligned held{.total = {}, .values = {Std(1, 2), Std(3, 4)}};
  constexpr auto second = vectorize<Std(Std, Std)>("second", Second{});
  CHECK(read_back(second(Host{}, Stds(2), held.values)) == Stds{{1, 2}, {3, 4}});
  second.reduce(Host{}, held.values, out(held.total));
  CHECK(held.total == Std(3, 4));

  // Without loops, the functor gets a Kokkos::complex, and its result converts.
  Stds c(1);
  vectorize("fill", Fill{{5, 6}})(Host{}, c, out(c));
  CHECK(c == Stds{{5, 6}});
}

TEST_CASE("half_t counts as float16, or as the float that it is") {
  const Space exec;
  const auto x = make_vector<Space, Half>("x", {Half(1.5F), Half(2.F)});
  add(exec, x, Half(1.F), out(x));
  Half total{};
  sum(exec, lazy(x) * Half(2.F), out(total));
  CHECK(static_cast<float>(total) == 11.F);
  CHECK(AnyView(x).dtype() == dtype_of<Half>);
}

}  // namespace kufunc::test::numbers
