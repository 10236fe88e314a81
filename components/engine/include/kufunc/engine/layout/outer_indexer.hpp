#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/core/divider.hpp>
#include <kufunc/engine/layout/plan.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

// Kernels count and address in 32 bits; `for_each_piece` makes that enough.
namespace kufunc::detail {

/// A signed distance in bytes, kept unsigned so that the sums for idle lanes may wrap.
using Offset = std::uint32_t;

template <std::size_t N>
using Offsets = Kokkos::Array<Offset, N>;

template <class Byte>
KOKKOS_FORCEINLINE_FUNCTION Byte* advance(Byte* data, Offset offset) {
  return data + static_cast<std::int32_t>(offset);
}

template <std::size_t N>
Offsets<N> strides_along(const Plan& plan, int axis) {
  Offsets<N> strides;
  for (std::size_t i = 0; i < N; ++i)
    strides[i] = static_cast<Offset>(plan.streams[i].strides[axis]);
  return strides;
}

/// Turns a flat index over some axes into an offset in each of N streams.
template <std::size_t N, std::size_t MaxAxes = max_rank - 1>
class OuterIndexer {
 public:
  OuterIndexer() = default;

  /// Over a plan's axes from `first_axis` on.
  OuterIndexer(const Plan& plan, int first_axis) {
    for (int axis = first_axis; axis < plan.rank(); ++axis)
      add_axis(plan.extents[axis], strides_along<N>(plan, axis));
  }

  /// The fastest comes first.
  void add_axis(std::int64_t extent, const Offsets<N>& strides) {
    axes_[rank_++] = {Divider(extent), strides};
  }

  KOKKOS_FORCEINLINE_FUNCTION Offsets<N> operator()(std::uint32_t index) const {
    return over(0, rank_, index);
  }

  /// For an index over the axes from `begin` to `end` alone.
  KOKKOS_FORCEINLINE_FUNCTION Offsets<N> over(int begin, int end, std::uint32_t index) const {
    Offsets<N> offsets{};
    KUFUNC_DO_NOT_UNROLL
    for (int axis = begin; axis < end; ++axis) {
      const std::uint32_t at = axes_[axis].extent.split(index);
      KUFUNC_UNROLL
      for (std::size_t i = 0; i < N; ++i) offsets[i] += at * axes_[axis].strides[i];
    }
    return offsets;
  }

  KOKKOS_FUNCTION int rank() const { return rank_; }

 private:
  struct Axis {
    Divider extent;
    Offsets<N> strides{};
  };

  int rank_ = 0;
  Kokkos::Array<Axis, MaxAxes> axes_;
};

}  // namespace kufunc::detail
