#pragma once

#include <kufunc/kufunc.hpp>

#include <cstddef>
#include <functional>

#include "support/arrays.hpp"
#include "support/compare.hpp"

// One sample of each kind of call that the random sweep draws, at sizes that the peers also run.
namespace kufunc::perf {

/// A matrix of 2^26 elements on a device, and of 2^22 on a host.
inline constexpr std::size_t everyday_columns = 1024;
inline constexpr std::size_t everyday_size = side * side / 4;
inline constexpr std::size_t everyday_rows = everyday_size / everyday_columns;

/// `plain` runs for each of `count` indices, and fills `expected`.
template <class View, class Plain>
void compare_to_loop(benchmark::State& state, std::size_t bytes, const std::function<void()>& call,
                     const View& result, const View& expected, double tolerance, std::size_t count,
                     const Plain& plain) {
  compare(state, {.bytes = bytes,
                  .kufunc = call,
                  .plain = [&] { Kokkos::parallel_for("plain", count, plain); },
                  .agree = [&] { return agree(result, expected, tolerance); }});
}

}  // namespace kufunc::perf
