#include "random_case.hpp"

#include <kufunc/core/text.hpp>

#include <algorithm>
#include <cmath>

#include "../../tests/support/random.hpp"

namespace kufunc::perf {
namespace {

using test::Random;

std::int64_t next_prime(std::int64_t n) {
  for (std::int64_t divisor = 2; divisor * divisor <= n; ++divisor) {
    if (n % divisor == 0) return next_prime(n + 1);
  }
  return n;
}

Shape shuffled_axes(Random& random, int rank) {
  Shape order;
  for (int i = 0; i < rank; ++i) {
    order.push_back(i);
    std::swap(order[i], order[static_cast<int>(random.between(0, i))]);
  }
  return order;
}

/// A third of the axes are thin. The others share the rest unevenly, and are odd, prime or round.
Shape draw_shape(Random& random, std::int64_t elements) {
  const auto rank = static_cast<int>(random.between(1, RandomCase::most_axes));
  const Shape order = shuffled_axes(random, rank);
  Shape shape = Shape::filled(rank, 1);
  for (int left = rank; left > 0; --left) {
    const double room = static_cast<double>(elements) / static_cast<double>(element_count(shape));
    const double share = left == 1 ? 1 : static_cast<double>(random.between(50, 150)) / 100 / left;
    const auto extent = std::max<std::int64_t>(std::llround(std::pow(room, share)), 2);
    const std::array choices{extent | 1, next_prime(extent),
                             extent < 32 ? extent : extent / 16 * 16};
    shape[static_cast<int>(order[left - 1])] =
        left > 1 && random.one_in(3) ? random.between(2, 7) : random.pick(choices);
  }
  return shape;
}

/// Adds to the description: R or L for the layout, then g for ghost cells, m for a misaligned
/// start, and f or b with each axis that is flipped or broadcast.
Placement draw_placement(Random& random, const Shape& shape, bool is_left, bool is_input,
                         std::string& description) {
  const int rank = shape.rank();
  const std::int64_t ghosts = random.one_in(4) ? random.between(1, 2) : 0;
  const std::int64_t offset = random.one_in(4) ? random.between(1, 3) : 0;
  const bool broadcasts = is_input && rank > 1 && random.one_in(4);
  const std::int64_t flipped = random.one_in(5) ? random.between(0, rank - 1) : -1;
  description +=
      detail::concat(" ", is_left ? "L" : "R", ghosts > 0 ? "g" : "", offset > 0 ? "m" : "");

  Placement placement{Strides::filled(rank, 0)};
  for (int i = 0; i < rank; ++i) {
    const int axis = is_left ? i : rank - 1 - i;
    if (broadcasts && random.one_in(2)) {
      description += detail::concat("b", axis);
      continue;
    }
    // Ghost cells belong to a grid's axes, and not to a few components.
    const std::int64_t margin = shape[axis] >= 8 ? ghosts : 0;
    placement.strides[axis] = axis == flipped ? -placement.span : placement.span;
    placement.first += placement.span * (margin + (axis == flipped ? shape[axis] - 1 : 0));
    placement.span *= shape[axis] + 2 * margin;
    placement.elements *= shape[axis];
    if (axis == flipped) description += detail::concat("f", axis);
  }
  placement.first += offset;
  placement.span += offset;
  return placement;
}

}  // namespace

RandomCase draw_case(std::uint64_t seed, std::int64_t bytes) {
  Random random(seed);
  const int size = random.pick(std::array{1, 2, 4, 8, 16});
  RandomCase drawn{size, draw_shape(random, bytes / size), {}, {}};
  drawn.description = detail::concat(size, " B ", drawn.shape);
  const bool is_left = random.one_in(2);
  const bool is_mixed = random.one_in(3);
  for (std::size_t i = 0; i < 3; ++i) {
    drawn.operands[i] = draw_placement(random, drawn.shape, is_mixed ? random.one_in(2) : is_left,
                                       i < 2, drawn.description);
  }
  return drawn;
}

}  // namespace kufunc::perf
