#pragma once

#include <kufunc/backend/copy_bits.hpp>
#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/core/slot.hpp>
#include <kufunc/core/word.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace kufunc::detail {

inline constexpr std::size_t packet_bytes = DeviceTuning::Map::packet_bytes;

/// `Width` neighbouring elements, which one instruction loads or stores.
template <class T, int Width>
class alignas(Width == 1 ? alignof(T) : sizeof(T) * Width) [[gnu::may_alias]] Packet {
 public:
  KOKKOS_FORCEINLINE_FUNCTION T get(int k) const { return slots_[k].value; }
  KOKKOS_FORCEINLINE_FUNCTION void set(int k, const T& value) { slots_[k] = value; }

 private:
  Kokkos::Array<Slot<T>, Width> slots_;
};

/// Elements narrower than a register stay packed in words until they are used. Unpacking them on
/// arrival would make each load wait for the one before.
template <class T, int Width>
  requires(Width > 1 && sizeof(T) < 4)
class alignas(sizeof(T) * Width) [[gnu::may_alias]] Packet<T, Width> {
  using Word = UnsignedOfSize<std::min<std::size_t>(sizeof(T) * Width, 4)>;
  using Bits = UnsignedOfSize<sizeof(T)>;
  static constexpr int per_word = static_cast<int>(sizeof(Word)) / static_cast<int>(sizeof(T));

 public:
  KOKKOS_FORCEINLINE_FUNCTION T get(int k) const {
    const auto bits = static_cast<Bits>(words_[k / per_word] >> shift(k));
    Slot<T> slot;
    std::memcpy(static_cast<void*>(&slot), &bits, sizeof(T));
    return slot.value;
  }

  /// Each element may be set once.
  KOKKOS_FORCEINLINE_FUNCTION void set(int k, const T& value) {
    words_[k / per_word] |= static_cast<Word>(Word{copy_bits<Bits>(value)} << shift(k));
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int shift(int k) { return k % per_word * 8 * int{sizeof(T)}; }

  Kokkos::Array<Word, Width / per_word> words_{};
};

/// A packet as it was loaded. Narrow elements that lie off a packet's boundaries, or backward, come
/// in the aligned words that cover them, and are realigned only when they are needed.
template <class T, int Width>
struct LoadedPacket {
  static constexpr bool comes_in_words = sizeof(T) < 4 && sizeof(T) * Width >= 8;
  static constexpr int word_count = sizeof(T) * Width / 4;
  using Words = Kokkos::Array<std::uint32_t, word_count>;

  Packet<T, Width> packet;
  std::uint32_t last_word = 0;
  std::uint32_t shift = 0;  ///< the bits before the lowest element
  bool is_backward = false;

  KOKKOS_FORCEINLINE_FUNCTION Packet<T, Width> realigned() const {
    if constexpr (comes_in_words) {
      if (shift != 0 || is_backward) {
        const Words words = shifted(Kokkos::bit_cast<Words>(packet));
        return Kokkos::bit_cast<Packet<T, Width>>(is_backward ? reversed(words) : words);
      }
    }
    return packet;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Words shifted(Words words) const {
    KUFUNC_UNROLL
    for (int k = 0; k < word_count; ++k) {
      const std::uint64_t next = k + 1 < word_count ? words[k + 1] : last_word;
      words[k] = static_cast<std::uint32_t>((next << 32U | words[k]) >> (shift & 31U));
    }
    return words;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Words reversed(const Words& words) {
    Words result;
    KUFUNC_UNROLL
    for (int k = 0; k < word_count; ++k) {
      const std::uint32_t word = words[word_count - 1 - k];
      result[k] =
          sizeof(T) == 1 ? Kokkos::Experimental::byteswap_builtin(word) : word << 16U | word >> 16U;
    }
    return result;
  }
};

}  // namespace kufunc::detail
