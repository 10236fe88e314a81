#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/core/collapse_axes.hpp>
#include <kufunc/core/divider.hpp>
#include <kufunc/core/shape.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>

namespace kufunc::detail {

template <std::size_t N, class Int>
struct IndexerAxis {
  Divider divider;
  Kokkos::Array<Int, N> strides{};
};

template <std::size_t N>
struct IndexerAxis<N, std::int64_t> {
  std::int64_t extent = 1;  ///< which may be too large for the divider
  Divider divider;
  int origin = -1;  ///< the caller's number for the axis, by which it can index further arrays
  Kokkos::Array<std::int64_t, N> strides{};
  double reciprocal = 1;

  /// Divides an index of any size by the extent. Indices have at most 48 bits, so the estimate is
  /// at most one short. A GPU's own division would be a call, which costs a kernel many registers.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t quotient_of(std::int64_t index) const {
    const auto estimate = static_cast<std::int64_t>(static_cast<double>(index) * reciprocal);
    return index - estimate * extent < extent ? estimate : estimate + 1;
  }
};

/// Turns a flat index over some axes, the fastest first, into an offset in each of N arrays. It is
/// built on the host and copied into a kernel.
///
/// `Int` is the type of indices and offsets. It is `uint32_t` for work that can be cut into several
/// launches, and `int64_t` for work that cannot, such as the elements of one sum.
///
/// Either `append_axis` lists axes that are in order already, or `add_axis` collects them and
/// `close` sorts and merges them. The second way, and `size`, need the 64-bit form.
template <std::size_t N, class Int = std::int64_t, std::size_t MaxAxes = max_rank>
class Indexer {
  using Axis = IndexerAxis<N, Int>;
  static constexpr bool is_wide = sizeof(Int) == 8;

 public:
  /// A stride, or an offset, for each array.
  using Steps = Kokkos::Array<Int, N>;

  /// The new axis is the slowest so far. Its extent is from 1 to 2^31 - 1.
  void append_axis(std::int64_t extent, const Steps& strides) {
    Axis& axis = axes_[rank_++];
    axis.divider = Divider(extent);
    axis.strides = strides;
    if constexpr (is_wide) {
      axis.extent = extent;
      axis.reciprocal = 1 / static_cast<double>(extent);
      size_ *= extent;
    }
  }

  /// `close` will order the axes by the strides of array `leader`, with its broadcast axes last.
  void add_axis(std::int64_t extent, const Steps& strides, std::size_t leader, int origin = -1) {
    leader_ = static_cast<int>(leader);
    add_inner_axis(extent, strides, origin);
  }

  /// Instead of `add_axis`, for row-major order: the new axis is the fastest so far.
  void add_inner_axis(std::int64_t extent, const Steps& strides, int origin = -1) {
    size_ *= extent;
    if (extent <= 1) return;
    for (int axis = rank_++; axis > 0; --axis) axes_[axis] = axes_[axis - 1];
    axes_[0] = {extent, {}, origin, strides};
  }

  /// Follows the last `add_axis`, and leaves at least one axis.
  void close() {
    close([](int /*inner*/, std::int64_t /*extent*/, int /*outer*/) { return true; });
  }

  /// The same, but two axes merge only if `may_merge(inner origin, its extent, outer origin)` too.
  template <class MayMerge>
  void close(const MayMerge& may_merge) {
    // A stride of 0 wraps around, and so sorts last.
    const auto key = [&](const Axis& axis) {
      return leader_ < 0 ? 0 : static_cast<std::uint64_t>(std::abs(axis.strides[leader_])) - 1;
    };
    const auto continues = [&](const Axis& inner, const Axis& outer) {
      for (std::size_t i = 0; i < N; ++i) {
        if (outer.strides[i] != inner.strides[i] * inner.extent) return false;
      }
      return may_merge(inner.origin, inner.extent, outer.origin);
    };
    rank_ = std::max(rank_, 1);
    rank_ = static_cast<int>(collapse_axes(axes(), key, continues).size());
    for (Axis& axis : axes()) {
      if (size_ <= max_dividend) {
        axis.divider = Divider(std::min(axis.extent, max_dividend));
      } else {
        axis.reciprocal = 1 / static_cast<double>(axis.extent);
      }
    }
  }

  /// After `close`, makes the longest axis the first.
  void lead_with_longest() {
    std::swap(axes_[0], *std::ranges::max_element(axes(), {}, &Axis::extent));
  }

  /// After `close`, makes the first axis one along which array `i` moves.
  void lead_with_axis_of(std::size_t i) {
    const auto moves = [&](const Axis& axis) { return axis.strides[i] != 0; };
    std::swap(axes_[0], *std::ranges::find_if(axes(), moves));
  }

  std::span<const Axis> listed_axes() const {
    return {axes_.data(), static_cast<std::size_t>(rank_)};
  }

  /// Makes array `i` dense, in the indexer's order.
  void make_dense(std::size_t i, std::int64_t stride) {
    for (Axis& axis : axes()) {
      axis.strides[i] = stride;
      stride *= axis.extent;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return rank_; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_one_axis() const { return rank_ == 1; }
  KOKKOS_FORCEINLINE_FUNCTION Int size() const
    requires is_wide
  {
    return size_;
  }

  /// The extent, origin and strides of the first axis.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t run() const { return axes_[0].extent; }
  KOKKOS_FORCEINLINE_FUNCTION int origin() const { return axes_[0].origin; }
  KOKKOS_FORCEINLINE_FUNCTION Int stride(std::size_t i) const { return axes_[0].strides[i]; }

  /// Calls `visit(axis, coordinate along it)` for the element with this flat index.
  KUFUNC_TAKES_HOST_LAMBDAS
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void locate(Int index, const Visit& visit) const {
    locate(0, rank_, index, visit);
  }

  /// The same for several elements, as `visit(k, axis, coordinate)`. It fetches each axis once.
  KUFUNC_TAKES_HOST_LAMBDAS
  template <std::size_t Count, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void locate_several(Kokkos::Array<Int, Count> indices,
                                                  const Visit& visit) const {
    constexpr int count = Count;
    KUFUNC_DO_NOT_UNROLL
    for (int axis = 0; axis + 1 < rank_; ++axis) {
      Kokkos::Array<Int, Count> rest;
      if (!is_wide || size_ <= max_dividend) {
        KUFUNC_UNROLL
        for (int k = 0; k < count; ++k) {
          auto quotient = static_cast<std::uint32_t>(indices[k]);
          visit(k, axes_[axis], Int{axes_[axis].divider.split(quotient)});
          rest[k] = quotient;
        }
      } else if constexpr (is_wide) {
        KUFUNC_UNROLL
        for (int k = 0; k < count; ++k) {
          rest[k] = axes_[axis].quotient_of(indices[k]);
          visit(k, axes_[axis], indices[k] - rest[k] * axes_[axis].extent);
        }
      }
      indices = rest;
    }
    KUFUNC_UNROLL
    for (int k = 0; k < count; ++k) visit(k, axes_[rank_ - 1], indices[k]);
  }

  /// The element's offset in array `i`.
  KOKKOS_FORCEINLINE_FUNCTION Int offset(std::size_t i, Int index) const {
    Int offset = 0;
    locate(index, [&](const Axis& axis, Int at) { offset += at * axis.strides[i]; });
    return offset;
  }

  /// The element's offset in every array.
  KOKKOS_FORCEINLINE_FUNCTION Steps offsets(Int index) const { return offsets(0, rank_, index); }

  /// The same, for an index over the axes from `begin` to `end` alone.
  KOKKOS_FORCEINLINE_FUNCTION Steps offsets(int begin, int end, Int index) const {
    Steps offsets{};
    locate(begin, end, index, [&](const Axis& axis, Int at) {
      KUFUNC_UNROLL
      for (std::size_t i = 0; i < N; ++i) offsets[i] += at * axis.strides[i];
    });
    return offsets;
  }

  /// `offset` with no loop, for an index below 2^31 in an indexer that has exactly `MaxAxes` axes.
  KOKKOS_FORCEINLINE_FUNCTION Int unrolled_offset(std::size_t i, std::uint32_t index) const {
    Int offset = 0;
    KUFUNC_UNROLL
    for (std::size_t k = 1; k < MaxAxes; ++k)
      offset += axes_[k - 1].divider.split(index) * axes_[k - 1].strides[i];
    return offset + index * axes_[MaxAxes - 1].strides[i];
  }

 private:
  static constexpr std::int64_t max_dividend = (std::int64_t{1} << 31) - 1;

  std::span<Axis> axes() { return {axes_.data(), static_cast<std::size_t>(rank_)}; }

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void locate(int begin, int end, Int index, const Visit& visit) const {
    if constexpr (is_wide) {
      // The last axis takes what is left of the index, so most calls never divide.
      if (end - begin == 1) return visit(axes_[begin], index);
      KUFUNC_DO_NOT_UNROLL
      for (int axis = begin; axis + 1 < end; ++axis) {
        if (size_ <= max_dividend) [[likely]] {
          auto rest = static_cast<std::uint32_t>(index);
          visit(axes_[axis], Int{axes_[axis].divider.split(rest)});
          index = rest;
        } else {
          const Int quotient = axes_[axis].quotient_of(index);
          visit(axes_[axis], index - quotient * axes_[axis].extent);
          index = quotient;
        }
      }
      visit(axes_[end - 1], index);
    } else {
      KUFUNC_DO_NOT_UNROLL
      for (int axis = begin; axis < end; ++axis)
        visit(axes_[axis], axes_[axis].divider.split(index));
    }
  }

  Int size_ = 1;
  int rank_ = 0;
  int leader_ = -1;
  Kokkos::Array<Axis, MaxAxes> axes_{};
};

}  // namespace kufunc::detail
