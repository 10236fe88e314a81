#pragma once

#include <kufunc/engine/layout/outer_indexer.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace kufunc::detail {

/// Some axes of N arrays, the fastest first. Unlike a Plan it goes into kernels as it is, and
/// counts in 64 bits, because the terms of one result cannot be cut into separate launches.
template <std::size_t N>
class Indexer {
 public:
  using Steps = Kokkos::Array<std::int64_t, N>;

  /// Axes are kept in the order of array `leader`'s strides, with its stretched axes last. `origin`
  /// is the caller's number for the axis, by which it can walk further arrays.
  void add_axis(std::int64_t extent, const Steps& strides, std::size_t leader, int origin = -1) {
    size_ *= extent;
    if (extent <= 1) return;
    const auto pace = [&](const Axis& axis) {
      return static_cast<std::uint64_t>(std::abs(axis.strides[leader])) - 1;
    };
    int place = rank_++;
    axes_[place] = {extent, {}, origin, strides};
    for (; place > 0 && pace(axes_[place]) <= pace(axes_[place - 1]); --place)
      std::swap(axes_[place], axes_[place - 1]);
  }

  /// In place of `add_axis`, for a walk in row-major order: the new axis is the fastest so far.
  void add_inner_axis(std::int64_t extent, const Steps& strides, int origin = -1) {
    size_ *= extent;
    if (extent <= 1) return;
    for (int axis = rank_++; axis > 0; --axis) axes_[axis] = axes_[axis - 1];
    axes_[0] = {extent, {}, origin, strides};
  }

  /// Follows the last `add_axis`. Merges neighbours that could be one axis.
  void close() {
    close([](int /*inner*/, std::int64_t /*extent*/, int /*outer*/) { return true; });
  }

  /// The same, if `may_merge(origin, its extent, next origin)` too.
  template <class MayMerge>
  void close(const MayMerge& may_merge) {
    int kept = 0;
    for (int axis = 1; axis < rank_; ++axis) {
      bool continues = may_merge(axes_[kept].origin, axes_[kept].extent, axes_[axis].origin);
      for (std::size_t i = 0; i < N; ++i) {
        continues =
            continues && axes_[axis].strides[i] == axes_[kept].strides[i] * axes_[kept].extent;
      }
      if (continues) {
        axes_[kept].extent *= axes_[axis].extent;
      } else {
        axes_[++kept] = axes_[axis];
      }
    }
    rank_ = kept + 1;
    for (int axis = 0; axis < rank_ && size_ <= narrow; ++axis)
      axes_[axis].divider = Divider(std::min(axes_[axis].extent, narrow));
  }

  /// Makes the longest axis the first. The walk is closed.
  void lead_with_longest() {
    std::swap(axes_[0],
              *std::max_element(axes_.data(), axes_.data() + rank_,
                                [](const Axis& a, const Axis& b) { return a.extent < b.extent; }));
  }

  /// Makes array `i` a dense one, in the order of the walk.
  void make_dense(std::size_t i, std::int64_t stride) {
    for (int axis = 0; axis < rank_; ++axis) {
      axes_[axis].strides[i] = stride;
      stride *= axes_[axis].extent;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t size() const { return size_; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_one_axis() const { return rank_ == 1; }
  /// Along the first axis.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t run() const { return axes_[0].extent; }
  KOKKOS_FORCEINLINE_FUNCTION int origin() const { return axes_[0].origin; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t stride(std::size_t i) const {
    return axes_[0].strides[i];
  }

  /// Calls `visit(axis, steps along it)` for the element with this number.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void locate(std::int64_t index, const Visit& visit) const {
    if (rank_ == 1) return visit(axes_[0], index);
    KUFUNC_DO_NOT_UNROLL
    for (int axis = 0; axis + 1 < rank_; ++axis) {
      auto rest = static_cast<std::uint32_t>(index);
      axes_[axis].divider.split(rest);
      const std::int64_t quotient = size_ <= narrow ? rest : divide_wide(index, axes_[axis].extent);
      visit(axes_[axis], index - quotient * axes_[axis].extent);
      index = quotient;
    }
    visit(axes_[rank_ - 1], index);
  }

  /// The element's steps along each axis, at that axis's origin plus 1.
  KOKKOS_FUNCTION Kokkos::Array<std::int64_t, max_rank + 1> place(std::int64_t index) const {
    Kokkos::Array<std::int64_t, max_rank + 1> all{};
    locate(index, [&](const Axis& axis, std::int64_t steps) { all[axis.origin + 1] = steps; });
    return all;
  }

  /// Where array `i` has the element with this number.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset(std::size_t i, std::int64_t index) const {
    std::int64_t offset = 0;
    locate(index, [&](const Axis& axis, std::int64_t steps) { offset += steps * axis.strides[i]; });
    return offset;
  }

 private:
  /// What a Divider takes.
  static constexpr std::int64_t narrow = (std::int64_t{1} << 31) - 1;

  [[gnu::noinline]] KOKKOS_FUNCTION static std::int64_t divide_wide(std::int64_t n,
                                                                    std::int64_t divisor) {
    return n / divisor;
  }

  struct Axis {
    std::int64_t extent = 1;
    Divider divider;
    int origin = -1;
    Steps strides{};
  };

  std::int64_t size_ = 1;
  int rank_ = 0;
  Kokkos::Array<Axis, max_rank> axes_{};
};

}  // namespace kufunc::detail
