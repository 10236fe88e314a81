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

/// These work on rows of sums, one for each line.
struct HostLoops {
  DType term_dtype;
  DType result_dtype;
  std::int64_t term_size;
  std::int64_t sum_size;
  std::int64_t partial_size;
  std::int64_t result_size;
  bool is_reorderable;
  bool needs_places;
  bool adds_64_bit_integers;
  bool is_exact;  ///< sums are integers, which no order of combining them can round

  /// Adds a block to the sums, or starts them from it. `mask` lies like the block, or is null.
  void (*add)(const void* fold, const TermBlock& block, const TermBlock* mask, std::byte* sums,
              bool starts) = nullptr;
  /// Starts the sums from a fused reduction's leaves, with no buffer between. It may be null.
  void (*add_computed)(const void* fold, const void* body, const TermBlock* leaves,
                       std::byte* sums) = nullptr;
  void (*combine)(const void* fold, const std::byte* earlier, const std::byte* later,
                  std::byte* sums, std::int64_t count) = nullptr;
  void (*finish)(const void* fold, const std::byte* sums, std::byte* results,
                 std::int64_t count) = nullptr;
  /// As `add`, and gives each running sum, after the carries, to `results`.
  void (*scan)(const void* fold, const TermBlock& block, const TermBlock& results,
               CarryRows carries, std::byte* sums, bool starts) = nullptr;

  /// Puts the carries before results that are sums. It is null unless those may round.
  void (*add_carries)(const void* fold, const TermBlock& results, CarryRows carries) = nullptr;
};

void fold_on_host(const Reduction& reduction, const HostLoops& loops, const void* fold);

template <Fold F>
struct FoldLoops {
  using Term = F::Term;
  using Sum = F::Sum;
  using Result = F::Result;

  static const F& typed(const void* fold) { return *static_cast<const F*>(fold); }

  /// For a reorderable fold without a mask.
  static void add(const void* fold, const TermBlock& block, const TermBlock* /*mask*/,
                  std::byte* bytes, bool /*starts*/) {
    auto* const sums = reinterpret_cast<Sum*>(bytes);
    if constexpr (requires { F::add_block(block, sums); }) {
      F::add_block(block, sums);
    } else if constexpr (Absorbs<F>) {
      std::fill_n(sums, block.lines, Sum{});
      for (std::int64_t line = 0; line < block.lines; ++line) {
        for (std::int64_t term = 0; term < block.terms; ++term)
          typed(fold).absorb(sums[line], block.at<Term>(line, term), block.place_of(term));
      }
    } else {
      BlockAdder<F, StoredTerm<Term>>::add(typed(fold), {}, &block, sums);
    }
  }

  template <Body B>
  static void add_computed(const void* fold, const void* body, const TermBlock* leaves,
                           std::byte* sums) {
    BlockAdder<F, B>::add(typed(fold), *static_cast<const TermBody<B>*>(body), leaves,
                          reinterpret_cast<Sum*>(sums));
  }

  static void combine(const void* erased, const std::byte* earlier, const std::byte* later,
                      std::byte* sums, std::int64_t count) {
    const F fold = typed(erased);
    KUFUNC_INDEPENDENT_ITERATIONS
    for (std::int64_t i = 0; i < count; ++i) {
      reinterpret_cast<Sum*>(sums)[i] =
          fold(reinterpret_cast<const Sum*>(earlier)[i], reinterpret_cast<const Sum*>(later)[i]);
    }
  }

  static void finish(const void* erased, const std::byte* sums, std::byte* bytes,
                     std::int64_t count) {
    const F fold = typed(erased);
    auto* const results = reinterpret_cast<Result*>(bytes);
    stream_through<sizeof(Result)>(
        count, [&](std::int64_t first, std::int64_t batch) { read_ahead(results + first, batch); },
        [&](std::int64_t i) { results[i] = fold.finish(reinterpret_cast<const Sum*>(sums)[i]); });
  }
};

/// The same on Partials, for a fold that is masked or keeps its order.
template <Fold F>
struct PartialLoops {
  using Sum = Partial<typename F::Sum>;

  static void add(const void* erased, const TermBlock& block, const TermBlock* mask,
                  std::byte* bytes, bool starts) {
    const F fold = FoldLoops<F>::typed(erased);
    auto* const sums = reinterpret_cast<Sum*>(bytes);
    for (std::int64_t line = 0; line < block.lines; ++line) {
      Sum sum = starts ? Sum{} : sums[line];
      for (std::int64_t term = 0; term < block.terms; ++term) {
        if (mask != nullptr && !mask->at<bool>(line, term)) continue;
        sum.add_term(fold, block.at<typename F::Term>(line, term), block.place_of(term));
      }
      sums[line] = sum;
    }
  }

  static void combine(const void* fold, const std::byte* earlier, const std::byte* later,
                      std::byte* sums, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      Sum sum = reinterpret_cast<const Sum*>(earlier)[i];
      sum.merge(FoldLoops<F>::typed(fold), reinterpret_cast<const Sum*>(later)[i]);
      reinterpret_cast<Sum*>(sums)[i] = sum;
    }
  }

  static void finish(const void* fold, const std::byte* sums, std::byte* results,
                     std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      reinterpret_cast<F::Result*>(results)[i] =
          FoldLoops<F>::typed(fold).finish(reinterpret_cast<const Sum*>(sums)[i].value());
    }
  }
};

/// A Body that has a loop of its own is faster through a buffer.
template <class B>
concept AddsDirectly = !MaskedBody<B> && !HasOwnLoop<B> && B::Inputs::size > 0 &&
                       B::Inputs::size <= max_inputs_added_directly;

template <class F>
concept Adds64BitIntegers =
    F::is_addition && F::is_reorderable && Integer<typename F::Sum> && sizeof(typename F::Sum) == 8;

/// `Scans` says whether the reduction is a scan.
template <bool Scans, class Stored, Fold F>
HostLoops host_loops(bool may_skip_terms) {
  using Loops = FoldLoops<F>;
  HostLoops loops{dtype_of<typename F::Term>,
                  dtype_of<typename F::Result>,
                  sizeof(typename F::Term),
                  sizeof(typename F::Sum),
                  sizeof(Partial<typename F::Sum>),
                  sizeof(typename F::Result),
                  F::is_reorderable,
                  NeedsPlaces<F>,
                  Adds64BitIntegers<F>,
                  std::integral<typename F::Sum>};
  if constexpr (Scans) loops.scan = &ScanLoops<F>::scan;
  if constexpr (Scans && RoundsSums<F> && GivesItsSums<F>)
    loops.add_carries = &ScanLoops<F>::add_carries;
  if constexpr (F::is_reorderable) {
    loops.add = &Loops::add;
    loops.combine = &Loops::combine;
    loops.finish = &Loops::finish;
    if constexpr (is_computed<Stored> && !Scans && !Absorbs<F>) {
      if constexpr (AddsDirectly<typename Stored::Computation>)
        loops.add_computed = &Loops::template add_computed<typename Stored::Computation>;
    }
  }
  if constexpr (!Scans) {
    if (F::is_reorderable && !may_skip_terms) return loops;
    loops.sum_size = loops.partial_size;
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
