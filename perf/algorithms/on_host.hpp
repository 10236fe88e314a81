#pragma once

#include <kufunc/kufunc.hpp>

#include <functional>
#include <span>

#include "support/arrays.hpp"
#include "support/compare.hpp"

// For plain loops that run on the host, with the standard library, and only give the expected
// result.
namespace kufunc::perf {

/// 2^26 on a device, and 2^22 on a host.
inline constexpr std::size_t element_total = side * side / 4;

template <class V>
auto all_of_view(const V& view) {
  return std::span(view.data(), view.size());
}

/// Calls `work(i)` for each i below `count`, on the host's threads.
void for_each_on_host(std::size_t count, const auto& work) {
  const std::function<void(std::size_t)> host_only = work;
  Kokkos::parallel_for("plain", Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, count),
                       host_only);
}

void compare_with(benchmark::State& state, std::size_t bytes, const auto& result,
                  const auto& expected, const std::function<void()>& call,
                  const std::function<void()>& plain) {
  compare(state, {.bytes = bytes,
                  .kufunc = call,
                  .plain = plain,
                  .agree = [&] { return array_equal(result, expected); },
                  .times_plain = false});
}

}  // namespace kufunc::perf
