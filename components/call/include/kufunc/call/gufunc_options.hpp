#pragma once

#include <kufunc/call/options.hpp>
#include <kufunc/core/shape.hpp>
#include <kufunc/engine/slices/slice_call.hpp>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <span>
#include <vector>

// The options that only gufuncs take.
namespace kufunc {
namespace detail {

struct AxesOption {
  static constexpr Option option = Option::axes;
  std::vector<Shape> axes;
};

struct TeamSizeOption : TeamSize {
  static constexpr Option option = Option::team_size;
};

}  // namespace detail

/// Where each operand has its core axes, as in `axes({{0}, {0}, {}})`. If no output has any, the
/// outputs may be left out.
inline detail::AxesOption axes(std::initializer_list<Shape> per_operand) { return {per_operand}; }
inline detail::AxesOption axes(std::span<const Shape> per_operand) {
  return {{per_operand.begin(), per_operand.end()}};
}

/// The threads in each team of a team gufunc, and the vector lanes of each thread. Both are lowered
/// to what the execution space allows, so one choice serves a GPU and a host.
constexpr detail::TeamSizeOption team_size(detail::Int64Argument threads,
                                           detail::Int64Argument lanes = 1) {
  const auto saturated = [](std::int64_t count) {
    using Limits = std::numeric_limits<int>;
    return static_cast<int>(std::clamp<std::int64_t>(count, Limits::min(), Limits::max()));
  };
  return {{saturated(threads.get()), saturated(lanes.get())}};
}

}  // namespace kufunc
