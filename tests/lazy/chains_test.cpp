// Random chains of adaptors, on views and on lazy operands, beside a naive reference. The ranks are
// known only at run time, so that a chain of any length has one type.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "lazy/naive_array.hpp"
#include "support/arrays.hpp"
#include "support/random_layout.hpp"
#include "support/seeds.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

int random_axis(Random& random, const Shape& shape) {
  return static_cast<int>(random.between(0, shape.rank() - 1));
}

/// Half of the time, it counts from the end.
int spelled(Random& random, int axis, const Shape& shape) {
  return random.one_in(2) ? axis : axis - shape.rank();
}

std::optional<std::int64_t> random_bound(Random& random, std::int64_t extent) {
  return random.one_in(2) ? std::nullopt : std::optional(random.between(-extent - 2, extent + 2));
}

/// The indices of Python's `start:stop:step`.
std::vector<std::int64_t> python_slice(std::int64_t extent, std::optional<std::int64_t> start,
                                       std::optional<std::int64_t> stop, std::int64_t step) {
  const auto from_start = [&](std::int64_t bound) { return bound < 0 ? bound + extent : bound; };
  std::vector<std::int64_t> picked;
  for (std::int64_t n = 0; n < extent; ++n) {
    const std::int64_t i = step > 0 ? n : extent - 1 - n;
    const bool has_begun = !start || (i - from_start(*start)) * step >= 0;
    const bool has_ended = stop && (i - from_start(*stop)) * step >= 0;
    if (has_begun && !has_ended && (picked.empty() || i == picked.back() + step))
      picked.push_back(i);
  }
  return picked;
}

/// Any shape with that many elements, of one to four axes.
Shape random_factors(Random& random, std::int64_t count) {
  Shape shape = Shape::filled(random.between(1, 4), 1);
  if (count == 0) shape[random_axis(random, shape)] = 0;
  for (std::int64_t factor = 2; count > 1; ++factor) {
    for (; count % factor == 0; count /= factor) shape[random_axis(random, shape)] *= factor;
  }
  return shape;
}

/// An operand, and what it should hold.
template <class X>
struct Chain {
  X x;
  NaiveArray naive;

  void rearrange(Random& random) {
    for (std::int64_t steps = random.between(0, 3); steps > 0; --steps) {
      const bool may_grow = naive.shape.rank() < 4 && naive.values.size() < 3000;
      const int axis = random_axis(random, naive.shape);
      const std::int64_t kind = random.between(0, may_grow ? 8 : 5);
      if (kind <= 1) take_slice(random, axis, kind == 0);
      if (kind == 2 || kind == 3) move_axis(random, axis, kind == 2);
      if (kind == 4 && naive.shape.rank() > 1) drop_axis(random, axis);
      if (kind == 5 && naive.shape.rank() > 1) take_diagonal(random, axis);
      if (kind >= 6) add_axis(random, axis, kind);
    }
  }

  void take_slice(Random& random, int axis, bool uses_subview) {
    if (uses_subview) axis = naive.shape.rank() - 1;
    const auto start = random.one_in(2) ? std::nullopt : random_bound(random, naive.shape[axis]);
    const auto stop = random.one_in(2) ? std::nullopt : random_bound(random, naive.shape[axis]);
    const std::int64_t step = random.pick(std::array<int, 5>{1, 1, -1, 2, -3});
    const auto picked = python_slice(naive.shape[axis], start, stop, step);
    x = uses_subview ? subview(x, ellipsis, range(start, stop, step))
                     : slice(x, spelled(random, axis, naive.shape), start, stop, step);
    naive = NaiveArray::of(replaced(naive.shape, axis, std::ssize(picked)), [&](const Shape& i) {
      return naive.at(replaced(i, axis, picked[static_cast<std::size_t>(i[axis])]));
    });
  }

  void move_axis(Random& random, int axis, bool reverses) {
    const auto reversed = [](Shape values) {
      std::ranges::reverse(values);
      return values;
    };
    const int to = random_axis(random, naive.shape);
    x = reverses ? transpose(x) : moveaxis(x, axis, spelled(random, to, naive.shape));
    naive = NaiveArray::of(
        reverses ? reversed(naive.shape)
                 : inserted(erased(naive.shape, axis), to, naive.shape[axis]),
        [&](const Shape& i) {
          return naive.at(reverses ? reversed(i) : inserted(erased(i, to), axis, i[to]));
        });
  }

  void drop_axis(Random& random, int axis) {
    const std::int64_t extent = naive.shape[axis];
    if (extent == 0) return;
    const std::int64_t index = random.between(-extent, extent - 1);
    x = extent == 1 ? squeeze(x, axis) : select(x, axis, index);
    naive = NaiveArray::of(erased(naive.shape, axis), [&](const Shape& i) {
      return naive.at(inserted(i, axis, (index + extent) % extent));
    });
  }

  void take_diagonal(Random& random, int axis) {
    const int rank = naive.shape.rank();
    const int other = (axis + static_cast<int>(random.between(1, rank - 1))) % rank;
    const int low = std::min(axis, other);
    const int high = std::max(axis, other);
    x = diagonal(x, axis, other);
    naive = NaiveArray::of(
        inserted(erased(erased(naive.shape, high), low), rank - 2,
                 std::min(naive.shape[low], naive.shape[high])),
        [&](const Shape& i) {
          return naive.at(inserted(inserted(erased(i, rank - 2), low, i[-1]), high, i[-1]));
        });
  }

  void add_axis(Random& random, int axis, std::int64_t kind) {
    const int rank = naive.shape.rank();
    if (kind == 6) {
      const std::int64_t length = std::min(random.between(1, 3), naive.shape[axis]);
      x = sliding_window(x, axis, length);
      naive = NaiveArray::of(
          inserted(replaced(naive.shape, axis, naive.shape[axis] - length + 1), rank, length),
          [&](const Shape& i) {
            return naive.at(replaced(erased(i, rank), axis, i[axis] + i[-1]));
          });
      return;
    }
    const Shape shape = inserted(naive.shape, axis, kind == 7 ? 1 : 2);
    x = broadcast_to(axis == 1 ? subview(x, Kokkos::ALL, newaxis) : expand_dims(x, axis), shape);
    naive = NaiveArray::of(shape, [&](const Shape& i) { return naive.at(erased(i, axis)); });
  }
};

/// Rearranges an operand, checks it, and gives it on.
template <class Space, class X>
Chain<X> checked(Random& random, const X& x, const NaiveArray& naive) {
  Chain<X> chain{x, naive};
  chain.rearrange(random);
  const auto stored = eval(Space{}, chain.x);
  REQUIRE(stored.shape() == chain.naive.shape);
  REQUIRE((read_back<std::int64_t>(stored) == chain.naive.values));
  return chain;
}

/// Numbers below `limit` in any layout, with four axes or fewer.
template <class Space>
Chain<AnyView<typename Space::memory_space>> random_array(Random& random, const Shape& shape,
                                                          std::int64_t limit) {
  const Layout layout = random_layout(random, shape, random_axis_order(random, shape.rank()));
  std::vector<std::int64_t> values(static_cast<std::size_t>(layout.span));
  for (std::int64_t& value : values) value = random.between(0, limit - 1);
  const auto any = detail::redescribe(AnyView(make_vector<Space>("array", values)),
                                      8 * layout.first, DType::int64, shape, layout.strides);
  return {any, {shape, read_back<std::int64_t>(any)}};
}

/// A lazy operand of run-time rank.
template <class Memory>
auto lazy_of(const AnyView<Memory>& any) {
  auto padded = any;
  while (padded.rank() < 5) padded = expand_dims(padded, 0);
  const auto x = lazy(padded.template as<std::int64_t, 5>());
  auto loose = broadcast_to(x, x.shape());
  while (loose.rank() > any.rank()) loose = squeeze(loose, 0);
  return loose;
}

Shape small_shape(Random& random) {
  Shape shape = Shape::filled(random.between(1, 3), 1);
  for (std::int64_t& extent : shape) extent = random.between(random.one_in(30) ? 0 : 1, 7);
  if (random.one_in(8)) shape[random_axis(random, shape)] = 300;
  return shape;
}

TEMPLATE_LIST_TEST_CASE("chains of adaptors on views agree with a naive reference", "",
                        ExecutionSpaces) {
  int in_place = 0;
  int copied = 0;
  const bool is_whole = for_each_seed(600, [&](Random& random) {
    const auto source = random_array<TestType>(random, small_shape(random), 1000);
    const auto first = checked<TestType>(random, source.x, source.naive);
    const Shape shape = random_factors(random, first.x.size());
    const Order order = random.one_in(2) ? Order::row_major : Order::column_major;
    const auto reshaped = reshape(TestType{}, first.x, shape, order);
    if (reshaped.label() == "array") {
      CHECK(reshape(first.x, shape, order).strides() == reshaped.strides());
      ++in_place;
    } else {
      CHECK_THROWS_AS(reshape(first.x, shape, order), ValueError);
      ++copied;
    }
    checked<TestType>(random, reshaped, first.naive.reshaped(shape, order));
  });
  if (is_whole) CHECK(std::min(in_place, copied) > 100);
}

/// Walks from the array to index `i`, turning or jumping at each end.
std::int64_t continued(std::int64_t i, std::int64_t extent, Pad mode) {
  while (i < 0 || i >= extent) {
    if (mode == Pad::edge || extent == 1) return i < 0 ? 0 : extent - 1;
    if (mode == Pad::wrap) i += i < 0 ? extent : -extent;
    if (mode == Pad::reflect) i = i < 0 ? -i : 2 * (extent - 1) - i;
    if (mode == Pad::symmetric) i = i < 0 ? -i - 1 : 2 * extent - 1 - i;
  }
  return i;
}

template <class Space, class X>
auto rolled_or_padded(Random& random, const Chain<X>& source) {
  const NaiveArray& old = source.naive;
  const int axis = random_axis(random, old.shape);
  const std::int64_t extent = old.shape[axis];
  const bool rolls = extent == 0 || random.one_in(3);
  const Pad mode = rolls ? Pad::wrap : static_cast<Pad>(random.between(0, 3));
  const std::int64_t before = random.between(rolls ? -20 : 0, random.one_in(3) ? 20 : 2);
  const std::int64_t after = rolls ? -before : random.between(0, random.one_in(3) ? 20 : 2);
  return checked<Space>(
      random, rolls ? roll(source.x, before, axis) : pad(source.x, axis, before, after, mode),
      NaiveArray::of(replaced(old.shape, axis, before + extent + after), [&](const Shape& i) {
        return old.at(replaced(i, axis, continued(i[axis] - before, extent, mode)));
      }));
}

template <class Space, class X>
auto filled(Random& random, const Chain<X>& source) {
  const NaiveArray& old = source.naive;
  const int axis = random_axis(random, old.shape);
  const std::int64_t before = random.between(0, 2);
  const std::int64_t after = random.between(0, 2);
  return checked<Space>(
      random, pad(source.x, axis, before, after, -7),
      NaiveArray::of(replaced(old.shape, axis, before + old.shape[axis] + after), [&](Shape i) {
        i[axis] -= before;
        return i[axis] < 0 || i[axis] >= old.shape[axis] ? -7 : old.at(i);
      }));
}

template <class Space, class X>
auto taken(Random& random, const Chain<X>& source) {
  const NaiveArray& old = source.naive;
  const int axis = random_axis(random, old.shape);
  const std::int64_t extent = old.shape[axis];
  const auto picks = random_array<Space>(random, {extent == 0 ? 0 : 5}, 2 * extent + (extent == 0));
  return checked<Space>(
      random, take(source.x, lazy_of(picks.x) - extent, axis),
      NaiveArray::of(replaced(old.shape, axis, picks.naive.shape[0]), [&](const Shape& i) {
        return old.at(replaced(i, axis, picks.naive.at({i[axis]}) % extent));
      }));
}

template <class Space, class X>
auto taken_along_axis(Random& random, const Chain<X>& source) {
  const NaiveArray& old = source.naive;
  const int axis = random_axis(random, old.shape);
  const Shape shape = replaced(old.shape, axis, old.shape[axis] == 0 ? 0 : 2);
  const auto picks = random_array<Space>(random, shape, std::max<std::int64_t>(old.shape[axis], 1));
  return checked<Space>(random, take_along_axis(source.x, lazy_of(picks.x), axis),
                        NaiveArray::of(shape, [&](const Shape& i) {
                          return old.at(replaced(i, axis, picks.naive.at(i)));
                        }));
}

/// Adds `arange` along the last axis, so that each gather reads one more leaf.
template <class X>
auto with_ramp(const Chain<X>& source) {
  const NaiveArray& old = source.naive;
  const auto x = source.x + arange(0, 1000 * old.shape[-1], 1000);
  return Chain<std::remove_const_t<decltype(x)>>{
      x, NaiveArray::of(old.shape, [&](const Shape& i) { return old.at(i) + 1000 * i[-1]; })};
}

TEMPLATE_LIST_TEST_CASE("chains of adaptors on lazy operands agree with a naive reference", "",
                        ExecutionSpaces) {
  for_each_seed(400, [](Random& random) {
    const auto source = random_array<TestType>(random, small_shape(random), 1000);
    const auto plain = checked<TestType>(random, lazy_of(source.x), source.naive);
    const auto once = rolled_or_padded<TestType>(random, with_ramp(plain));
    const auto twice = rolled_or_padded<TestType>(random, filled<TestType>(random, once));
    const auto picked = taken<TestType>(random, twice);

    const Shape shape = random_factors(random, element_count(picked.naive.shape));
    const Order order = random.one_in(2) ? Order::row_major : Order::column_major;
    const auto reshaped = checked<TestType>(random, reshape(picked.x, shape, order),
                                            picked.naive.reshaped(shape, order));
    const auto last = taken_along_axis<TestType>(random, with_ramp(reshaped));

    std::int64_t total = -1;
    sum(TestType{}, last.x, out(total));
    CHECK(total == std::reduce(last.naive.values.begin(), last.naive.values.end()));
  });
}

}  // namespace
}  // namespace kufunc::test
