#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/reduce/reduction.hpp>

namespace kufunc::detail {

/// Lines of up to four terms, where setting up a team's slots would cost more than the work.
template <Fold F, class Stored>
struct ShortLinesKernel {
  /// Enough loads in flight to hide the memory's latency.
  static constexpr int lines_per_thread = 8;
  /// With more, the terms of all its lines would outgrow a thread's registers.
  static constexpr int max_terms = 4;
  using Deal = StripedArrangement<lines_per_thread>;

  F fold;
  Partial<typename F::Sum> seed;
  const std::byte* values;
  std::byte* results;
  std::int64_t lines;
  std::int64_t line_step;
  std::int64_t term_step;
  std::int64_t result_step;
  int terms;

  static bool takes(const Reduction& reduction) {
    const std::int64_t terms = reduction.terms.size();
    return terms > 0 && terms <= max_terms && reduction.is_plain<Stored>() &&
           reduction.lines.is_one_axis() && reduction.seeds.data == nullptr &&
           !reduction.leaves_partials && reduction.results.holds<typename F::Result>();
  }

  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& reduction) {
    const Tracks& lines = reduction.lines;
    launch_kernel(
        kernel_label(reduction.name, "short lines"), Deal::policy(exec, lines.size()),
        ShortLinesKernel{fold, Seeds<F>(fold, reduction).of(fold, reduction, 0),
                         reduction.values.data, reduction.results.data, lines.size(),
                         lines.stride(track::values), reduction.terms.stride(track::values),
                         lines.stride(track::results), static_cast<int>(reduction.terms.size())});
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t first = Deal::first_item(thread);
    const auto left = static_cast<int>(Kokkos::min(lines - first, std::int64_t{Deal::per_team}));
    Kokkos::Array<Kokkos::Array<Stored, max_terms>, lines_per_thread> loaded{};
    std::int64_t offset = first * line_step;
    KUFUNC_UNROLL
    for (int i = 0; i < lines_per_thread; ++i, offset += team_threads * line_step) {
      KUFUNC_UNROLL
      for (int term = 0; term < max_terms; ++term) {
        if (i * team_threads < left && term < terms)
          loaded[i][term] = *reinterpret_cast<const Stored*>(values + (offset + term * term_step));
      }
    }
    offset = first * result_step;
    KUFUNC_UNROLL
    for (int i = 0; i < lines_per_thread; ++i, offset += team_threads * result_step) {
      if (i * team_threads >= left) continue;
      auto sum = seed;
      KUFUNC_UNROLL
      for (int term = 0; term < max_terms; ++term) {
        if (term < terms)
          sum.add(fold, fold.lift(convert<typename F::Term>(loaded[i][term]), term));
      }
      *reinterpret_cast<F::Result*>(results + offset) = fold.finish(sum.value());
    }
  }
};

}  // namespace kufunc::detail
