#pragma once

#include <kufunc/backend/cpu_features.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/reduce/fold_in_lanes.hpp>
#include <kufunc/ufunc/detail/in_kernel/row_sum.hpp>

#include <cstdint>

// Folds a long row inside a kernel, on one thread of a host, in vectors.
namespace kufunc::detail {

inline constexpr std::int64_t row_sum_lanes = HostTuning::Reduce::max_lanes;

/// The row is cut into groups, which bounds how many elements a lane adds one after another.
template <Fold F, class Mapped>
Partial<typename F::Accumulator> add_in_vectors(const F& fold, std::int64_t count,
                                                const Mapped& mapped) {
  constexpr std::int64_t group = 32 * row_sum_lanes;
  const std::int64_t groups = count / group;
  const auto total_of = [&](std::int64_t first, std::int64_t end) {
    return run_in_wide_vectors([=] {
      return fold_in_lanes(
          fold, end - first, [&](std::int64_t i) { return mapped(first + i); }, [](auto...) {});
    });
  };
  if (groups <= 1) return {total_of(0, count), true};
  return add_in_blocks(fold, 0, groups, 1, [&](auto& acc, std::int64_t i) {
    acc.add(fold, total_of(i * group, i + 1 == groups ? count : (i + 1) * group));
  });
}

}  // namespace kufunc::detail
