#pragma once

#include <kufunc/ufunc/detail/in_kernel/kernel_operands.hpp>
#include <kufunc/ufunc/this_thread.hpp>

#include <Kokkos_NumericTraits.hpp>

// A call inside a kernel cannot copy an input that its output overlaps, so it aborts instead. A
// full test would cost more than most such calls. This one tries a few elements, which finds an
// input that is the output shifted, flipped, transposed or broadcast, and never refuses arrays that
// lie apart.
namespace kufunc::detail {

/// An array of a call, in bytes.
template <int Rank>
struct Footprint {
  std::int64_t first;
  std::int64_t element_size;
  Coordinates<Rank> strides;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION explicit Footprint(const KernelArray<T, Rank>& array)
      : first(reinterpret_cast<std::intptr_t>(array.data)), element_size(sizeof(T)) {
    KUFUNC_UNROLL
    for (int axis = 0; axis < Rank; ++axis) strides[axis] = array.strides[axis] * element_size;
  }

  KOKKOS_FORCEINLINE_FUNCTION Footprint(const KernelArray<const std::byte, Rank>& leaf,
                                        std::int64_t size)
      : first(reinterpret_cast<std::intptr_t>(leaf.data)),
        element_size(size),
        strides(leaf.strides) {}

  /// The address of the lowest element, or with a `sign` of 1 of the highest.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t end(const Coordinates<Rank>& extents, int sign) const {
    std::int64_t address = first;
    KUFUNC_UNROLL
    for (int axis = 0; axis < Rank; ++axis)
      address += sign * strides[axis] > 0 ? strides[axis] * (extents[axis] - 1) : 0;
    return address;
  }

  KOKKOS_FUNCTION bool holds(const Coordinates<Rank>& extents, std::int64_t address) const {
    std::int64_t rest = address - end(extents, -1);
    // The axes are taken from the longest stride down.
    for (std::int64_t above = Kokkos::Experimental::finite_max_v<std::int64_t>;
         rest >= element_size;) {
      std::int64_t stride = 0;
      std::int64_t extent = 1;
      KUFUNC_UNROLL
      for (int axis = 0; axis < Rank; ++axis) {
        const std::int64_t own = Kokkos::abs(strides[axis]);
        if (own <= stride || own >= above) continue;
        stride = own;
        extent = extents[axis];
      }
      if (stride == 0) return false;
      rest -= Kokkos::min(rest / stride, extent - 1) * stride;
      above = stride;
    }
    return rest >= 0;
  }
};

template <int Rank>
[[gnu::noinline]] KOKKOS_FUNCTION bool share_an_element(Footprint<Rank> input,
                                                        Footprint<Rank> output,
                                                        Coordinates<Rank> extents) {
  std::int64_t middle = input.first;
  KUFUNC_UNROLL
  for (int axis = 0; axis < Rank; ++axis) {
    if (extents[axis] == 0) return false;
    middle += extents[axis] / 2 * input.strides[axis];
  }
  return output.holds(extents, middle) || output.holds(extents, input.end(extents, -1)) ||
         output.holds(extents, input.end(extents, 1)) || input.holds(extents, output.first);
}

KOKKOS_INLINE_FUNCTION void abort_for_overlap(const char* name, int position) {
  abort_call("%s: argument %d overlaps an output, and a call inside a kernel cannot copy it\n",
             name, position);
}

template <int Rank>
KOKKOS_FORCEINLINE_FUNCTION bool is_overwritten(const Footprint<Rank>& input,
                                                const Footprint<Rank>& output,
                                                const Coordinates<Rank>& extents) {
  if (input.end(extents, 1) < output.end(extents, -1) ||
      output.end(extents, 1) < input.end(extents, -1))
    return false;
  bool is_exactly_on_it = input.first == output.first;
  KUFUNC_UNROLL
  for (int axis = 0; axis < Rank; ++axis)
    is_exactly_on_it = is_exactly_on_it && input.strides[axis] == output.strides[axis];
  return !is_exactly_on_it && share_an_element(input, output, extents);
}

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

/// The test for arrays of different shapes, of which neither may lie on the other.
template <int InRank, int OutRank>
KOKKOS_FORCEINLINE_FUNCTION bool do_meet(const Footprint<InRank>& input,
                                         const Coordinates<InRank>& read,
                                         const Footprint<OutRank>& output,
                                         const Coordinates<OutRank>& written) {
  if (input.end(read, 1) < output.end(written, -1) ||
      output.end(written, 1) < input.end(read, -1) || count_indices<InRank>(read, ~0U) == 0 ||
      count_indices<OutRank>(written, ~0U) == 0)
    return false;
  return has_sample_in(input, read, output, written) || has_sample_in(output, written, input, read);
}

/// The same for leaf `i` of a lazy operand, with all that a gather may read of it.
template <class Node, class Set, int InRank, int OutRank>
KOKKOS_FORCEINLINE_FUNCTION bool do_meet(const KernelExpression<Node, Set, InRank>& input,
                                         std::size_t i, const Coordinates<InRank>& read,
                                         const Footprint<OutRank>& output,
                                         const Coordinates<OutRank>& written) {
  constexpr int rank = InRank + Node::usage.depth;
  const auto& leaf = input.set.leaves[i];
  KernelArray<const std::byte, rank> whole{leaf.data, {}};
  Coordinates<rank> extents;
  KUFUNC_UNROLL
  for (int axis = 0; axis < rank; ++axis) {
    const TableAxis own = axis < InRank ? TableAxis{read[axis], input.leaf(i).strides[axis]}
                                        : leaf.table_axes[axis - InRank];
    extents[axis] = own.extent;
    whole.strides[axis] = own.stride;
  }
  return do_meet(Footprint<rank>(whole, leaf.memory.element_size), extents, output, written);
}

/// Aborts if an output that has a shape of its own lies on an input.
template <class In, class Out, int InRank, int OutRank>
KOKKOS_FORCEINLINE_FUNCTION void check_disjoint(const char* name, int position,
                                                const KernelArray<In, InRank>& input,
                                                const Coordinates<InRank>& read,
                                                const KernelArray<Out, OutRank>& output,
                                                const Coordinates<OutRank>& written) {
  if (do_meet(Footprint<InRank>(input), read, Footprint<OutRank>(output), written))
    abort_for_overlap(name, position);
}

template <class Node, class Set, class Out, int InRank, int OutRank>
KOKKOS_FORCEINLINE_FUNCTION void check_disjoint(const char* name, int position,
                                                const KernelExpression<Node, Set, InRank>& input,
                                                const Coordinates<InRank>& read,
                                                const KernelArray<Out, OutRank>& output,
                                                const Coordinates<OutRank>& written) {
  KUFUNC_UNROLL
  for (std::size_t i = 0; i != Node::usage.held; ++i) {
    if (!input.set.leaves[i].memory.is_address &&
        do_meet(input, i, read, Footprint<OutRank>(output), written))
      abort_for_overlap(name, position);
  }
}

// An elementwise call's output may lie exactly on an input, but not on a table.

template <class In, class Out, int Rank>
KOKKOS_FORCEINLINE_FUNCTION void check_apart(const char* name, int position,
                                             const KernelArray<In, Rank>& read,
                                             const KernelArray<Out, Rank>& written,
                                             const Coordinates<Rank>& extents) {
  if (is_overwritten(Footprint<Rank>(read), Footprint<Rank>(written), extents))
    abort_for_overlap(name, position);
}

template <class Node, class Set, class Out, int Rank>
KOKKOS_FORCEINLINE_FUNCTION void check_apart(const char* name, int position,
                                             const KernelExpression<Node, Set, Rank>& read,
                                             const KernelArray<Out, Rank>& written,
                                             const Coordinates<Rank>& extents) {
  const Footprint<Rank> output(written);
  KUFUNC_UNROLL
  for (std::size_t i = 0; i != Node::usage.held; ++i) {
    const auto& leaf = read.set.leaves[i];
    if (leaf.memory.is_address) continue;
    if (leaf.depth > 0 ? do_meet(read, i, extents, output, extents)
                       : is_overwritten({read.leaf(i), leaf.memory.element_size}, output, extents))
      abort_for_overlap(name, position);
  }
}

template <bool Checks, class... Arguments>
KOKKOS_FORCEINLINE_FUNCTION void check_input_apart([[maybe_unused]] const Arguments&... arguments) {
  if constexpr (Checks) check_apart(arguments...);
}

/// A View with no run-time extent may lie in registers, from which asking for its address would
/// move it.
template <class Operand>
concept MayBeInRegisters = Kokkos::is_view_v<Operand> && Operand::rank_dynamic() == 0;

/// A mask may keep the elements that are read apart from those that are written.
template <class Args, class Input, class Output>
concept ChecksOverlap = ArrayOperand<Input> && !Args::template has<Option::unchecked> &&
                        !Args::template has<Option::where> &&
                        !(std::same_as<typename Args::Space, ThisThread> &&
                          (MayBeInRegisters<Input> || MayBeInRegisters<Output>));

}  // namespace kufunc::detail
