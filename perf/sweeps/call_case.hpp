#pragma once

#include <kufunc/core/dtype.hpp>
#include <kufunc/core/shape.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace kufunc::perf {

enum class Operation : std::uint8_t {
  // clang-format off
  add, exp, power, users_ufunc,
  sum, mean, var, max, argmax,
  scan, reduceat, add_at, maximum_at, users_at, take, compress, thread_gufunc, team_gufunc,
  // clang-format on
};

/// How the call gets its input.
enum class Form : std::uint8_t { typed, masked, lazy, run_time, run_time_masked };

/// One call on an array of three axes.
struct CallCase {
  Operation operation;
  Form form;
  DType dtype;
  Shape shape;
  Order order;
  std::int64_t padding;  ///< unused elements after each line
  Shape axes;            ///< that the call works along
  /// Indices fall into this many cells, or segments have this mean length.
  std::int64_t spread;
  bool is_skewed;  ///< half of the indices name one cell, or one segment has half of the elements
  std::int64_t mask_run;  ///< so many neighbours have the same flag
  std::string kind;
  std::string description;
};

/// The input takes about so many bytes. A seed means one case on every machine.
CallCase draw_call(std::uint64_t seed, std::int64_t bytes);

/// The indices of a case of `at`, `take` or `reduceat`.
std::vector<std::int64_t> indices_for(const CallCase& drawn);

}  // namespace kufunc::perf
