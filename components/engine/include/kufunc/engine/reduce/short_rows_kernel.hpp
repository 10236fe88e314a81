#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/reduce/element_readers.hpp>

namespace kufunc::detail {

/// Reduces rows of a few elements, for which setting up ReduceKernel would cost more than the work.
template <Fold F, class Stored>
struct ShortRowsKernel {
  using Tuning = DeviceTuning::Reduce;
  using Reader = std::remove_cvref_t<decltype(std::declval<ReaderFor<F, Stored>>().plain())>;
  static constexpr int rows_per_thread =
      Tuning::short_rows_per_thread / (is_computed<Stored> ? 2 : 1);
  static constexpr int max_elements = Tuning::max_short_row;
  using Arrangement = StripedArrangement<rows_per_thread>;

  /// Other reductions do not repay the time to compile it.
  static constexpr bool is_worthwhile =
      !Compact<F> && !Reader::is_masked &&
      sizeof(typename Reader::Loaded) <= Tuning::max_batched_bytes &&
      (std::floating_point<typename F::Accumulator> || Integer<typename F::Accumulator>);

  F fold;
  Partial<typename F::Accumulator> initial;
  Reader reader;
  FoldIndexer rows;
  FoldIndexer elements;
  std::byte* results;

  static bool is_plain(const Reduction& reduction) {
    if (is_computed<Stored>) return reduction.segments == 0 && reduction.elements.is_one_axis();
    return reduction.is_plain<Stored>();
  }

  static bool takes(const Reduction& reduction) {
    const std::int64_t elements = reduction.elements.size();
    return elements > 0 && elements <= max_elements && is_plain(reduction) &&
           reduction.rows.is_one_axis() && reduction.initials.data == nullptr &&
           !reduction.leaves_partials && reduction.results.holds<typename F::Result>();
  }

  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& reduction) {
    launch_kernel(kernel_label(reduction.name, "short rows"),
                  Arrangement::policy(exec, reduction.rows.size()),
                  ShortRowsKernel{fold, InitialValues<F>(fold, reduction).of(fold, reduction, 0),
                                  make_reader<typename F::Element, Stored>(reduction).plain(),
                                  reduction.rows, reduction.elements, reduction.results.data});
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t first = Arrangement::first_item(thread);
    const auto left =
        static_cast<int>(Kokkos::min(rows.size() - first, std::int64_t{Arrangement::per_team}));
    const auto length = static_cast<int>(elements.size());
    Kokkos::Array<Kokkos::Array<Slot<typename Reader::Loaded>, max_elements>, rows_per_thread>
        loaded;
    auto row = reader.stepped(reader.origin(), rows, first);
    KUFUNC_UNROLL
    for (int i = 0; i < rows_per_thread; ++i, row = reader.stepped(row, rows, team_threads)) {
      KUFUNC_UNROLL
      for (int element = 0; element < max_elements; ++element) {
        if (i * team_threads < left && element < length)
          loaded[i][element] = reader.load(reader.stepped(row, elements, element));
      }
    }
    const std::int64_t step = rows.stride(fold_operand::results);
    std::int64_t offset = first * step;
    KUFUNC_UNROLL
    for (int i = 0; i < rows_per_thread; ++i, offset += team_threads * step) {
      if (i * team_threads >= left) continue;
      auto acc = initial;
      KUFUNC_UNROLL
      for (int element = 0; element < max_elements; ++element) {
        if (element < length) acc.add(fold, fold.map(reader(loaded[i][element].value), element));
      }
      *reinterpret_cast<F::Result*>(results + offset) = fold.finish(acc.value());
    }
  }
};

}  // namespace kufunc::detail
