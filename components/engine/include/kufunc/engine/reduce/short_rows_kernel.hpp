#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/reduce/reduction.hpp>

namespace kufunc::detail {

/// Reduces rows of a few elements, for which setting up ReduceKernel would cost more than the work.
template <Fold F, class Stored>
struct ShortRowsKernel {
  static constexpr int rows_per_thread = DeviceTuning::Reduce::short_rows_per_thread;
  static constexpr int max_elements = DeviceTuning::Reduce::max_short_row;
  using Arrangement = StripedArrangement<rows_per_thread>;

  F fold;
  Partial<typename F::Accumulator> initial;
  const std::byte* values;
  std::byte* results;
  std::int64_t rows;
  std::int64_t row_step;
  std::int64_t element_step;
  std::int64_t result_step;
  int elements;

  static bool takes(const Reduction& reduction) {
    const std::int64_t elements = reduction.elements.size();
    return elements > 0 && elements <= max_elements && reduction.is_plain<Stored>() &&
           reduction.rows.is_one_axis() && reduction.initials.data == nullptr &&
           !reduction.leaves_partials && reduction.results.holds<typename F::Result>();
  }

  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& reduction) {
    const FoldIndexer& rows = reduction.rows;
    launch_kernel(
        kernel_label(reduction.name, "short rows"), Arrangement::policy(exec, rows.size()),
        ShortRowsKernel{
            fold, InitialValues<F>(fold, reduction).of(fold, reduction, 0), reduction.values.data,
            reduction.results.data, rows.size(), rows.stride(fold_operand::values),
            reduction.elements.stride(fold_operand::values), rows.stride(fold_operand::results),
            static_cast<int>(reduction.elements.size())});
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t first = Arrangement::first_item(thread);
    const auto left =
        static_cast<int>(Kokkos::min(rows - first, std::int64_t{Arrangement::per_team}));
    Kokkos::Array<Kokkos::Array<Stored, max_elements>, rows_per_thread> loaded{};
    std::int64_t offset = first * row_step;
    KUFUNC_UNROLL
    for (int i = 0; i < rows_per_thread; ++i, offset += team_threads * row_step) {
      KUFUNC_UNROLL
      for (int element = 0; element < max_elements; ++element) {
        if (i * team_threads < left && element < elements)
          loaded[i][element] =
              *reinterpret_cast<const Stored*>(values + (offset + element * element_step));
      }
    }
    offset = first * result_step;
    KUFUNC_UNROLL
    for (int i = 0; i < rows_per_thread; ++i, offset += team_threads * result_step) {
      if (i * team_threads >= left) continue;
      auto acc = initial;
      KUFUNC_UNROLL
      for (int element = 0; element < max_elements; ++element) {
        if (element < elements)
          acc.add(fold, fold.map(convert<typename F::Element>(loaded[i][element]), element));
      }
      *reinterpret_cast<F::Result*>(results + offset) = fold.finish(acc.value());
    }
  }
};

}  // namespace kufunc::detail
