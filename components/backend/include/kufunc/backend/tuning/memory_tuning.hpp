#pragma once

#include <cstdint>

// None of these numbers fixes the order of a sum.
namespace kufunc::detail {

struct DeviceMemoryTuning {
  /// The pool's default budget is the device's memory divided by this. An application's own Views
  /// cannot use what the pool keeps, so most of the memory is left to them.
  static constexpr std::int64_t pool_budget_divisor = 8;
  /// The default budget where the backend does not say how much memory the device has.
  static constexpr std::int64_t pool_budget = std::int64_t{1} << 30;
  /// A run-time call converts this many elements at a time: enough to repay the launches, and few
  /// enough to stay in cache between them.
  static constexpr std::int64_t conversion_piece = std::int64_t{1} << 22;
};

struct HostMemoryTuning {
  /// The pool's default budget. It is no share of the node's memory, which many ranks may divide.
  static constexpr std::int64_t pool_budget = std::int64_t{1} << 30;
  /// A run-time call converts this many elements for each thread at a time, which stay in its
  /// cache.
  static constexpr std::int64_t conversion_piece_per_thread = std::int64_t{1} << 15;
};

}  // namespace kufunc::detail
