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

template <class In, class Out, int Rank>
KOKKOS_FORCEINLINE_FUNCTION void check_apart(const char* name, int position,
                                             const KernelArray<In, Rank>& read,
                                             const KernelArray<Out, Rank>& written,
                                             const Coordinates<Rank>& extents) {
  const Footprint<Rank> input(read);
  const Footprint<Rank> output(written);
  if (input.end(extents, 1) < output.end(extents, -1) ||
      output.end(extents, 1) < input.end(extents, -1))
    return;
  bool is_exactly_on_it = input.first == output.first;
  KUFUNC_UNROLL
  for (int axis = 0; axis < Rank; ++axis)
    is_exactly_on_it = is_exactly_on_it && input.strides[axis] == output.strides[axis];
  if (!is_exactly_on_it && share_an_element(input, output, extents))
    abort_call("%s: argument %d overlaps an output, and a call inside a kernel cannot copy it\n",
               name, position);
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
concept ChecksOverlap = RankedView<Input> && !Args::template has<Option::unchecked> &&
                        !Args::template has<Option::where> &&
                        !(std::same_as<typename Args::Space, ThisThread> &&
                          (MayBeInRegisters<Input> || MayBeInRegisters<Output>));

}  // namespace kufunc::detail
