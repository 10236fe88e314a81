#pragma once

#include <kufunc/kufunc.hpp>

#include <cstdint>
#include <variant>
#include <vector>

#include "support/spaces.hpp"

namespace kufunc::test {

/// A device's kernels are plain Kokkos, so a build without a device can run them too.
enum class Kernels : std::uint8_t { usual, of_device };

template <class Space>
std::vector<Kernels> kernels_on() {
  if (is_host<Space>) return {Kernels::usual, Kernels::of_device};
  return {Kernels::usual};
}

/// A MethodLauncher that takes a device's kernels on any space.
template <class Space, class Functor, class T, bool Reorderable,
          detail::FoldBuild build = detail::FoldBuild::masked>
struct DeviceLauncher {
  /// All host spaces share the kernels of the default one, which then stands in for them.
  static Space instance(const detail::Executor& exec) {
    const auto* const given = std::get_if<const Space*>(&exec);
    return given != nullptr ? **given : Space{};
  }

  template <bool Scans>
  static void fold(const detail::Reduction& reduction, const void* functor) {
    detail::fold_on_device<Scans, T>(
        instance(reduction.exec),
        detail::built_as<build>(
            detail::fold_of<Functor, T, Reorderable>(functor, reduction.row_info())),
        reduction);
  }

  static void scatter(const detail::Scatter& updates, [[maybe_unused]] const void* functor) {
    if constexpr (detail::is_binned<Functor, T>) {
      // A host may have chosen to do without the cells that those kernels need.
      if (detail::is_builtin(updates.cell_dtype))
        return detail::scatter_through_buckets<T, T>(updates);
      // Bands repay only beyond a device's cache, so here they take every dense scatter.
      if (updates.indexer.size() > updates.cell_count)
        return detail::bin_in_bands<T, T>(instance(updates.exec), updates);
      detail::bin_on_device<T, T>(instance(updates.exec), updates);
    } else {
      const auto built =
          detail::built_as<build>(detail::scatter_fold_of<Functor, T, Reorderable>(functor));
      using Reader = detail::UpdateReader<T, T, detail::Compact<decltype(built)>>;
      detail::scatter_on_device<T, Reader>(instance(updates.exec), built, updates);
    }
  }

  template <detail::Method... method>
  static constexpr detail::MethodLoop loop() {
    using enum detail::Method;
    detail::MethodLoop launches{
        .cell = dtype_of<T>,
        .partial_size =
            sizeof(detail::Partial<typename detail::FoldFor<Functor, T, Reorderable>::Accumulator>),
        .is_binned = detail::is_binned<Functor, T>,
        .needs_indices = detail::NeedsIndices<detail::FoldFor<Functor, T, Reorderable>>};
    if constexpr (((method == reduce) || ...)) launches.reduce = &fold<false>;
    if constexpr (((method == accumulate) || ...)) launches.scan = &fold<true>;
    if constexpr (((method == at) || ...)) {
      launches.scatter = &scatter;
      launches.keeps_order = !Reorderable && !detail::ufunc_traits<Functor>::is_subtraction;
    }
    return launches;
  }
};

}  // namespace kufunc::test
