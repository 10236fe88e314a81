#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/engine/reduce/fold.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace kufunc::detail {

/// The scan of one row. The lanes of a warp take it a *chunk* at a time, with one element each; a
/// lone thread is a warp of one lane. `Lanes` has `count()`, `rank()` and `shuffle(value, lane)`.
/// `load(i)` gives element i as an accumulator, and `store(i, running)` takes its running value. A
/// lane loads an element before it stores that one, so the row may be scanned in place.
///
/// With 32 lanes, the running value of element 69 is
///
///   initial + ((x[0..31] + x[32..63]) + (x[64..67] + (x[68] + x[69])))
///                   earlier chunks              its own chunk
///
/// As in ScanKernel, every carry is, bit for bit, a bracket of the result before it. So a zero
/// changes nothing, and a positive element never lowers a sum.
template <Fold F, class Lanes, class Load>
class RowScan {
  using Accumulator = F::Accumulator;
  using Carry = Partial<Accumulator>;

  /// Chunks are combined in nested blocks of 256, so that rounding errors grow with the logarithm
  /// of their number, up to 2^24.
  static constexpr int block_bits = 8;
  static constexpr int top_level = RoundingFold<F> ? 2 : 0;

 public:
  KOKKOS_FORCEINLINE_FUNCTION RowScan(const F& fold, const Lanes& lanes, const Load& load)
      : fold_(fold), lanes_(lanes), load_(load) {}

  template <class Store>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Carry& initial, std::int64_t length,
                                       const Store& store) const {
    // One chain of carries is enough for most rows, and is far cheaper.
    if (top_level == 0 || length <= span_of(1)) {
      scan_chunks(initial, 0, length, store);
    } else if constexpr (top_level > 0) {
      scan_blocks<top_level>(initial, 0, length, store);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t span_of(int level) const {
    return std::int64_t{lanes_.count()} << block_bits * level;
  }

  KOKKOS_FORCEINLINE_FUNCTION Accumulator after(const Carry& carry,
                                                const Accumulator& later) const {
    return carry.is_set ? fold_(carry.value(), later) : later;
  }

  /// These two return the carry that follows the elements.
  template <int Level, class Store>
  KOKKOS_FORCEINLINE_FUNCTION Carry scan_blocks(Carry carry, std::int64_t begin, std::int64_t end,
                                                const Store& store) const {
    const auto store_carried = [&](std::int64_t i, const Accumulator& running) {
      store(i, after(carry, running));
    };
    KUFUNC_DO_NOT_UNROLL
    for (std::int64_t first = begin; first < end; first += span_of(Level)) {
      const std::int64_t stop = Kokkos::min(first + span_of(Level), end);
      if constexpr (Level == 1) {
        carry.merge(fold_, scan_chunks({}, first, stop, store_carried));
      } else {
        carry.merge(fold_, scan_blocks<Level - 1>({}, first, stop, store_carried));
      }
    }
    return carry;
  }

  template <class Store>
  KOKKOS_FORCEINLINE_FUNCTION Carry scan_chunks(Carry carry, std::int64_t begin, std::int64_t end,
                                                const Store& store) const {
    for (std::int64_t first = begin; first < end; first += lanes_.count()) {
      const int live = static_cast<int>(Kokkos::min<std::int64_t>(end - first, lanes_.count()));
      const bool is_live = lanes_.rank() < live;
      Slot<Accumulator> own;
      if (is_live) own = load_(first + lanes_.rank());
      // Sklansky's scan: the upper half of each group takes the total of its lower half.
      for (int half = 1; half < live; half *= 2) {
        const int last_below = (lanes_.rank() & -half) - 1;
        const bool is_upper = is_live && (lanes_.rank() & half) != 0;
        const Slot<Accumulator> below = lanes_.shuffle(own, is_upper ? last_below : 0);
        if (is_upper) own = fold_(below.value, own.value);
      }
      if (is_live) {
        own = after(carry, own.value);
        store(first + lanes_.rank(), own.value);
      }
      carry = {lanes_.shuffle(own, live - 1), true};
    }
    return carry;
  }

  const F& fold_;
  const Lanes& lanes_;
  const Load& load_;
};

}  // namespace kufunc::detail
