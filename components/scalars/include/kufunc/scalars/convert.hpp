#pragma once

#include <kufunc/backend/copy_bits.hpp>
#include <kufunc/scalars/ieee.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <concepts>

namespace kufunc::detail {

/// NumPy's cast of one element, defined for every value.
template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To convert(const From& x) {
  if constexpr (std::same_as<To, From>) {
    return x;
  } else if constexpr (ForeignNumber<From> && Builtin<To>) {
    return convert<To>(copy_bits<NativeOf<From>>(x));
  } else if constexpr (Complex<From> && Complex<To>) {
    using Part = typename To::value_type;
    return To(convert<Part>(x.real()), convert<Part>(x.imag()));
  } else if constexpr (Complex<From> && std::same_as<To, bool>) {
    return convert<bool>(x.real()) || convert<bool>(x.imag());
  } else if constexpr (Complex<From>) {
    return convert<To>(x.real());
  } else if constexpr (Complex<To>) {
    return To(convert<typename To::value_type>(x), 0);
  } else if constexpr (std::same_as<From, float16>) {
    return convert<To>(static_cast<float>(x));
  } else if constexpr (std::same_as<To, bool> && ieee::ByBits<From>) {
    return !ieee::equal(x, 0);
  } else if constexpr (std::same_as<To, bool>) {
    return x != 0;
  } else if constexpr (std::integral<To> && std::floating_point<From>) {
    return saturate<To>(x);
  } else {
    return static_cast<To>(x);
  }
}

}  // namespace kufunc::detail
