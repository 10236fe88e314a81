#pragma once

#include <kufunc/engine/layout/indexer.hpp>
#include <kufunc/engine/layout/plan.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

// Kernels that run a Plan count and address in 32 bits; `for_each_piece` makes that enough.
namespace kufunc::detail {

/// A signed distance in bytes. It is stored unsigned, so that the sums for idle threads may wrap.
using Offset = std::uint32_t;

template <std::size_t N>
using Offsets = Kokkos::Array<Offset, N>;

template <class Byte>
KOKKOS_FORCEINLINE_FUNCTION Byte* advance(Byte* data, Offset offset) {
  return data + static_cast<std::int32_t>(offset);
}

template <std::size_t N>
Offsets<N> strides_along(const Plan& plan, std::int64_t axis) {
  Offsets<N> strides;
  for (std::size_t i = 0; i < N; ++i)
    strides[i] = static_cast<Offset>(plan.operands[i].strides[axis]);
  return strides;
}

/// An indexer over a plan's axes from `FirstAxis` on.
template <std::size_t N, int FirstAxis>
struct PlanIndexer : Indexer<N, Offset, max_rank - FirstAxis> {
  explicit PlanIndexer(const Plan& plan) {
    for (int axis = FirstAxis; axis < plan.rank(); ++axis)
      this->append_axis(plan.extents[axis], strides_along<N>(plan, axis));
  }
};

}  // namespace kufunc::detail
