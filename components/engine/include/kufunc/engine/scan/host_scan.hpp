#pragma once

#include <kufunc/engine/reduce/host_add.hpp>

#include <span>

// The host's loops over one block of a scan.
namespace kufunc::detail {

/// The rows of sums that precede a block of a scan, the innermost first. See `ScanCarries`.
using CarryRows = std::span<const std::byte* const>;

template <Fold F>
struct ScanLoops {
  using Term = F::Term;
  using Sum = F::Sum;
  using Result = F::Result;

  static void scan(const void* erased, const TermBlock& block, const TermBlock& results,
                   CarryRows carries, std::byte* bytes, bool starts) {
    const F fold = *static_cast<const F*>(erased);
    auto* const sums = reinterpret_cast<Sum*>(bytes);
    if constexpr (GivesItsSums<F>) {
      // Rows of a few lines would not repay a call each.
      if (block.lines >= 8 && block.line_step == sizeof(Sum) && results.line_step == sizeof(Sum))
        return scan_rows(fold, block, results, carries, sums, starts);
      // The innermost carry hides behind the chain of additions, and the others can be vectorised.
      const Sum* const inner = carries.empty() ? nullptr : row(carries[0]);
      scan_each(fold, block, results, sums, starts, [&](std::int64_t line, const Sum& sum) {
        return inner == nullptr ? sum : fold(inner[line], sum);
      });
      if constexpr (RoundsSums<F>) {
        if (carries.size() > 1) add_carries(erased, results, carries.subspan(1));
      }
    } else {
      scan_each(fold, block, results, sums, starts, [&](std::int64_t line, Sum sum) {
        for (const std::byte* const carry : carries) sum = fold(row(carry)[line], sum);
        return fold.finish(sum);
      });
    }
  }

  static void add_carries(const void* erased, const TermBlock& block, CarryRows carries) {
    const F fold = *static_cast<const F*>(erased);
    const TermBlock results = block;  // A copy stays in registers across the stores.
    for (const std::byte* const carry : carries) {
      if (is_by_rows(results)) {
        for (std::int64_t term = 0; term < results.terms; ++term) {
          for (std::int64_t line = 0; line < results.lines; ++line)
            results.at<Sum>(line, term) = fold(row(carry)[line], results.at<Sum>(line, term));
        }
        continue;
      }
      for (std::int64_t line = 0; line < results.lines; ++line) {
        const Sum before = row(carry)[line];
        Sum* const run = &results.at<Sum>(line, 0);
        const std::int64_t step = results.term_step / std::int64_t{sizeof(Sum)};
        for (std::int64_t term = 0; term < results.terms; ++term)
          run[term * step] = fold(before, run[term * step]);
      }
    }
  }

 private:
  static const Sum* row(const std::byte* bytes) { return reinterpret_cast<const Sum*>(bytes); }

  static bool is_by_rows(const TermBlock& block) {
    return block.lines > 1 && std::abs(block.line_step) < std::abs(block.term_step);
  }

  /// `result_of(line, sum)` gives the result for a running sum of the block.
  static void scan_each(const F& fold, TermBlock block, TermBlock results, Sum* sums, bool starts,
                        const auto& result_of) {
    const auto lifted = [&](std::int64_t line, std::int64_t term) {
      return fold.lift(block.at<Term>(line, term), 0);
    };
    const auto step = [&](std::int64_t line, std::int64_t term, Sum& sum) {
      sum = starts && term == 0 ? lifted(line, term) : fold(sum, lifted(line, term));
      results.at<Result>(line, term) = result_of(line, sum);
    };
    if (is_by_rows(block)) {
      for (std::int64_t term = 0; term < block.terms; ++term) {
        for (std::int64_t line = 0; line < block.lines; ++line) step(line, term, sums[line]);
      }
      return;
    }
    for (std::int64_t line = 0; line < block.lines; ++line) {
      Sum sum = starts ? lifted(line, 0) : sums[line];
      for (std::int64_t term = 0; term < block.terms; ++term) step(line, term, sum);
      sums[line] = sum;
    }
  }

  /// Inlined, its caller would be too large for g++ to move the tests out of the loop and vectorise
  /// it.
  [[gnu::noinline]] static void scan_row(F fold, const Sum* terms, const Sum* inner, Sum* sums,
                                         Sum* running, std::int64_t lines, bool is_first) {
    KUFUNC_INDEPENDENT_ITERATIONS
    for (std::int64_t line = 0; line < lines; ++line) {
      sums[line] = is_first ? terms[line] : fold(sums[line], terms[line]);
      running[line] = inner == nullptr ? sums[line] : fold(inner[line], sums[line]);
    }
  }

  static void scan_rows(const F& fold, TermBlock block, TermBlock results, CarryRows carries,
                        Sum* sums, bool starts) {
    const Sum* const inner = carries.empty() ? nullptr : row(carries[0]);
    for (std::int64_t term = 0; term < block.terms; ++term) {
      const Sum* const terms = &block.at<Sum>(0, term);
      Sum* const running = &results.at<Sum>(0, term);
      scan_row(fold, terms, inner, sums, running, block.lines, starts && term == 0);
      for (std::size_t level = 1; RoundsSums<F> && level < carries.size(); ++level) {
        const Sum* const outer = row(carries[level]);
        KUFUNC_INDEPENDENT_ITERATIONS
        for (std::int64_t line = 0; line < block.lines; ++line)
          running[line] = fold(outer[line], running[line]);
      }
    }
  }
};

}  // namespace kufunc::detail
