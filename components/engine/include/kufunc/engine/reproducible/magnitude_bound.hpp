#pragma once

#include <kufunc/core/word.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

namespace kufunc::detail {

/// One number that needs the same bins as many summands: it has the exponent of the largest, and is
/// negative if all are. It looks only at their upper 32 bits, as integers, which is quick and keeps
/// a NaN.
template <std::floating_point T>
struct MagnitudeBound {
  static constexpr std::int32_t magnitude_bits = 0x7fff'ffff;

  std::int32_t largest = 0;
  std::int32_t signs = ~magnitude_bits;

  KOKKOS_FORCEINLINE_FUNCTION void admit(T summand) {
    const auto word = static_cast<std::int32_t>(Kokkos::bit_cast<Bits>(summand) >> lower_bits);
    largest = largest > (word & magnitude_bits) ? largest : word & magnitude_bits;
    signs &= word;
  }

  KOKKOS_FORCEINLINE_FUNCTION T value() const {
    return Kokkos::bit_cast<T>(static_cast<Bits>(static_cast<Bits>(largest | signs) << lower_bits));
  }

 private:
  using Bits = UnsignedOfSize<sizeof(T)>;
  static constexpr int lower_bits = 8 * sizeof(T) - 32;
};

}  // namespace kufunc::detail
