#pragma once

#include <kufunc/backend/cpu_features.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/integers.hpp>
#include <kufunc/ufunc/detail/in_kernel/row_sum.hpp>

#include <algorithm>
#include <cstdint>

KUFUNC_BEGIN_VECTOR_LOOPS

// Folds a long row inside a kernel, on one thread of a host, in vectors.
namespace kufunc::detail {

inline constexpr std::int64_t row_sum_lanes = HostTuning::Reduce::max_lanes;

/// Folds `mapped(i)` for some elements from `first` on, which are no fewer than the lanes. A last
/// few that do not fill the lanes go to the first of them.
template <Fold F, class Mapped>
F::Accumulator add_in_lanes(const F& fold, std::int64_t first, std::int64_t end,
                            const Mapped& mapped) {
  typename F::Accumulator lanes[row_sum_lanes];
  for (std::int64_t lane = 0; lane < row_sum_lanes; ++lane) lanes[lane] = mapped(first + lane);
  const auto add = [&](std::int64_t count, const auto& later) {
    KUFUNC_INDEPENDENT_ITERATIONS
    for (std::int64_t lane = 0; lane < count; ++lane) lanes[lane] = fold(lanes[lane], later(lane));
  };
  const auto next = [&](std::int64_t lane) { return mapped(first + lane); };
  for (first += row_sum_lanes; first + row_sum_lanes <= end; first += row_sum_lanes)
    add(row_sum_lanes, next);
  add(end - first, next);
  for (std::int64_t half = row_sum_lanes / 2; half > 0; half /= 2)
    add(half, [&](std::int64_t lane) { return lanes[lane + half]; });
  return lanes[0];
}

/// The row is cut into groups, in which a lane adds up to 64 elements one after another.
template <Fold F, class Mapped>
Partial<typename F::Accumulator> add_in_vectors(const F& fold, std::int64_t count,
                                                const Mapped& mapped) {
  constexpr std::int64_t group = 32 * row_sum_lanes;
  const std::int64_t groups = std::max<std::int64_t>(count / group, 1);
  return add_in_blocks(fold, 0, groups, 1, [&](auto& acc, std::int64_t i) {
    run_in_wide_vectors(
        [&acc, fold, mapped, first = i * group, end = i + 1 == groups ? count : (i + 1) * group] {
          acc.add(fold, add_in_lanes(fold, first, end, mapped));
        });
  });
}

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
