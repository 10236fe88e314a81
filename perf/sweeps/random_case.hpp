#pragma once

#include <kufunc/core/shape.hpp>

#include <array>
#include <cstdint>
#include <string>

namespace kufunc::perf {

/// How an operand lies in an allocation of its own, in elements.
struct Placement {
  Strides strides;  ///< 0 along a broadcast axis
  std::int64_t first = 0;
  std::int64_t span = 1;
  std::int64_t elements = 1;  ///< that the call reads or writes
};

/// `c = a + b` on an awkward shape.
struct RandomCase {
  static constexpr int most_axes = 6;

  int element_size;
  Shape shape;
  std::array<Placement, 3> operands;
  std::string description;
};

/// The output takes about so many bytes. A seed means one case on every machine.
RandomCase draw_case(std::uint64_t seed, std::int64_t bytes);

}  // namespace kufunc::perf
