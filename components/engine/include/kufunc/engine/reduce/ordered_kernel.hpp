#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/engine/reduce/element_readers.hpp>

namespace kufunc::detail {

/// A left fold, or its scan, with a thread for each row. The elements lie along one axis.
template <Fold F, class Stored>
struct OrderedKernel {
  using Reader = ReaderFor<F, Stored>;

  F fold;
  Reader reader;
  ReductionLayout layout;
  InitialValues<F> initials;
  bool is_scan;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    const RowElements<typename F::Element, Reader> elements(reader, layout, row);
    const std::int64_t results = layout.rows.offset(fold_operand::results, row);
    const std::int64_t step = layout.elements.stride(fold_operand::results);
    const ElementRange range = layout.range_of(row);

    auto acc = initials.of(fold, layout, row);
    KUFUNC_DO_NOT_UNROLL
    for (std::int64_t i = range.begin; i < range.end; ++i) {
      acc.merge(fold, elements(i));
      if (is_scan) write(layout.results, results + i * step, acc.value());
    }
    if (!is_scan) write(layout.results, results, acc.value());
  }
};

template <class Stored, class Space, Fold F>
void fold_in_order(const Space& exec, const F& fold, const Reduction& reduction) {
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
  const OrderedKernel<F, Stored> kernel{fold, make_reader<typename F::Element, Stored>(reduction),
                                        reduction, InitialValues<F>(fold, reduction),
                                        reduction.is_scan};
  launch_kernel(kernel_label(reduction.name, "ordered"), Policy(exec, 0, reduction.rows.size()),
                kernel);
}

}  // namespace kufunc::detail
