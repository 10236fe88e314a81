#pragma once

#include <kufunc/call/scalar_operands.hpp>
#include <kufunc/call/ufunc_traits.hpp>

#include <Kokkos_NumericTraits.hpp>

namespace kufunc::detail {

/// Whether an identity is still one as a `T`. The largest int64 is the identity of a minimum, but
/// as an int it is -1. A reduction does without an identity that is lost, where it can.
template <class T, class Value>
KOKKOS_FUNCTION bool survives_as([[maybe_unused]] const Value& identity) {
  constexpr bool only_rounds = !std::integral<T> && !Complex<Value>;
  if constexpr (!Builtin<T> || !Builtin<Value> || std::same_as<T, Value> || Complex<T> ||
                only_rounds) {
    return true;
  } else if constexpr (Complex<Value>) {
    return identity.imag() == 0 && survives_as<T>(identity.real());
  } else if constexpr (std::same_as<T, bool>) {
    return convert<double>(identity) >= 0;
  } else if constexpr (Integer<Value>) {
    // If all bits stay set, it is the identity of a minimum and of a bitwise and alike.
    return fits<T>(identity) ||
           (identity > 0 && convert<T>(identity) == Kokkos::Experimental::finite_max_v<T>);
  } else {
    // A real saturates, and so an infinity stays beyond all values.
    return ieee::equal(Kokkos::trunc(convert<double>(identity)), convert<double>(identity));
  }
}

/// Whether a ufunc's own identity is still one as a `T`.
template <class T, class Functor, class ReductionTraits>
KOKKOS_FUNCTION bool keeps_identity(const ReductionTraits& assumed) {
  return ufunc_traits<Functor>::wraps_identity || survives_as<T>(value_of(assumed.identity));
}

[[noreturn]] void throw_lost_identity(std::string_view name, std::string_view what, DType dtype);

}  // namespace kufunc::detail
