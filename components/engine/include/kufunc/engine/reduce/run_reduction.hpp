#pragma once

#include <kufunc/engine/reduce/device_passes.hpp>
#include <kufunc/engine/reduce/host_loops.hpp>
#include <kufunc/engine/reduce/ordered_kernel.hpp>
#include <kufunc/engine/scan/scan_kernel.hpp>

namespace kufunc::detail {

template <bool Scans, class Stored, class Space, Fold F>
void fold_on_device(const Space& exec, const F& fold, const Reduction& reduction) {
  if constexpr (!F::is_reorderable) {
    fold_in_order<Stored>(exec, fold, reduction);
  } else if constexpr (Scans) {
    scan_on_device<Stored>(exec, fold, reduction);
  } else {
    reduce_on_device<Stored>(exec, fold, reduction);
  }
}

/// Runs a reduction or, with `Scans`, a scan. A reduction's empty row needs an initial value, and a
/// scan has none that is empty. `Space` is the `KernelSpace`. `Stored` is the type that the values
/// probably have, or `ComputedBy` a Body.
template <class Space, bool Scans, class Stored, Fold F>
void run_fold(const F& fold, const Reduction& reduction) {
  if constexpr (RunsOnHost<Space>) {
    fold_on_host(reduction, &host_loops<Scans, Stored, F>, &fold);
  } else {
    fold_on_device<Scans, Stored>(*std::get<const Space*>(reduction.exec), fold, reduction);
  }
}

}  // namespace kufunc::detail
