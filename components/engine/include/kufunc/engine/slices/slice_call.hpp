#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/engine/layout/plan.hpp>

#include <optional>
#include <span>
#include <string_view>

namespace kufunc::detail {

/// A set of a call's operands has a bit for each.
constexpr bool is_among(std::uint64_t operands, std::size_t i) { return (operands >> i & 1U) != 0; }

struct TeamSize {
  int threads;
  int lanes;  ///< Kokkos's vector length
};

/// How the elements of one slice lie. Strides count elements, and are positive.
struct SliceLayout {
  Shape extents;
  Strides strides;

  std::int64_t size() const { return element_count(extents); }
};

/// A gufunc's call once it is checked: every operand is within reach and has its loop's type, no
/// output overlaps anything, and there is at least one slice, except for `check_limits`.
struct SliceCall {
  Executor exec;
  std::string_view name;
  Plan plan;                             ///< over the slices' first elements
  std::span<const SliceLayout> layouts;  ///< the inputs, then the outputs
  std::span<const Shape> scratch;
  std::optional<TeamSize> team;
  bool is_upper = false;
  bool may_copy = true;

  std::int64_t slice_count() const { return element_count(plan.extents); }

  /// The number of elements in one slice of all operands together.
  std::int64_t elements_per_slice() const {
    std::int64_t count = 0;
    for (const SliceLayout& layout : layouts) count += layout.size();
    return count;
  }

  std::int64_t bytes_per_slice() const {
    std::int64_t bytes = 0;
    for (std::size_t i = 0; i < layouts.size(); ++i)
      bytes += layouts[i].size() * plan.operands[i].element_size;
    return bytes;
  }
};

/// Runs one loop of a gufunc.
using SliceLaunch = void (*)(const SliceCall& call, const void* functor);

}  // namespace kufunc::detail
