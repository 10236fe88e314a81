#include <kufunc/backend/label.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/map/device/zeroed_words.hpp>
#include <kufunc/engine/reduce/segment_tree.hpp>

namespace kufunc::detail {
namespace {

using TreeTuning = DeviceTuning::Reduce;

/// The elements are level -1.
std::int64_t totals_at(const Reduction& reduction, int level) {
  return reduction.elements.size() >> TreeTuning::segment_block_bits * (level + 1);
}

std::int64_t totals_below(const Reduction& reduction, int level) {
  std::int64_t totals = 0;
  for (int lower = 0; lower < level; ++lower) totals += totals_at(reduction, lower);
  return totals;
}

int count_levels(const Reduction& reduction) {
  int levels = 0;
  while (totals_at(reduction, levels - 1) >= TreeTuning::min_long_segment) ++levels;
  return levels;
}

bool is_of_segments(const auto& axis) { return axis.strides[fold_operand::index] != 0; }

struct FindLongSegments {
  AnyData starts;
  std::int64_t stride;
  std::int64_t segments;
  std::int64_t end;
  LongSegments found;

  KOKKOS_FUNCTION void operator()(std::int64_t segment) const {
    const std::int64_t next =
        segment + 1 < segments ? read<std::int64_t>(starts, (segment + 1) * stride) : end;
    if (next - read<std::int64_t>(starts, segment * stride) >= TreeTuning::min_long_segment)
      found.flags[0] = found.zone_of(segment) = 1;
  }
};

Workspace find_long_segments(const Reduction& reduction) {
  Workspace found =
      zeroed_words(reduction.exec, reduction.name, LongSegments::flag_count(reduction.segments));
  with_instance(reduction.exec, [&]<class Space>(const Space& exec) {
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
    launch_kernel(kernel_label(reduction.name, "lengths"), Policy(exec, 0, reduction.segments),
                  FindLongSegments{reduction.starts,
                                   reduction.start_stride,
                                   reduction.segments,
                                   reduction.first_index + reduction.elements.size(),
                                   {reinterpret_cast<std::uint64_t*>(found.data())}});
  });
  return found;
}

}  // namespace

SegmentTree::SegmentTree(const Reduction& reduction, std::size_t partial_size)
    : reading_(reduction),
      partial_size_(as_signed(partial_size)),
      levels_(count_levels(reduction)),
      memory_(reduction.exec, reduction.rows.size() / reduction.segments *
                                  totals_below(reduction, levels_) * partial_size_) {
  // The totals interleave if the elements do.
  const std::int64_t lines = reduction.rows.size() / reduction.segments;
  const std::int64_t totals = totals_below(reduction, levels_);
  const bool interleave =
      reduction.rows_interleave() && !is_of_segments(reduction.rows.listed_axes()[0]);
  reading_.totals = memory_.data();
  reading_.total_stride = partial_size_ * (interleave ? lines : 1);
  reading_.rows = {};
  std::int64_t stride = partial_size_ * (interleave ? 1 : totals);
  for (auto axis : reduction.rows.listed_axes()) {
    if (!is_of_segments(axis))
      axis.strides[fold_operand::totals] = std::exchange(stride, stride * axis.extent);
    reading_.rows.add_axis(axis.extent, axis.strides, fold_operand::values, axis.origin);
  }
  reading_.rows.close(reduction.fused);

  if (reduction.elements_per_row() >= TreeTuning::min_long_segment ||
      lines * reduction.elements.size() < TreeTuning::min_elements_to_spare_tree)
    return;
  long_ones_.emplace(find_long_segments(reduction));
  reading_.long_ones = {reinterpret_cast<std::uint64_t*>(long_ones_->data())};
}

Reduction SegmentTree::reading(bool skips_short_segments) const {
  Reduction last = reading_;
  last.skips_short_segments = skips_short_segments;
  if (!skips_short_segments) last.long_ones = {};
  return last;
}

Reduction SegmentTree::filling(int level) const {
  using namespace fold_operand;  // NOLINT(google-build-using-namespace)
  constexpr std::int64_t block = 1 << TreeTuning::segment_block_bits;
  const auto start_of = [&](int own) {
    return memory_.data() + totals_below(reading_, own) * reading_.total_stride;
  };
  Reduction next = reading_;
  next.results = {start_of(level), DType::user};
  next.leaves_partials = true;
  next.initial = next.initials = next.starts = {};
  next.totals = nullptr;
  next.segments = 0;
  if (level > 0) {
    next.values = {start_of(level - 1), DType::user};
    next.value_size = partial_size_;
    next.reads_partials = next.is_later_pass = true;
    next.fused = {};
  }

  FoldIndexer::Steps along{};
  along[values] = level > 0 ? reading_.total_stride : reading_.elements.stride(values);
  FoldIndexer::Steps across{};
  across[results] = reading_.total_stride;
  if (next.fused.body != nullptr) {
    // Each leaf has a stride of its own, so here the blocks cannot be an axis.
    next.segments = totals_at(reading_, 0);
    next.start_stride = block;
    across[fold_operand::index] = 1;
  } else {
    across[values] = block * along[values];
    next.elements = {};
    next.elements.add_axis(block, along, values);
    next.elements.close();
  }
  next.rows = {};
  next.rows.add_axis(totals_at(reading_, level), across, values);
  for (const auto& axis : reading_.rows.listed_axes()) {
    FoldIndexer::Steps strides{};
    strides[values] = axis.strides[level > 0 ? totals : values];
    strides[results] = axis.strides[totals];
    if (!is_of_segments(axis)) next.rows.add_axis(axis.extent, strides, values, axis.origin);
  }
  next.rows.close(next.fused);
  return next;
}

}  // namespace kufunc::detail
