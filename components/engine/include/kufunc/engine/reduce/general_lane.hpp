#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/reduce/element_readers.hpp>
#include <kufunc/engine/reduce/segment_tree.hpp>

namespace kufunc::detail {

/// Folds one lane of any row on a device: a segment, a row along several axes, one of another
/// dtype, or the Partials of an earlier pass. The lane takes every `lanes`-th value from `lane` on.
template <Fold F, class Reader>
class GeneralLane {
  using Tuning = DeviceTuning::Reduce;
  using Element = F::Element;
  using Total = Partial<typename F::Accumulator>;

  static constexpr std::size_t batch_length = [] {
    if (AccumulatesInPlace<F>) return 1;
    const bool is_large = sizeof(typename Reader::Loaded) > Tuning::max_batched_bytes;
    return Compact<F> || is_large ? 2 : Tuning::loads_in_flight;
  }();

 public:
  KOKKOS_FORCEINLINE_FUNCTION GeneralLane(const F& fold, const Reader& reader,
                                          const ReductionLayout& layout, std::int64_t row, int lane,
                                          int lanes)
      : fold_(fold),
        layout_(layout),
        elements_(reader, layout, row),
        row_(row),
        lane_(lane),
        lanes_(lanes) {}

  /// Only a SegmentTree has more levels than one.
  KOKKOS_FORCEINLINE_FUNCTION Total fold(ElementRange range) const {
    const std::byte* partials = nullptr;
    std::int64_t stride = layout_.elements.stride(fold_operand::values);
    if (layout_.reads_partials)
      partials = layout_.values.data + layout_.rows.offset(fold_operand::values, row_);

    Total total;
    std::int64_t below = 0;
    KUFUNC_DO_NOT_UNROLL
    for (std::int64_t size = layout_.elements.size();; below += size) {
      const SegmentEnds ends(range, layout_.totals != nullptr);
      partials == nullptr ? add_elements(ends, total) : add_partials(partials, stride, ends, total);
      if (range.begin >= range.end) return total;
      size >>= SegmentEnds::block_bits;
      stride = layout_.total_stride;
      partials = layout_.totals + layout_.rows.offset(fold_operand::totals, row_) + below * stride;
    }
  }

 private:
  /// Calls `add(numbers, count)` for each batch of the lane. The last one is padded with its first.
  template <std::size_t Batch, class Add>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_batch(const SegmentEnds& ends, const Add& add) const {
    KUFUNC_DO_NOT_UNROLL
    for (int first = lane_; first < ends.count; first += int{Batch} * lanes_) {
      Kokkos::Array<std::int64_t, Batch> numbers;
      int count = 0;
      KUFUNC_UNROLL
      for (std::size_t k = 0; k < Batch; ++k) {
        const int i = first + static_cast<int>(k) * lanes_;
        count += i < ends.count ? 1 : 0;
        numbers[k] = ends[i < ends.count ? i : first];
      }
      add(numbers, count);
    }
  }

  /// A batch has a total of its own, which shortens the chain of additions.
  KOKKOS_FORCEINLINE_FUNCTION void add_elements(const SegmentEnds& ends, Total& total) const {
    for_each_batch<batch_length>(ends, [&](const auto& numbers, int count) {
      [[maybe_unused]] Total batch;
      elements_.for_several(numbers, count, [&](std::int64_t number, const Element& element) {
        const std::int64_t index =
            NeedsIndices<F> ? layout_.elements.offset(fold_operand::index, number) : 0;
        if constexpr (AccumulatesInPlace<F>) {
          total.accumulate(fold_, element, index);
        } else {
          batch.accumulate(fold_, element, index);
        }
      });
      if constexpr (!AccumulatesInPlace<F>) total.merge(fold_, batch);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_partials(const std::byte* partials, std::int64_t stride,
                                                const SegmentEnds& ends, Total& total) const {
    for_each_batch<2>(ends, [&](const auto& numbers, int count) {
      const auto at = [&](int k) -> const Total& {
        return *reinterpret_cast<const Total*>(partials + numbers[k] * stride);
      };
      Total pair = at(0);
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): both loads go before the test
      const Total second = at(1);
      if (count > 1) pair.merge(fold_, second);
      total.merge(fold_, pair);
    });
  }

  const F& fold_;
  const ReductionLayout& layout_;
  RowElements<Element, Reader> elements_;
  std::int64_t row_;
  int lane_;
  int lanes_;
};

}  // namespace kufunc::detail
