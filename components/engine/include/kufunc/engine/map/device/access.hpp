#pragma once

#include <kufunc/backend/device_prefetch.hpp>
#include <kufunc/backend/hints.hpp>
#include <kufunc/engine/layout/address.hpp>
#include <kufunc/engine/layout/offsets.hpp>
#include <kufunc/engine/layout/plan.hpp>
#include <kufunc/engine/map/device/packet.hpp>

#include <cstdint>
#include <cstring>

// How a kernel reads and writes one array. A packet moves in one instruction if it is whole,
// aligned and at unit stride, and otherwise in words or elements. That is decided for each array
// and each packet, so one misaligned operand does not slow the others.
namespace kufunc::detail {

/// One bit for each element of a packet that takes part.
using Lanes = std::uint32_t;

template <int Width>
inline constexpr Lanes all_lanes = (Lanes{1} << Width) - 1;

KOKKOS_FORCEINLINE_FUNCTION bool has_lane(Lanes lanes, int lane) {
  return ((lanes >> lane) & 1U) != 0;
}

/// Where a packet lies in one array.
struct Place {
  Offset offset;  ///< of lane 0
  Offset stride;
  Lanes lanes;
  bool is_inner;  ///< whole, and the row goes on for three elements or more at both ends

  KOKKOS_FORCEINLINE_FUNCTION Offset of(int lane) const {
    return offset + static_cast<Offset>(lane) * stride;
  }

  template <class T, int Width>
  KOKKOS_FORCEINLINE_FUNCTION bool is_whole(const std::byte* data) const {
    const auto address = static_cast<Offset>(reinterpret_cast<std::uintptr_t>(data)) + offset;
    return lanes == all_lanes<Width> && stride == sizeof(T) && address % (sizeof(T) * Width) == 0;
  }
};

/// Where one element lies in an array: `steps` strides from its start.
struct Spot {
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
KOKKOS_FORCEINLINE_FUNCTION Byte* new_start(Byte* data, Offset offset) {
  return intrinsics::pin_in_register(advance(data, offset));
}

template <class T, int Width>
KOKKOS_FORCEINLINE_FUNCTION Packet<T, Width> repeated(T value) {
  Packet<T, Width> packet;
  KUFUNC_UNROLL
  for (int lane = 0; lane < Width; ++lane) packet.set(lane, value);
  return packet;
}

template <class T>
class ArraySource {
 public:
  explicit ArraySource(const PlanOperand& operand) : data_(operand.data) {}

  KOKKOS_FORCEINLINE_FUNCTION void skip(Offset offset) { data_ = new_start(data_, offset); }

  KOKKOS_FORCEINLINE_FUNCTION const T& at(Spot spot) const {
    return *reinterpret_cast<const T*>(spot.in(data_));
  }

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION LoadedPacket<T, Width> load(Place place) const {
    if (place.is_whole<T, Width>(data_))
      return {*reinterpret_cast<const Packet<T, Width>*>(advance(data_, place.offset))};
    if constexpr (LoadedPacket<T, Width>::comes_in_words) {
      constexpr Offset size = sizeof(T);
      if (place.is_inner && (place.stride == size || place.stride == -size))
        return load_words<Width>(place);
    }
    // Repeating an element means waiting for it, which only saving many loads repays.
    if constexpr (Width > 4) {
      if (place.stride == 0 && place.lanes != 0) return {repeated<T, Width>(at({place.offset}))};
    }
    Packet<T, Width> packet;
    KUFUNC_UNROLL
    for (int lane = 0; lane < Width; ++lane) {
      if (has_lane(place.lanes, lane)) packet.set(lane, at({place.of(lane)}));
    }
    return {packet};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Spot spot, T& scratch) const {
    async_copy(at(spot), scratch);
  }

 private:
  /// It also reads up to three bytes of the elements on either side.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION LoadedPacket<T, Width> load_words(Place place) const {
    using Loaded = LoadedPacket<T, Width>;
    using Word [[gnu::may_alias]] = std::uint32_t;
    const bool is_backward = place.stride != sizeof(T);
    const std::byte* const lowest =
        advance(data_, is_backward ? place.of(Width - 1) : place.offset);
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

template <>
class ArraySource<Address> {
 public:
  explicit ArraySource(const PlanOperand& operand) : data_(operand.data) {}

  KOKKOS_FORCEINLINE_FUNCTION void skip(Offset offset) { data_ = new_start(data_, offset); }

  KOKKOS_FORCEINLINE_FUNCTION Address at(Spot spot) const { return {spot.in(data_)}; }

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION LoadedPacket<Address, Width> load(Place place) const {
    Packet<Address, Width> packet;
    KUFUNC_UNROLL
    for (int lane = 0; lane < Width; ++lane) packet.set(lane, at({place.of(lane)}));
    return {packet};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Spot spot, Address& scratch) const {
    scratch = at(spot);
  }

 private:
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

  KOKKOS_FORCEINLINE_FUNCTION T at(Spot spot) const {
    if (is_scalar_) return scalar_.value;
    return array_.at(spot);
  }

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION LoadedPacket<T, Width> load(Place place) const {
    if (is_scalar_) return {repeated<T, Width>(scalar_.value)};
    return array_.template load<Width>(place);
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Spot spot, T& scratch) const {
    if (is_scalar_) {
      scratch = scalar_.value;
    } else {
      array_.prefetch(spot, scratch);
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

  KOKKOS_FORCEINLINE_FUNCTION void skip(Offset offset) { data_ = new_start(data_, offset); }

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void store(Place place, const Packet<T, Width>& packet) const {
    if (place.is_whole<T, Width>(data_)) {
      *reinterpret_cast<Packet<T, Width>*>(advance(data_, place.offset)) = packet;
      return;
    }
    KUFUNC_UNROLL
    for (int lane = 0; lane < Width; ++lane) {
      if (has_lane(place.lanes, lane)) store({place.of(lane)}, packet.get(lane));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Spot spot, const T& value) const {
    *reinterpret_cast<T*>(spot.in(data_)) = value;
  }

  KOKKOS_FORCEINLINE_FUNCTION void warm(Spot spot) const { prefetch_l2(spot.in(data_)); }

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
