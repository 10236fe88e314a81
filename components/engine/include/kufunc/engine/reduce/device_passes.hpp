#pragma once

#include <kufunc/backend/workspace.hpp>
#include <kufunc/engine/reduce/reduce_kernel.hpp>
#include <kufunc/engine/reduce/segment_tree.hpp>
#include <kufunc/engine/reduce/short_rows_kernel.hpp>
#include <kufunc/engine/reduce/short_segments_kernel.hpp>

// Which kernels a reorderable reduction launches on a device.
namespace kufunc::detail {

template <class Stored, class Space, Fold F>
void reduce_on_device(const Space& exec, const F& fold, const Reduction& reduction);

template <class Stored, class Space, Fold F>
bool try_short_segments([[maybe_unused]] const Space& exec, [[maybe_unused]] const F& fold,
                        [[maybe_unused]] const Reduction& reduction) {
  using ShortSegments = ShortSegmentsKernel<F, Stored>;
  if constexpr (ShortSegments::is_worthwhile) {
    if (ShortSegments::takes(reduction)) {
      ShortSegments::launch(exec, fold, reduction);
      return true;
    }
  }
  return false;
}

/// Returns false, and has done nothing, if `reduceat` needs only the general kernel.
template <class Stored, class Space, Fold F>
bool try_segments(const Space& exec, const F& fold, const Reduction& reduction) {
  if (!ElementRange{0, reduction.elements.size()}.is_long())
    return try_short_segments<Stored>(exec, fold, reduction);
  const SegmentTree tree(reduction, sizeof(Partial<typename F::Accumulator>));
  for (int level = 0; level < tree.levels(); ++level)
    reduce_on_device<Stored>(exec, fold, tree.filling(level));
  const bool has_short_ones = try_short_segments<Stored>(exec, fold, reduction);
  reduce_on_device<Stored>(exec, fold, tree.reading(has_short_ones));
  return true;
}

template <class Stored, class Space, Fold F>
void reduce_on_device(const Space& exec, const F& fold, const Reduction& reduction) {
  using Accumulator = F::Accumulator;
  constexpr std::size_t partial_size = sizeof(Partial<Accumulator>);
  // Later passes reuse the first one's kernel, unless that computes its elements.
  using Next = std::conditional_t<is_computed<Stored>, typename F::Element, Stored>;
  if (is_computed<Stored> && reduction.reads_partials)
    return reduce_on_device<Next>(exec, fold, reduction);
  using ShortRows = ShortRowsKernel<F, Stored>;
  if constexpr (ShortRows::is_worthwhile) {
    if (!reduction.is_later_pass && ShortRows::takes(reduction))
      return ShortRows::launch(exec, fold, reduction);
  }
  if (reduction.starts.data != nullptr && reduction.totals == nullptr &&
      try_segments<Stored>(exec, fold, reduction))
    return;
  const std::int64_t lines =
      NeedsIndices<F> && !PicksElement<F> ? 0 : parts_along_longest(reduction, partial_size);
  const ReduceShape shape = shape_reduction(reduction, partial_size);
  const std::int64_t parts = lines > 0 ? lines : shape.parts;
  const Workspace partials(
      &exec, parts > 1 ? reduction.rows.size() * parts * std::int64_t{partial_size} : 0);
  if (lines > 0) {
    reduce_on_device<Stored>(exec, fold, along_longest(reduction, partials.data(), partial_size));
  } else if constexpr (Compact<F>) {
    ReduceKernel<F, Stored, RowKinds::both>::launch(exec, fold, reduction, shape, partials.data());
  } else {
    using Plain = ReduceKernel<F, Stored, RowKinds::plain>;
    using General = ReduceKernel<F, Stored, RowKinds::general>;
    (Plain::is_plain(reduction)
         ? Plain::template launch<Space>
         : General::template launch<Space>)(exec, fold, reduction, shape, partials.data());
  }
  if (parts == 1) return;

  // A Partial starts with its accumulator. If none is empty, they can be read as plain elements.
  const bool are_elements = std::same_as<Next, Accumulator> &&
                            std::same_as<Next, typename F::Element> &&
                            !reduction.may_skip_elements();
  Reduction next = over_parts(reduction, partials.data(), parts, partial_size);
  next.values.dtype = native_dtype<Next>;
  next.reads_partials = !are_elements;
  reduce_on_device<Next>(exec, fold, next);
}

}  // namespace kufunc::detail
