#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/reduce/element_block.hpp>
#include <kufunc/engine/reduce/fold.hpp>

#include <algorithm>
#include <concepts>
#include <cstdlib>
#include <span>
#include <type_traits>

KUFUNC_BEGIN_VECTOR_LOOPS

// The host's loops over one block of a scan.
namespace kufunc::detail {

/// The columns of accumulators that precede a block of a scan, the innermost first. See
/// `ScanCarries`.
using CarryColumns = std::span<const std::byte* const>;

template <Fold F>
struct ScanLoops {
  using Element = F::Element;
  using Accumulator = F::Accumulator;
  using Result = F::Result;
  /// Such a scan waits for its additions, and is common enough to be tuned even if it is compact.
  static constexpr bool is_float_sum =
      requires { requires F::is_addition; } && std::floating_point<Accumulator>;

  static void scan(const void* erased, const ElementBlock& block, const ElementBlock& results,
                   CarryColumns carries, std::byte* bytes, bool starts) {
    const F fold = *static_cast<const F*>(erased);
    auto* const accs = reinterpret_cast<Accumulator*>(bytes);
    if constexpr (HomogeneousFold<F> && (!Compact<F> || is_float_sum)) {
      if (block.rows >= HostTuning::Scan::min_vectorised_rows &&
          block.row_step == sizeof(Accumulator) && results.row_step == sizeof(Accumulator))
        return scan_columns(fold, block, results, carries, accs, starts);
      // The innermost carry hides behind the chain of additions, and the others can be vectorised.
      if (carries.empty()) {
        return scan_each(fold, block, results, accs, starts,
                         [](std::int64_t /*row*/, const Accumulator& acc) { return acc; });
      }
      scan_each(fold, block, results, accs, starts,
                [&, inner = column(carries[0])](std::int64_t row, const Accumulator& acc) {
                  return fold(inner[row], acc);
                });
      if constexpr (RoundingFold<F>) {
        if (carries.size() > 1) apply_carries(erased, results, carries.subspan(1));
      }
    } else {
      scan_each(fold, block, results, accs, starts, [&](std::int64_t row, Accumulator acc) {
        for (const std::byte* const carry : carries) acc = fold(column(carry)[row], acc);
        return fold.finish(acc);
      });
    }
  }

  static void apply_carries(const void* erased, const ElementBlock& block, CarryColumns carries) {
    const F fold = *static_cast<const F*>(erased);
    const ElementBlock results = block;  // A copy stays in registers across the stores.
    for (const std::byte* const carry : carries) {
      if (is_by_columns(results)) {
        for (std::int64_t element = 0; element < results.elements; ++element) {
          for (std::int64_t row = 0; row < results.rows; ++row)
            results.at<Accumulator>(row, element) =
                fold(column(carry)[row], results.at<Accumulator>(row, element));
        }
        continue;
      }
      for (std::int64_t row = 0; row < results.rows; ++row) {
        const Accumulator before = column(carry)[row];
        Accumulator* const first = &results.at<Accumulator>(row, 0);
        const std::int64_t step = results.element_step / std::int64_t{sizeof(Accumulator)};
        const auto apply = [&](auto stride) {
          KUFUNC_INDEPENDENT_ITERATIONS
          for (std::int64_t element = 0; element < results.elements; ++element)
            first[element * stride] = fold(before, first[element * stride]);
        };
        // A constant stride lets the compiler vectorise the loop.
        step == 1 ? apply(std::integral_constant<std::int64_t, 1>{}) : apply(step);
      }
    }
  }

 private:
  static const Accumulator* column(const std::byte* bytes) {
    return reinterpret_cast<const Accumulator*>(bytes);
  }

  static bool is_by_columns(const ElementBlock& block) {
    return block.rows > 1 && std::abs(block.row_step) < std::abs(block.element_step);
  }

  /// Scans a few rows at a time from their start, and returns the first row that is left.
  [[gnu::always_inline]] static std::int64_t scan_side_by_side(const ElementBlock& block,
                                                               Accumulator* accs,
                                                               const auto& step) {
    constexpr std::int64_t rows = HostTuning::Scan::rows_side_by_side;
    std::int64_t row = 0;
    for (; row + rows <= block.rows; row += rows) {
      Accumulator own[rows]{};
      for (std::int64_t k = 0; k < rows; ++k) step(row + k, 0, own[k]);
      for (std::int64_t element = 1; element < block.elements; ++element) {
        for (std::int64_t k = 0; k < rows; ++k) step(row + k, element, own[k]);
      }
      std::copy_n(own, rows, accs + row);
    }
    return row;
  }

  /// `result_of(row, acc)` gives the result for a running value of the block.
  static void scan_each(const F& fold, ElementBlock block, ElementBlock results, Accumulator* accs,
                        bool starts, const auto& result_of) {
    const auto mapped = [&](std::int64_t row, std::int64_t element) {
      return fold.map(block.at<Element>(row, element), 0);
    };
    const auto step = [&](std::int64_t row, std::int64_t element, Accumulator& acc) {
      acc = starts && element == 0 ? mapped(row, element) : fold(acc, mapped(row, element));
      results.at<Result>(row, element) = result_of(row, acc);
    };
    if (is_by_columns(block)) {
      for (std::int64_t element = 0; element < block.elements; ++element) {
        for (std::int64_t row = 0; row < block.rows; ++row) step(row, element, accs[row]);
      }
      return;
    }
    std::int64_t row = 0;
    if constexpr (is_float_sum) {
      if (starts) row = scan_side_by_side(block, accs, step);
    }
    for (; row < block.rows; ++row) {
      Accumulator acc = starts ? mapped(row, 0) : fold(accs[row], mapped(row, 0));
      results.at<Result>(row, 0) = result_of(row, acc);
      for (std::int64_t element = 1; element < block.elements; ++element) {
        acc = fold(acc, mapped(row, element));
        results.at<Result>(row, element) = result_of(row, acc);
      }
      accs[row] = acc;
    }
  }

  /// If it were inlined, its caller would be too large for g++ to move the tests out of the loop
  /// and vectorise it.
  [[gnu::noinline]] static void scan_column(F fold, const Accumulator* elements,
                                            const Accumulator* inner, Accumulator* accs,
                                            Accumulator* running, std::int64_t rows,
                                            bool is_first) {
    KUFUNC_INDEPENDENT_ITERATIONS
    for (std::int64_t row = 0; row < rows; ++row) {
      accs[row] = is_first ? elements[row] : fold(accs[row], elements[row]);
      running[row] = inner == nullptr ? accs[row] : fold(inner[row], accs[row]);
    }
  }

  static void scan_columns(const F& fold, ElementBlock block, ElementBlock results,
                           CarryColumns carries, Accumulator* accs, bool starts) {
    const Accumulator* const inner = carries.empty() ? nullptr : column(carries[0]);
    for (std::int64_t element = 0; element < block.elements; ++element) {
      const Accumulator* const elements = &block.at<Accumulator>(0, element);
      Accumulator* const running = &results.at<Accumulator>(0, element);
      scan_column(fold, elements, inner, accs, running, block.rows, starts && element == 0);
      for (std::size_t level = 1; RoundingFold<F> && level < carries.size(); ++level) {
        const Accumulator* const outer = column(carries[level]);
        KUFUNC_INDEPENDENT_ITERATIONS
        for (std::int64_t row = 0; row < block.rows; ++row)
          running[row] = fold(outer[row], running[row]);
      }
    }
  }
};

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
