#pragma once

#include <kufunc/core/annotations.hpp>

namespace kufunc::detail {

template <class Key>
inline constexpr Key top_bit = ~(~Key{0} >> 1);

/// From the bits of a value to an unsigned key in the same order, and back. Every NaN gets the
/// largest key, and a real's two zeros get `top_bit` and the key before it.
template <class Key>
struct KeyCoding {
  static constexpr Key infinity =
      sizeof(Key) == 4 ? Key{0xff} << 23 : Key{0x7ff} << (8 * sizeof(Key) - 12);

  Key magnitude;  ///< all but the sign bit for a real, and 0 for an integer
  Key toggle;

  KOKKOS_FORCEINLINE_FUNCTION bool is_real() const { return magnitude != 0; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_signed() const {
    return (toggle & 1) != toggle / top_bit<Key>;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool descends() const { return (toggle & 1) != 0; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_nan(Key bits) const { return (bits & magnitude) > infinity; }

  KOKKOS_FORCEINLINE_FUNCTION Key key_of(Key bits) const {
    return is_nan(bits) ? ~Key{0} : mirrored(bits) ^ toggle;
  }

  KOKKOS_FORCEINLINE_FUNCTION Key bits_of(Key key) const {
    return key == ~Key{0} && is_real() ? magnitude : mirrored(key ^ toggle);
  }

  /// A key that is the same for both zeros, and so cannot be turned back.
  KOKKOS_FORCEINLINE_FUNCTION Key rank_of(Key key) const {
    return key + (is_real() && key == magnitude ? 1 : 0);
  }

  /// The same as `rank_of(a) < rank_of(b)`, in fewer instructions.
  KOKKOS_FORCEINLINE_FUNCTION bool precedes(Key a, Key b) const {
    const Key lower_zero = is_real() ? magnitude : ~Key{0};
    return a < b && (a != lower_zero || b != top_bit<Key>);
  }

  /// The bits of a negative real rise as it falls, so they are turned round.
  KOKKOS_FORCEINLINE_FUNCTION Key mirrored(Key bits) const {
    return bits ^ ((Key{0} - bits / top_bit<Key>)&magnitude);
  }
};

}  // namespace kufunc::detail
