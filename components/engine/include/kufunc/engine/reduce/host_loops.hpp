#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/reduce/block_folder.hpp>
#include <kufunc/engine/reduce/reduction.hpp>
#include <kufunc/engine/scan/host_scan.hpp>

KUFUNC_BEGIN_VECTOR_LOOPS

// On a host a fold compiles to a few plain loops over blocks, which one compiled driver calls.
namespace kufunc::detail {

/// A fold without its types. The loops take a column of accumulators, one for each row of a block.
/// Where elements may be skipped, or the fold is ordered, those accumulators are Partials.
struct HostLoops {
  DType element_dtype;
  DType result_dtype;
  std::int64_t element_size;
  std::int64_t accumulator_size;
  std::int64_t partial_size;
  std::int64_t result_size;
  bool is_reorderable;
  bool needs_indices;
  bool adds_64_bit_integers;
  bool is_exact;  ///< the accumulators are integers, so no order of combining them can round

  /// Folds a block into the accumulators, or with `starts` sets them from it. `mask` has the
  /// block's shape, or is null.
  void (*fold_block)(const void* fold, const ElementBlock& block, const ElementBlock* mask,
                     std::byte* accs, bool starts) = nullptr;
  /// Sets the accumulators from a fused reduction's leaves, with no buffer between. It may be null.
  void (*fold_computed)(const void* fold, const void* body, const ElementBlock* leaves,
                        std::byte* accs) = nullptr;
  void (*combine)(const void* fold, const std::byte* earlier, const std::byte* later,
                  std::byte* accs, std::int64_t count) = nullptr;
  void (*finish)(const void* fold, const std::byte* accs, std::byte* results,
                 std::int64_t count) = nullptr;
  /// Folds a block likewise, and writes each running value, with the carries before it, to
  /// `results`.
  void (*scan)(const void* fold, const ElementBlock& block, const ElementBlock& results,
               CarryColumns carries, std::byte* accs, bool starts) = nullptr;
  /// Puts the carries before results that were scanned without them. It may be null.
  void (*apply_carries)(const void* fold, const ElementBlock& results,
                        CarryColumns carries) = nullptr;
};

void fold_on_host(const Reduction& reduction, const HostLoops& loops, const void* fold);

/// The loops for a reorderable fold without a mask.
template <Fold F>
struct FoldLoops {
  using Element = F::Element;
  using Accumulator = F::Accumulator;
  using Result = F::Result;

  static const F& typed(const void* fold) { return *static_cast<const F*>(fold); }

  static void fold_block(const void* fold, const ElementBlock& block, const ElementBlock* /*mask*/,
                         std::byte* bytes, bool /*starts*/) {
    auto* const accs = reinterpret_cast<Accumulator*>(bytes);
    if constexpr (requires { F::fold_block(block, accs); }) {
      F::fold_block(block, accs);
    } else if constexpr (AccumulatesInPlace<F>) {
      std::fill_n(accs, block.rows, Accumulator{});
      for (std::int64_t row = 0; row < block.rows; ++row) {
        for (std::int64_t element = 0; element < block.elements; ++element)
          typed(fold).accumulate(accs[row], block.at<Element>(row, element),
                                 block.index_of(element));
      }
    } else {
      BlockFolder<F, CopyElement<Element>>::add(typed(fold), {}, &block, accs);
    }
  }

  template <Body B>
  static void fold_computed(const void* fold, const void* body, const ElementBlock* leaves,
                            std::byte* accs) {
    BlockFolder<F, B>::add(typed(fold), *static_cast<const ElementBody<B>*>(body), leaves,
                           reinterpret_cast<Accumulator*>(accs));
  }

  static void combine(const void* erased, const std::byte* earlier, const std::byte* later,
                      std::byte* accs, std::int64_t count) {
    const F fold = typed(erased);
    KUFUNC_INDEPENDENT_ITERATIONS
    for (std::int64_t i = 0; i < count; ++i) {
      reinterpret_cast<Accumulator*>(accs)[i] =
          fold(reinterpret_cast<const Accumulator*>(earlier)[i],
               reinterpret_cast<const Accumulator*>(later)[i]);
    }
  }

  static void finish(const void* erased, const std::byte* accs, std::byte* bytes,
                     std::int64_t count) {
    const F fold = typed(erased);
    auto* const results = reinterpret_cast<Result*>(bytes);
    stream_through<sizeof(Result)>(
        count, [&](std::int64_t first, std::int64_t batch) { read_ahead(results + first, batch); },
        [&](std::int64_t i) {
          results[i] = fold.finish(reinterpret_cast<const Accumulator*>(accs)[i]);
        });
  }
};

/// The loops on Partials, for a fold that is masked or keeps its order.
template <Fold F>
struct PartialLoops {
  using Accumulator = Partial<typename F::Accumulator>;

  static void fold_block(const void* erased, const ElementBlock& block, const ElementBlock* mask,
                         std::byte* bytes, bool starts) {
    const F fold = FoldLoops<F>::typed(erased);
    auto* const accs = reinterpret_cast<Accumulator*>(bytes);
    for (std::int64_t row = 0; row < block.rows; ++row) {
      Accumulator acc = starts ? Accumulator{} : accs[row];
      for (std::int64_t element = 0; element < block.elements; ++element) {
        if (mask != nullptr && !mask->at<bool>(row, element)) continue;
        acc.accumulate(fold, block.at<typename F::Element>(row, element), block.index_of(element));
      }
      accs[row] = acc;
    }
  }

  static void combine(const void* fold, const std::byte* earlier, const std::byte* later,
                      std::byte* accs, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      Accumulator acc = reinterpret_cast<const Accumulator*>(earlier)[i];
      acc.merge(FoldLoops<F>::typed(fold), reinterpret_cast<const Accumulator*>(later)[i]);
      reinterpret_cast<Accumulator*>(accs)[i] = acc;
    }
  }

  static void finish(const void* fold, const std::byte* accs, std::byte* results,
                     std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      reinterpret_cast<F::Result*>(results)[i] =
          FoldLoops<F>::typed(fold).finish(reinterpret_cast<const Accumulator*>(accs)[i].value());
    }
  }
};

/// A Body that has a loop of its own is faster through a buffer.
template <class B>
concept FoldsUnbuffered = !MaskedBody<B> && !HasOwnLoop<B> && B::Inputs::size > 0 &&
                          B::Inputs::size <= HostTuning::Reduce::max_unbuffered_inputs;

template <class F>
concept Adds64BitIntegers =
    F::is_addition && F::is_reorderable && Integer<typename F::Accumulator> &&
    sizeof(typename F::Accumulator) == 8;

template <bool Scans, class Stored, Fold F>
HostLoops host_loops(bool may_skip_elements) {
  using Loops = FoldLoops<F>;
  HostLoops loops{native_dtype<typename F::Element>,
                  native_dtype<typename F::Result>,
                  sizeof(typename F::Element),
                  sizeof(typename F::Accumulator),
                  sizeof(Partial<typename F::Accumulator>),
                  sizeof(typename F::Result),
                  F::is_reorderable,
                  NeedsIndices<F>,
                  Adds64BitIntegers<F>,
                  std::integral<typename F::Accumulator>};
  if constexpr (Scans) loops.scan = &ScanLoops<F>::scan;
  if constexpr (Scans && RoundingFold<F> && HomogeneousFold<F> && !Compact<F>)
    loops.apply_carries = &ScanLoops<F>::apply_carries;
  if constexpr (F::is_reorderable) {
    loops.fold_block = &Loops::fold_block;
    loops.combine = &Loops::combine;
    loops.finish = &Loops::finish;
    if constexpr (is_computed<Stored> && !Scans && !AccumulatesInPlace<F>) {
      if constexpr (FoldsUnbuffered<typename Stored::Computation>)
        loops.fold_computed = &Loops::template fold_computed<typename Stored::Computation>;
    }
  }
  if constexpr (!Scans) {
    if (F::is_reorderable && !may_skip_elements) return loops;
    loops.accumulator_size = loops.partial_size;
    loops.fold_block = &PartialLoops<F>::fold_block;
    loops.finish = &PartialLoops<F>::finish;
    if constexpr (F::is_reorderable) loops.combine = &PartialLoops<F>::combine;
  }
  return loops;
}

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
