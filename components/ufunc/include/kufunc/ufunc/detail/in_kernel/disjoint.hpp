#pragma once

#include <kufunc/ufunc/detail/in_kernel/aliasing.hpp>

#include <cstdint>

namespace kufunc::detail {

/// Whether `other` holds the lowest, the middle or the highest element of an array.
template <int Rank, int OtherRank>
[[gnu::noinline]] KOKKOS_FUNCTION bool has_sample_in(Footprint<Rank> array,
                                                     Coordinates<Rank> extents,
                                                     Footprint<OtherRank> other,
                                                     Coordinates<OtherRank> other_extents) {
  std::int64_t middle = array.first;
  KUFUNC_UNROLL
  for (int axis = 0; axis < Rank; ++axis) middle += extents[axis] / 2 * array.strides[axis];
  return other.holds(other_extents, array.end(extents, -1)) || other.holds(other_extents, middle) ||
         other.holds(other_extents, array.end(extents, 1));
}

/// Aborts if an output that has a shape of its own lies on an input. Like `check_apart`, it tries a
/// few elements, and never refuses arrays that lie apart.
template <class In, class Out, int InRank, int OutRank>
KOKKOS_FORCEINLINE_FUNCTION void check_disjoint(const char* name, int position,
                                                const KernelArray<In, InRank>& read,
                                                const Coordinates<InRank>& read_extents,
                                                const KernelArray<Out, OutRank>& written,
                                                const Coordinates<OutRank>& written_extents) {
  const Footprint<InRank> input(read);
  const Footprint<OutRank> output(written);
  if (input.end(read_extents, 1) < output.end(written_extents, -1) ||
      output.end(written_extents, 1) < input.end(read_extents, -1) ||
      count_indices<InRank>(read_extents, ~0U) == 0 ||
      count_indices<OutRank>(written_extents, ~0U) == 0)
    return;
  if (has_sample_in(input, read_extents, output, written_extents) ||
      has_sample_in(output, written_extents, input, read_extents))
    abort_call("%s: argument %d overlaps an output, and a call inside a kernel cannot copy it\n",
               name, position);
}

}  // namespace kufunc::detail
