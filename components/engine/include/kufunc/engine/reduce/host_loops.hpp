#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/engine/reduce/host_add.hpp>
#include <kufunc/engine/reduce/reduction.hpp>
#include <kufunc/engine/scan/host_scan.hpp>

#include <cstdlib>

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"  // not every loop can be vectorised
#endif

// On a host a fold compiles to a few plain loops over blocks, which one compiled driver calls.
namespace kufunc::detail {

/// These work on columns of accumulators, one for each row.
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
  bool is_exact;  ///< accumulators are integers, which no order of combining them can round

  /// Adds a block to the accumulators, or starts them from it. `mask` lies like the block, or is
  /// null.
  void (*add)(const void* fold, const ElementBlock& block, const ElementBlock* mask,
              std::byte* accs, bool starts) = nullptr;
  /// Starts the accumulators from a fused reduction's leaves, with no buffer between. It may be
  /// null.
  void (*add_computed)(const void* fold, const void* body, const ElementBlock* leaves,
                       std::byte* accs) = nullptr;
  void (*combine)(const void* fold, const std::byte* earlier, const std::byte* later,
                  std::byte* accs, std::int64_t count) = nullptr;
  void (*finish)(const void* fold, const std::byte* accs, std::byte* results,
                 std::int64_t count) = nullptr;
  /// As `add`, and gives each running value, after the carries, to `results`.
  void (*scan)(const void* fold, const ElementBlock& block, const ElementBlock& results,
               CarryColumns carries, std::byte* accs, bool starts) = nullptr;

  /// Puts the carries before results that are accumulators. It is null unless those may round.
  void (*add_carries)(const void* fold, const ElementBlock& results,
                      CarryColumns carries) = nullptr;
};

void fold_on_host(const Reduction& reduction, const HostLoops& loops, const void* fold);

template <Fold F>
struct FoldLoops {
  using Element = F::Element;
  using Accumulator = F::Accumulator;
  using Result = F::Result;

  static const F& typed(const void* fold) { return *static_cast<const F*>(fold); }

  /// For a reorderable fold without a mask.
  static void add(const void* fold, const ElementBlock& block, const ElementBlock* /*mask*/,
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
      BlockFolder<F, StoredElement<Element>>::add(typed(fold), {}, &block, accs);
    }
  }

  template <Body B>
  static void add_computed(const void* fold, const void* body, const ElementBlock* leaves,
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

/// The same on Partials, for a fold that is masked or keeps its order.
template <Fold F>
struct PartialLoops {
  using Accumulator = Partial<typename F::Accumulator>;

  static void add(const void* erased, const ElementBlock& block, const ElementBlock* mask,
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
concept AddsDirectly = !MaskedBody<B> && !HasOwnLoop<B> && B::Inputs::size > 0 &&
                       B::Inputs::size <= max_inputs_added_directly;

template <class F>
concept Adds64BitIntegers =
    F::is_addition && F::is_reorderable && Integer<typename F::Accumulator> &&
    sizeof(typename F::Accumulator) == 8;

/// `Scans` says whether the reduction is a scan.
template <bool Scans, class Stored, Fold F>
HostLoops host_loops(bool may_skip_elements) {
  using Loops = FoldLoops<F>;
  HostLoops loops{dtype_of<typename F::Element>,
                  dtype_of<typename F::Result>,
                  sizeof(typename F::Element),
                  sizeof(typename F::Accumulator),
                  sizeof(Partial<typename F::Accumulator>),
                  sizeof(typename F::Result),
                  F::is_reorderable,
                  NeedsIndices<F>,
                  Adds64BitIntegers<F>,
                  std::integral<typename F::Accumulator>};
  if constexpr (Scans) loops.scan = &ScanLoops<F>::scan;
  if constexpr (Scans && RoundingFold<F> && HomogeneousFold<F>)
    loops.add_carries = &ScanLoops<F>::add_carries;
  if constexpr (F::is_reorderable) {
    loops.add = &Loops::add;
    loops.combine = &Loops::combine;
    loops.finish = &Loops::finish;
    if constexpr (is_computed<Stored> && !Scans && !AccumulatesInPlace<F>) {
      if constexpr (AddsDirectly<typename Stored::Computation>)
        loops.add_computed = &Loops::template add_computed<typename Stored::Computation>;
    }
  }
  if constexpr (!Scans) {
    if (F::is_reorderable && !may_skip_elements) return loops;
    loops.accumulator_size = loops.partial_size;
    loops.add = &PartialLoops<F>::add;
    loops.finish = &PartialLoops<F>::finish;
    if constexpr (F::is_reorderable) loops.combine = &PartialLoops<F>::combine;
  }
  return loops;
}

}  // namespace kufunc::detail

#ifdef __clang__
#pragma clang diagnostic pop
#endif
