#pragma once

#include <kufunc/core/shape.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include "support/random.hpp"

namespace kufunc::test {

/// The axes from the fastest to the slowest: row-major, column-major or shuffled.
inline Shape random_axis_order(Random& random, int rank) {
  const std::int64_t kind = random.between(0, 2);
  Shape order;
  for (int i = 0; i < rank; ++i) {
    order.push_back(kind == 0 ? rank - 1 - i : i);
    if (kind == 2) std::swap(order[i], order[static_cast<int>(random.between(0, i))]);
  }
  return order;
}

/// Any rank, sometimes empty, and often with one or two axes long enough for threads and tiles.
inline Shape random_shape(Random& random) {
  // Whole tiles need two long axes that layouts disagree on, which chance alone seldom gives.
  if (random.one_in(6))
    return {random.between(33, 150), random.between(1, 2), random.between(33, 150)};

  const auto rank = static_cast<int>(random.between(0, random.one_in(2) ? 3 : max_rank));
  const std::int64_t budget =
      random.one_in(40) ? 150'000 : random.pick(std::array{100, 1000, 5000, 20'000});
  const auto long_axes = static_cast<int>(std::min<std::int64_t>(rank, random.between(0, 3)));
  const Shape order = random_axis_order(random, rank);

  Shape shape = Shape::filled(rank, 1);
  for (int i = rank - 1; i >= 0; --i) {
    const std::int64_t room = std::max<std::int64_t>(1, budget / element_count(shape));
    std::int64_t& extent = shape[static_cast<int>(order[i])];
    if (i >= long_axes) {
      extent = random.between(1, std::min<std::int64_t>(room, rank > 4 ? 3 : 5));
    } else {
      const auto share = static_cast<std::int64_t>(std::pow(room, 1.0 / (i + 1)));
      extent = random.between((share + 1) / 2, share + share / 2);
      if (random.one_in(4)) extent = (extent + 15) / 16 * 16;
    }
  }
  if (rank > 0 && random.one_in(25)) shape[static_cast<int>(random.between(0, rank - 1))] = 0;
  return shape;
}

struct Layout {
  Shape shape;
  Strides strides;         ///< in elements
  std::int64_t first = 0;  ///< element (0, ..., 0), counted from the lowest
  std::int64_t span = 1;
};

/// Dense in the given order or, half of the time, with some ghosts, steps and flips.
inline Layout random_layout(Random& random, const Shape& shape, const Shape& order) {
  const bool dense = random.one_in(2);
  Layout layout{shape, shape};
  std::int64_t elements = 1;
  for (const std::int64_t sorted : order) {
    const auto axis = static_cast<int>(sorted);
    const std::int64_t extent = std::max<std::int64_t>(shape[axis], 1);
    const bool may_grow = !dense && layout.span < 3 * elements;
    const std::int64_t step = may_grow && random.one_in(5) ? random.between(2, 3) : 1;
    const std::int64_t ghosts = may_grow && random.one_in(2) ? random.between(1, 3) : 0;
    layout.strides[axis] = layout.span * step;
    if (!dense && random.one_in(4)) {
      layout.first += layout.strides[axis] * (extent - 1);
      layout.strides[axis] *= -1;
    }
    layout.span *= extent * step + ghosts;
    elements *= extent;
  }
  return layout;
}

/// A layout that broadcasts to `shape`: axes are missing, have extent 1, or have stride 0.
inline Layout random_stretched_layout(Random& random, const Shape& shape, const Shape& order) {
  Shape stored = shape;
  for (std::int64_t& extent : stored) extent = random.one_in(2) ? 1 : extent;
  const Layout full = random_layout(random, stored, order);

  Layout layout{{}, {}, full.first, full.span};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (stored[axis] == 1 && layout.shape.rank() == 0 && !random.one_in(3)) continue;
    const bool zero_stride = stored[axis] == 1 && random.one_in(3);
    layout.shape.push_back(zero_stride ? shape[axis] : stored[axis]);
    layout.strides.push_back(zero_stride ? 0 : full.strides[axis]);
  }
  return layout;
}

}  // namespace kufunc::test
