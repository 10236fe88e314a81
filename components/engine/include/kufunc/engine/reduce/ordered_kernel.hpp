#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/engine/reduce/row_elements.hpp>

namespace kufunc::detail {

/// A left fold, or its scan, with a thread for each row. The elements lie along one axis.
template <Fold F, class Stored>
struct OrderedKernel {
  F fold;
  ReaderFor<Stored> reader;
  ReductionLayout layout;
  InitialValues<F> initials;
  bool scans;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    const FoldIndexer& elements = layout.elements;
    const RowElements<typename F::Element, Stored> values(reader, layout, row);
    const std::int64_t results = layout.rows.offset(fold_operand::results, row);
    const ElementRange range = layout.range_of(row);

    auto acc = initials.of(fold, layout, row);
    KUFUNC_DO_NOT_UNROLL
    for (std::int64_t element = range.begin; element < range.end; ++element) {
      acc.merge(fold, values(element));
      if (scans)
        write(layout.results, results + element * elements.stride(fold_operand::results),
              acc.value());
    }
    if (!scans) write(layout.results, results, acc.value());
  }
};

template <class Stored, class Space, Fold F>
void fold_in_order(const Space& exec, const F& fold, const Reduction& reduction) {
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>> rows(exec, 0,
                                                                         reduction.rows.size());
  launch_kernel(kernel_label(reduction.name, "ordered"), rows,
                OrderedKernel<F, Stored>{fold,
                                         ReaderFor<Stored>(reduction.fused),
                                         reduction,
                                         {fold, reduction},
                                         reduction.is_scan});
}

}  // namespace kufunc::detail
