#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/reduce/block_folder.hpp>
#include <kufunc/engine/reduce/host_lanes.hpp>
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
  bool is_exact;      ///< the accumulators are integers, so no order of combining them can round
  bool starts_empty;  ///< `finish` needs no initial value
  bool has_lanes = false;  ///< `fold_block` uses a LaneFolder, which takes any strides
  /// Where the accumulator of a fold that `PicksElement` has its index, and otherwise 0.
  std::int16_t index_offset = 0;

  /// Folds a block into the accumulators, or with `starts` sets them from it. `mask` has the
  /// block's shape, or is null.
  void (*fold_block)(const void* fold, const ElementBlock& block, const ElementBlock* mask,
                     std::byte* accs, bool starts) = nullptr;
  /// Sets the accumulators from a fused reduction's leaves, with no buffer between. It may be null.
  void (*fold_computed)(const void* fold, const void* body, const ElementBlock* leaves,
                        std::byte* accs) = nullptr;
  /// Sets an accumulator for each of `count` short segments of one row, which follow each other
  /// from `starts[0]` to `starts[count]`. The block begins with the first. It may be null.
  void (*fold_segments)(const void* fold, const ElementBlock& block, const std::int64_t* starts,
                        std::int64_t count, std::byte* accs) = nullptr;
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

/// `loops_for` is a `host_loops`.
void fold_on_host(const Reduction& reduction, HostLoops (*loops_for)(bool), const void* fold);

/// A sum keeps up with memory in any vectors, but a maximum takes several instructions.
template <class F>
concept RepaysWideVectors = SuitsSelectedLanes<F> && !F::is_addition &&
                            (!Compact<F> || std::floating_point<typename F::Accumulator>);

/// The loops for a reorderable fold without a mask.
template <Fold F>
struct FoldLoops {
  using Element = F::Element;
  using Accumulator = F::Accumulator;
  using Result = F::Result;

  static const F& typed(const void* fold) { return *static_cast<const F*>(fold); }

  template <Body B>
  static void add_block(const F& fold, const B& body, const ElementBlock* blocks,
                        Accumulator* accs) {
    if constexpr (RepaysWideVectors<F>) {
      run_in_wide_vectors([&] { BlockFolder<F, B>::add(fold, body, blocks, accs); });
    } else {
      BlockFolder<F, B>::add(fold, body, blocks, accs);
    }
  }

  static void fold_block(const void* fold, const ElementBlock& block, const ElementBlock* /*mask*/,
                         std::byte* bytes, bool /*starts*/) {
    auto* const accs = reinterpret_cast<Accumulator*>(bytes);
    if constexpr (requires { F::fold_block(block, accs); }) {
      F::fold_block(block, accs);
    } else if constexpr (HasLanes<F, false>) {
      if (block.index != initial_index) {
        return LaneFolder<F, false>::fold_rows(
            typed(fold), block, nullptr,
            [&](std::int64_t row, const Partial<Accumulator>& acc) { accs[row] = acc.value(); });
      }
      for (std::int64_t row = 0; row < block.rows; ++row)
        accs[row] = typed(fold).map(block.at<Element>(row, 0), initial_index);
    } else if constexpr (AccumulatesInPlace<F>) {
      std::fill_n(accs, block.rows, Accumulator{});
      for (std::int64_t row = 0; row < block.rows; ++row) {
        for (std::int64_t element = 0; element < block.elements; ++element)
          typed(fold).accumulate(accs[row], block.at<Element>(row, element),
                                 block.index_of(element));
      }
    } else {
      add_block<CopyElement<Element>>(typed(fold), {}, &block, accs);
    }
  }

  template <Body B>
  static void fold_computed(const void* fold, const void* body, const ElementBlock* leaves,
                            std::byte* accs) {
    add_block<B>(typed(fold), *static_cast<const ElementBody<B>*>(body), leaves,
                 reinterpret_cast<Accumulator*>(accs));
  }

  static void fold_segments(const void* erased, const ElementBlock& given,
                            const std::int64_t* starts, std::int64_t count, std::byte* accs) {
    const F fold = typed(erased);
    const ElementBlock block = given;
    for (std::int64_t i = 0, first = starts[0]; i < count; ++i) {
      std::int64_t element = starts[i] - first;
      Accumulator acc = block.at<Element>(0, element);
      while (++element < starts[i + 1] - first) acc = fold(acc, block.at<Element>(0, element));
      reinterpret_cast<Accumulator*>(accs)[i] = acc;
    }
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
    if constexpr (HasLanes<F, true>) {
      if (mask != nullptr) {
        return LaneFolder<F, true>::fold_rows(
            fold, block, mask, [&](std::int64_t row, const Accumulator& acc) { accs[row] = acc; });
      }
    }
    for (std::int64_t row = 0; row < block.rows; ++row)
      accs[row] = fold_in_turn(fold, block, mask, row, starts ? Accumulator{} : accs[row]);
  }

  static void combine(const void* fold, const std::byte* earlier, const std::byte* later,
                      std::byte* accs, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      merge(FoldLoops<F>::typed(fold), reinterpret_cast<const Accumulator*>(earlier)[i],
            reinterpret_cast<const Accumulator*>(later)[i],
            reinterpret_cast<Accumulator*>(accs)[i]);
    }
  }

  /// Under a mask, short rows are empty at random, so plain numbers are merged without a branch.
  /// Whole copies are avoided, since reading one just after its parts were written would stall.
  static void merge(const F& fold, const Accumulator& a, const Accumulator& b, Accumulator& acc) {
    if constexpr (SuitsSelectedLanes<F>) {
      const auto both = chosen(a.is_set, fold(a.value(), b.value()), b.value());
      acc = {chosen(b.is_set, both, a.value()), (int{a.is_set} | int{b.is_set}) != 0};
    } else if (a.is_set && b.is_set) {
      acc.slot = fold(a.value(), b.value());
      acc.is_set = true;
    } else {
      acc = a.is_set ? a : b;
    }
  }

  static void finish(const void* erased, const std::byte* accs, std::byte* bytes,
                     std::int64_t count) {
    const F& fold = FoldLoops<F>::typed(erased);
    auto* const results = reinterpret_cast<F::Result*>(bytes);
    const auto* const partials = reinterpret_cast<const Accumulator*>(accs);
    if constexpr (StartsEmpty<F>) {
      const typename F::Accumulator empty = fold.map({}, initial_index);
      for (std::int64_t i = 0; i < count; ++i)
        results[i] = fold.finish(*chosen(partials[i].is_set, &partials[i].value(), &empty));
    } else {
      for (std::int64_t i = 0; i < count; ++i) results[i] = fold.finish(partials[i].value());
    }
  }
};

/// A Body that has a loop of its own is faster through a buffer.
template <class B>
concept FoldsUnbuffered = !MaskedBody<B> && !HasOwnLoop<B> && B::Inputs::size > 0 &&
                          B::Inputs::size <= HostTuning::Reduce::max_unbuffered_inputs;

/// Only such a fold has `reduceat`, and its elements are accumulators as they are.
template <class F>
concept IsBinaryUfunc = F::is_binary_ufunc;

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
                  std::integral<typename F::Accumulator>,
                  StartsEmpty<F>};
  if constexpr (PicksElement<F>) loops.index_offset = offsetof(typename F::Accumulator, index);
  if constexpr (Scans) loops.scan = &ScanLoops<F>::scan;
  if constexpr (Scans && RoundingFold<F> && HomogeneousFold<F> && !Compact<F>)
    loops.apply_carries = &ScanLoops<F>::apply_carries;
  if constexpr (F::is_reorderable) {
    loops.fold_block = &Loops::fold_block;
    loops.combine = &Loops::combine;
    loops.finish = &Loops::finish;
    loops.has_lanes = !Scans && (may_skip_elements ? HasLanes<F, true> : HasLanes<F, false>);
    if constexpr (!Scans && IsBinaryUfunc<F>) loops.fold_segments = &Loops::fold_segments;
    if constexpr (is_computed<Stored> && !Scans && !AccumulatesInPlace<F> && !BringsLanes<F>) {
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
