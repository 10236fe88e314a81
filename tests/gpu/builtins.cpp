// The whole table takes nvcc too long for every check. Its kernels are the engine's, so it is
// enough to compile each scalar function for a device once, and one ufunc's entry.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <string>

namespace ku = kufunc;

namespace scalar_functions {

using ku::detail::TypeList;

template <class Functor, class Loop, class... In, class... Out>
KOKKOS_FUNCTION void call(std::byte* memory, TypeList<In...> /*inputs*/,
                          TypeList<Out...> /*outputs*/) {
  *reinterpret_cast<ku::detail::Tuple<Out...>*>(memory) =
      ku::detail::LoopFunction<Functor, Loop>{}(*reinterpret_cast<const In*>(memory)...);
}

template <class Ufunc>
struct EveryLoop;

template <class Functor, class... Loops, class ReductionTraits>
struct EveryLoop<ku::Ufunc<Functor, ku::detail::InLibrary<TypeList<Loops...>>, ReductionTraits>> {
  std::byte* memory;

  template <class Loop>
  KOKKOS_FUNCTION void one() const {
    call<Functor, Loop>(memory, typename Loop::Inputs{}, typename Loop::Outputs{});
  }

  KOKKOS_FUNCTION void operator()(int /*index*/) const {
    (one<ku::detail::LoopTypes<Loops>>(), ...);
  }
};

template <class... Parts>
void launch_one(std::byte* memory, const ku::Ufunc<Parts...>& /*ufunc*/) {
  Kokkos::parallel_for(1, EveryLoop<ku::Ufunc<Parts...>>{memory});
}

template <class... Ufuncs>
void launch(std::byte* memory, const Ufuncs&... ufuncs) {
  (launch_one(memory, ufuncs), ...);
}

void all(std::byte* memory) {
  launch(memory, ku::absolute, ku::add, ku::arccos, ku::arccosh, ku::arcsin, ku::arcsinh,
         ku::arctan, ku::arctan2, ku::arctanh, ku::bitwise_and, ku::bitwise_count, ku::bitwise_or,
         ku::bitwise_xor, ku::cbrt, ku::ceil, ku::clip, ku::conjugate, ku::copysign, ku::cos,
         ku::cosh, ku::deg2rad, ku::degrees, ku::divide, ku::divmod, ku::equal, ku::erf, ku::erfc,
         ku::exp, ku::exp2, ku::expm1, ku::fabs, ku::float_power, ku::floor, ku::floor_divide,
         ku::fmax, ku::fmin, ku::fmod, ku::frexp, ku::gamma, ku::gcd, ku::greater,
         ku::greater_equal, ku::heaviside, ku::hypot, ku::invert, ku::isclose, ku::isfinite,
         ku::isinf, ku::isnan, ku::lcm, ku::ldexp, ku::left_shift, ku::less, ku::less_equal,
         ku::lgamma, ku::log, ku::log10, ku::log1p, ku::log2, ku::logaddexp, ku::logaddexp2,
         ku::logical_and, ku::logical_not, ku::logical_or, ku::logical_xor, ku::maximum,
         ku::minimum, ku::modf, ku::multiply, ku::negative, ku::nextafter, ku::not_equal,
         ku::positive, ku::power, ku::rad2deg, ku::radians, ku::reciprocal, ku::remainder,
         ku::right_shift, ku::rint, ku::round, ku::sign, ku::signbit, ku::sin, ku::sinh,
         ku::spacing, ku::sqrt, ku::square, ku::subtract, ku::tan, ku::tanh, ku::trunc);
}

ku::Registry<> entry() { return ku::Registry<>().add(ku::hypot.with_loops()); }

void typed(const Kokkos::View<int*>& n) { ku::less(ku::sin(ku::power(n, n)), 1); }

struct WithParameters {
  Kokkos::View<float*> x;
  Kokkos::View<short*> n;
  Kokkos::View<bool*> close;

  KOKKOS_FUNCTION void operator()(int i) const {
    ku::isclose(ku::this_thread, x, 1, ku::rtol(i), ku::equal_nan, ku::out(close));
    ku::round(ku::this_thread, x, ku::decimals(i), ku::out(x));
    ku::round(ku::this_thread, n, ku::decimals(i), ku::out(n));
    ku::clip(ku::this_thread, n, -i, i, ku::out(n));
  }
};

bool parameters(const WithParameters& kernel) {
  Kokkos::parallel_for(1, kernel);
  return ku::allclose(ku::round.lazy(kernel.x, ku::decimals(2)), kernel.x, ku::atol(1));
}

std::string printed(const Kokkos::View<float*>& x,
                    const Kokkos::View<float*, Kokkos::HostSpace>& y) {
  Kokkos::deep_copy(ku::flip(x, 0), 1);
  Kokkos::deep_copy(y, ku::flip(x, 0));
  return ku::print(x) + ku::print(y) + ku::print(ku::lazy(x) + 1);
}

}  // namespace scalar_functions
