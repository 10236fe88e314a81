#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/call/counting.hpp>
#include <kufunc/engine/layout/address.hpp>
#include <kufunc/ufunc/detail/nodes.hpp>

#include <cstddef>
#include <cstdint>

// The nodes whose value depends on their index alone.
namespace kufunc::detail {

/// Its one leaf is a `counting_leaf`.
struct Counter {
  using Leaves = TypeList<Address>;
  static constexpr LeafUsage usage{1, {1}};
  static constexpr unsigned traits = 0;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t count(const Loaded& leaves) {
    return count_at(get<First>(leaves).pointer);
  }
};

struct ArangeNode : Counter {
  std::uint64_t start;
  std::uint64_t step;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t value(const Loaded& leaves) const {
    return static_cast<std::int64_t>(start +
                                     step * static_cast<std::uint64_t>(count<First>(leaves)));
  }
};

/// `arange` of reals, by NumPy's formula.
struct RealArangeNode : Counter {
  double start;
  double step;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION double value(const Loaded& leaves) const {
    const std::int64_t i = count<First>(leaves);
    // The first is exact even for a start of -0, or an infinite step.
    return i == 0 ? start : start + unfused_product(static_cast<double>(i), step);
  }
};

/// `linspace`, by NumPy's formula.
struct LinspaceNode : Counter {
  double start;
  double stop;
  double step;
  double divisor;     ///< 1, unless the step underflows and `step` is the whole distance
  std::int64_t last;  ///< the index of `stop`, or -1

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION double value(const Loaded& leaves) const {
    const std::int64_t i = count<First>(leaves);
    auto steps = static_cast<double>(i);
    if (divisor != 1) steps /= divisor;
    return i == last ? stop : start + unfused_product(steps, step);
  }
};

}  // namespace kufunc::detail
