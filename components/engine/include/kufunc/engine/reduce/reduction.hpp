#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/core/integers.hpp>
#include <kufunc/engine/layout/any_data.hpp>
#include <kufunc/engine/layout/indexer.hpp>
#include <kufunc/engine/map/fused.hpp>
#include <kufunc/engine/reduce/fold.hpp>

#include <optional>
#include <string_view>

// The description of a reduction or scan. A *row* is the elements that make one result, or one
// scan, along whichever axes they lie. Long rows are cut into *parts*, which different teams or
// threads fold, and a *tile* is the neighbouring rows that one team or thread takes.
namespace kufunc::detail {

/// The operands of a FoldIndexer. `index` has no memory: along a row it counts the elements, and
/// across the rows it counts the segments of `reduceat`. That has no mask, and gives its place to
/// the `totals` of a SegmentTree.
namespace fold_operand {
enum : std::uint8_t { values, mask, initials, results, index, count };
inline constexpr auto totals = mask;
}  // namespace fold_operand

using FoldIndexer = Indexer<fold_operand::count>;

struct ElementRange {
  std::int64_t begin;
  std::int64_t end;

  /// Whether a device takes such a segment from a SegmentTree.
  KOKKOS_FORCEINLINE_FUNCTION bool is_long() const {
    return end - begin >= DeviceTuning::Reduce::min_long_segment;
  }
};

/// Flags for the long segments of a `reduceat`. The first says whether there are any, and each
/// further one whether there are some in a *zone* of consecutive segments.
struct LongSegments {
  static constexpr int zone_bits =
      DeviceTuning::Map::team_bits + DeviceTuning::Reduce::thread_slot_bits;

  std::uint64_t* flags = nullptr;  ///< null if nothing is known

  static std::int64_t flag_count(std::int64_t segments) { return 2 + (segments >> zone_bits); }

  KOKKOS_FORCEINLINE_FUNCTION bool are_none() const { return flags != nullptr && flags[0] == 0; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t& zone_of(std::int64_t segment) const {
    return flags[1 + (segment >> zone_bits)];
  }
};

/// What a fold may need to know about its rows.
struct RowInfo {
  std::int64_t length = 0;
  // These are for a fold whose results are indices.
  std::int64_t first_index = 0;
  std::int64_t no_index = 0;  ///< the result if no element is selected
};

/// The part of a Reduction that is copied into kernels. Offsets count bytes. The execution space
/// can access every array, and there is at least one row.
struct ReductionLayout {
  FoldIndexer rows;
  FoldIndexer elements;  ///< of one row
  AnyData values;
  AnyData results;
  AnyData initials;  ///< null unless `initial` is an array
  const std::byte* mask = nullptr;
  bool reads_partials = false;   ///< the values are Partials, along one axis
  bool leaves_partials = false;  ///< the results are Partials, which may be empty

  // These are for `reduceat`.
  AnyData starts;  ///< if it is null, every segment has `start_stride` elements
  std::int64_t start_stride = 0;
  std::int64_t segments = 0;
  std::int64_t first_index = 0;  ///< the user's index of a row's first element; also for `argmax`
  const std::byte* totals = nullptr;  ///< of a SegmentTree, if there is one
  std::int64_t total_stride = 0;
  LongSegments long_ones;             ///< a kernel does nothing if there are none
  bool skips_short_segments = false;  ///< another kernel has reduced those that are not long

  KOKKOS_FORCEINLINE_FUNCTION ElementRange range_of(std::int64_t row) const {
    if (segments == 0) return {0, elements.size()};
    return range_of_segment(rows.offset(fold_operand::index, row));
  }

  KOKKOS_FORCEINLINE_FUNCTION ElementRange range_of_segment(std::int64_t segment) const {
    if (starts.data == nullptr) return {segment * start_stride, (segment + 1) * start_stride};
    const auto begin = read<std::int64_t>(starts, segment * start_stride) - first_index;
    const std::int64_t end =
        segment + 1 < segments
            ? read<std::int64_t>(starts, (segment + 1) * start_stride) - first_index
            : elements.size();
    return {begin, Kokkos::max(end, begin + 1)};
  }
};

struct Reduction : ReductionLayout {
  Executor exec;
  std::string_view name;
  std::int64_t value_size = 0;
  AnyData initial;  ///< null, or one value on the host that every row starts from
  Fused fused;      ///< if it has a body, `values` is its leader, and there is no `mask`
  bool is_scan = false;
  bool is_later_pass = false;  ///< the values are the partial results of an earlier pass
  std::optional<std::int64_t> total_row_length;  ///< of the rows that those Partials came from
  std::int64_t no_index = 0;

  bool is_masked() const { return mask != nullptr || fused.is_masked; }
  bool may_skip_elements() const { return is_masked() || reads_partials; }

  RowInfo row_info() const {
    return {total_row_length.value_or(elements.size()), first_index, no_index};
  }

  /// For `reduceat` this is an average.
  std::int64_t elements_per_row() const {
    if (segments == 0) return elements.size();
    return starts.data == nullptr ? start_stride : ceil_div(elements.size(), segments);
  }

  /// Whether every row is all the elements along one axis, and they have the expected type.
  template <class Stored>
  bool is_plain() const {
    return mask == nullptr && is_plain_but_for_mask<Stored>();
  }

  template <class Stored>
  bool is_plain_but_for_mask() const {
    return segments == 0 && !reads_partials && elements.is_one_axis() && values.holds<Stored>();
  }

  /// Whether there are several rows that lie closer together than a row's elements do, as in a sum
  /// down the columns of a row-major matrix.
  bool rows_interleave() const;
  /// The same, however few of them lie along the first axis.
  bool rows_are_closer() const;

  /// The fewest elements for which a partial result of this size stays within 1% of the input, as
  /// the manual promises, even after the pool has rounded the workspace up.
  std::int64_t min_part_length(std::size_t partial_size) const {
    return ceil_div<std::int64_t>(128 * as_signed(partial_size), value_size);
  }
};

/// The reduction of each row's partial results, which lie together at `data`.
Reduction over_parts(const Reduction& reduction, std::byte* data, std::int64_t parts,
                     std::size_t partial_size);

/// A reduction over several axes can first take the longest of them alone, and so have simple rows.
/// This gives the number of Partials that it then leaves for each row, or 0 if that does not suit
/// it.
std::int64_t parts_along_longest(const Reduction& reduction, std::size_t partial_size);

/// That first pass. `over_parts` is the second.
Reduction along_longest(const Reduction& reduction, std::byte* data, std::size_t partial_size);

/// Gives a kernel each row's initial value, as an accumulator that is empty if there is none.
template <Fold F>
class InitialValues {
 public:
  InitialValues(const F& fold, const Reduction& reduction) {
    if (reduction.initial.data != nullptr)
      shared_.add(fold, fold.map(read<typename F::Element>(reduction.initial, 0), initial_index));
  }

  KOKKOS_FORCEINLINE_FUNCTION Partial<typename F::Accumulator> of(const F& fold,
                                                                  const ReductionLayout& layout,
                                                                  std::int64_t row) const {
    if (layout.initials.data == nullptr) return shared_;
    const std::int64_t offset = layout.rows.offset(fold_operand::initials, row);
    return {fold.map(read<typename F::Element>(layout.initials, offset), initial_index), true};
  }

 private:
  Partial<typename F::Accumulator> shared_;
};

}  // namespace kufunc::detail
