// The deleted operators that explain arithmetic on bare Views change no valid program.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_test_macros.hpp>

namespace own_operators {
namespace {

using Doubles = Kokkos::View<double*>;

template <class A, class B>
concept Multipliable = requires(A a, B b) { a* b; };

static_assert(!Multipliable<Doubles, Doubles> && !Multipliable<double, Doubles> &&
              !Multipliable<kufunc::StridedView<int, 1>, int>);
static_assert(Multipliable<Kokkos::complex<double>, double> &&
              Multipliable<Doubles, decltype(kufunc::lazy(Doubles()))>);

struct Field {
  Field(const Doubles& /*view*/) {}
  Field(double /*value*/) {}
};

// These take Views exactly, by deduction, by a View's own conversion, and by another.
int operator+(const Doubles& /*a*/, const Doubles& /*b*/) { return 1; }
template <class... Properties>
int operator-(const Kokkos::View<Properties...>& /*a*/, float /*b*/) {
  return 2;
}
int operator<(const Kokkos::View<const double*>& /*a*/, const Kokkos::View<const double*>& /*b*/) {
  return 3;
}
int operator/(Field /*a*/, Field /*b*/) { return 4; }

TEST_CASE("an application's own operators on Views are still chosen") {
  const Doubles a;
  CHECK((a + a) == 1);
  CHECK((a - 1) == 2);
  CHECK((a < a) == 3);
  CHECK((a / a) == 4);
  CHECK((2. / a) == 4);
}

}  // namespace
}  // namespace own_operators
