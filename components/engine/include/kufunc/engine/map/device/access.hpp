#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/hints.hpp>
#include <kufunc/engine/layout/address.hpp>
#include <kufunc/engine/layout/offsets.hpp>
#include <kufunc/engine/layout/plan.hpp>
#include <kufunc/engine/map/device/packet.hpp>

#include <concepts>
#include <cstdint>

// How a kernel reads and writes one array. A packet moves in one instruction if it is whole,
// aligned and at unit stride, and otherwise in words or elements. That is decided for each array
// and each packet, so one misaligned operand does not slow the others.
namespace kufunc::detail {

/// One bit for each element of a packet that takes part.
using PacketMask = std::uint32_t;

template <int Width>
inline constexpr PacketMask full_mask = (PacketMask{1} << Width) - 1;

KOKKOS_FORCEINLINE_FUNCTION bool has_element(PacketMask mask, int k) {
  return ((mask >> k) & 1U) != 0;
}

/// Where a packet lies in one array.
struct PacketAccess {
  Offset offset;  ///< of element 0
  Offset stride;
  PacketMask mask;
  bool is_inner;  ///< it is whole, and the row goes on for three elements or more at both ends

  KOKKOS_FORCEINLINE_FUNCTION Offset of(int k) const {
    return offset + static_cast<Offset>(k) * stride;
  }

  template <class T, int Width>
  KOKKOS_FORCEINLINE_FUNCTION bool is_whole(const std::byte* data) const {
    const auto address = static_cast<Offset>(reinterpret_cast<std::uintptr_t>(data)) + offset;
    return mask == full_mask<Width> && stride == sizeof(T) && address % (sizeof(T) * Width) == 0;
  }
};

/// Where one element lies in an array: `steps` strides from its start.
struct ElementAccess {
  Offset stride;
  int steps = 1;

  template <class Byte>
  KOKKOS_FORCEINLINE_FUNCTION Byte* in(Byte* data) const {
    return data + std::int64_t{steps} * static_cast<std::int32_t>(stride);
  }
};

/// A thread's own start in an array. If nvcc could see the sum, it would add its terms anew for
/// each element, in three instructions where one will do.
template <class Byte>
KOKKOS_FORCEINLINE_FUNCTION Byte* thread_start(Byte* data, Offset offset) {
  return intrinsics::pin_in_register(advance(data, offset));
}

template <class T, int Width>
KOKKOS_FORCEINLINE_FUNCTION Packet<T, Width> repeated(const T& value) {
  Packet<T, Width> packet;
  KUFUNC_UNROLL
  for (int k = 0; k < Width; ++k) packet.set(k, value);
  return packet;
}

template <class T>
class ArraySource {
  /// Such an input is never read: its elements are their own addresses.
  static constexpr bool is_address = std::same_as<T, Address>;

 public:
  explicit ArraySource(const PlanOperand& operand) : data_(operand.data) {}

  KOKKOS_FORCEINLINE_FUNCTION void skip(Offset offset) { data_ = thread_start(data_, offset); }

  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) at(ElementAccess access) const {
    if constexpr (is_address) {
      return Address{access.in(data_)};
    } else {
      return *reinterpret_cast<const T*>(access.in(data_));
    }
  }

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION LoadedPacket<T, Width> load(PacketAccess access) const {
    if (!is_address && access.is_whole<T, Width>(data_))
      return {*reinterpret_cast<const Packet<T, Width>*>(advance(data_, access.offset))};
    if constexpr (LoadedPacket<T, Width>::comes_in_words) {
      constexpr Offset size = sizeof(T);
      if (access.is_inner && (access.stride == size || access.stride == -size))
        return load_words<Width>(access);
    }
    // A broadcast element is loaded once only for a wide packet, because the thread must then wait
    // for it.
    if constexpr (Width > 4) {
      if (access.stride == 0 && access.mask != 0) return {repeated<T, Width>(at({access.offset}))};
    }
    Packet<T, Width> packet;
    KUFUNC_UNROLL
    for (int k = 0; k < Width; ++k) {
      if (is_address || has_element(access.mask, k)) packet.set(k, at({access.of(k)}));
    }
    return {packet};
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_to_scratch(ElementAccess access, T& scratch) const {
    if constexpr (is_address) {
      scratch = at(access);
    } else {
      async_copy(at(access), scratch);
    }
  }

 private:
  /// This also reads up to three bytes of the elements on either side.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION LoadedPacket<T, Width> load_words(PacketAccess access) const {
    using Loaded = LoadedPacket<T, Width>;
    using Word [[gnu::may_alias]] = std::uint32_t;
    const bool is_backward = access.stride != sizeof(T);
    const std::byte* const lowest =
        advance(data_, is_backward ? access.of(Width - 1) : access.offset);
    const auto lead = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(lowest) % 4);
    const auto* const from = reinterpret_cast<const Word*>(lowest - lead);
    typename Loaded::Words words;
    KUFUNC_UNROLL
    for (int k = 0; k < Loaded::word_count; ++k) words[k] = from[k];
    return {Kokkos::bit_cast<Packet<T, Width>>(words), lead == 0 ? 0 : from[Loaded::word_count],
            8 * lead, is_backward};
  }

  const std::byte* data_;
};

/// An input that may be a scalar, which then travels in the kernel's argument.
template <class T>
class ArrayOrScalarSource {
 public:
  explicit ArrayOrScalarSource(const PlanOperand& operand)
      : array_(operand), is_scalar_(operand.is_scalar) {
    if (is_scalar_) scalar_ = *reinterpret_cast<const T*>(operand.data);
  }

  KOKKOS_FORCEINLINE_FUNCTION void skip(Offset offset) { array_.skip(offset); }

  KOKKOS_FORCEINLINE_FUNCTION T at(ElementAccess access) const {
    if (is_scalar_) return scalar_.value;
    return array_.at(access);
  }

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION LoadedPacket<T, Width> load(PacketAccess access) const {
    if (is_scalar_) return {repeated<T, Width>(scalar_.value)};
    return array_.template load<Width>(access);
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_to_scratch(ElementAccess access, T& scratch) const {
    if (is_scalar_) {
      scratch = scalar_.value;
    } else {
      array_.copy_to_scratch(access, scratch);
    }
  }

 private:
  ArraySource<T> array_;
  Slot<T> scalar_;
  bool is_scalar_;
};

template <class T, bool MayBeScalar>
using Source = std::conditional_t<MayBeScalar, ArrayOrScalarSource<T>, ArraySource<T>>;

template <class T>
class Target {
 public:
  explicit Target(const PlanOperand& operand) : data_(operand.data) {}

  KOKKOS_FORCEINLINE_FUNCTION void skip(Offset offset) { data_ = thread_start(data_, offset); }

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void store(PacketAccess access,
                                         const Packet<T, Width>& packet) const {
    if (access.is_whole<T, Width>(data_)) {
      *reinterpret_cast<Packet<T, Width>*>(advance(data_, access.offset)) = packet;
      return;
    }
    KUFUNC_UNROLL
    for (int k = 0; k < Width; ++k) {
      if (has_element(access.mask, k)) store({access.of(k)}, packet.get(k));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(ElementAccess access, const T& value) const {
    *reinterpret_cast<T*>(access.in(data_)) = value;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_output(ElementAccess access) const {
    prefetch_l2(access.in(data_));
  }

  /// How many elements lie between the last packet boundary and the one at `offset`.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t misalignment(Offset offset) const {
    const auto address = static_cast<Offset>(reinterpret_cast<std::uintptr_t>(data_)) + offset;
    return address / Offset{sizeof(T)} % Offset{Width};
  }

 private:
  std::byte* data_;
};

/// A source or a target that starts `offset` bytes on.
template <class Array>
KOKKOS_FORCEINLINE_FUNCTION Array starting_at(Array array, Offset offset) {
  array.skip(offset);
  return array;
}

}  // namespace kufunc::detail
