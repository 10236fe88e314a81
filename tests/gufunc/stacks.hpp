#pragma once

#include <kufunc/scalars/float16.hpp>
#include <kufunc/views/any_view.hpp>

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/arrays.hpp"
#include "support/problem.hpp"

// Random stacks of slices in one block of memory, and what a gufunc should make of them. Values are
// small whole numbers, so every order of summation gives the same bits.
namespace kufunc::test {

using Number = std::complex<double>;

inline Number load_number(DType dtype, const std::byte* from) {
  return visit_dtype(dtype, [&]<class T>(std::type_identity<T>) -> Number {
    if constexpr (requires(T value) { value.imag(); }) {
      return {load<T>(from).real(), load<T>(from).imag()};
    } else {
      return static_cast<float>(load<T>(from));
    }
  });
}

/// Integers wrap.
inline void store_number(DType dtype, std::byte* to, Number number) {
  visit_dtype(dtype, [&]<class T>(std::type_identity<T>) {
    if constexpr (requires(T value) { value.imag(); }) {
      store(to, T(Kokkos::complex<double>(number)));
    } else if constexpr (std::is_integral_v<T>) {
      store(to, static_cast<T>(static_cast<std::int64_t>(number.real())));
    } else {
      store(to, static_cast<T>(static_cast<float>(number.real())));
    }
  });
}

struct Stack {
  DType dtype;
  Shape core;
};

/// Every array has its core axes last, and the problem's shape is that of the loop.
struct Stacks : Problem {
  std::vector<Shape> cores;
};

inline Shape joined(Shape outer, const Shape& core) {
  for (const std::int64_t extent : core) outer.push_back(extent);
  return outer;
}

inline Shape part_of(const Shape& shape, int first, int last) {
  Shape part;
  for (int axis = first; axis < last; ++axis) part.push_back(shape[axis]);
  return part;
}

/// Some axes have extent 1 or stride 0, or are missing. Core axes can only have stride 0.
inline Layout random_shared_layout(Random& random, const Shape& loop, const Shape& core,
                                   const Shape& order) {
  const Shape shape = joined(loop, core);
  Shape stored = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (random.one_in(axis < loop.rank() ? 2 : 8)) stored[axis] = 1;
  }
  const Layout full = random_layout(random, stored, order);
  Layout layout{{}, {}, full.first, full.span};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool may_shrink = axis < loop.rank() && stored[axis] == 1;
    if (may_shrink && layout.shape.rank() == 0 && random.one_in(2)) continue;
    layout.shape.push_back(may_shrink && !random.one_in(3) ? 1 : shape[axis]);
    layout.strides.push_back(stored[axis] == 1 ? 0 : full.strides[axis]);
  }
  return layout;
}

inline void fill_randomly(Random& random, Bytes& memory, const Placement& array) {
  // Unless truth is rare, every long sum of it is true.
  const int rarity = random.pick(std::array{2, 6, 40});
  const auto small = [&] { return static_cast<double>(random.between(-3, 3)); };
  for (std::int64_t at = array.start; at < array.end(); at += array.type.size) {
    const Number number = array.type.dtype == DType::bool_ ? Number(random.one_in(rarity) ? 1 : 0)
                                                           : Number{small(), small()};
    store_number(array.type.dtype, memory.data() + at, number);
  }
}

/// Sometimes the first output lies on top of the last input. A host buffers column-major stacks, so
/// those are made more often than chance would.
inline Stacks random_stacks(Random& random, const Shape& loop, const std::vector<Stack>& operands,
                            std::size_t input_count) {
  constexpr std::int64_t guard = 64;
  Stacks stacks{{loop, {}, input_count, {}}, {}};
  const bool is_plain = random.one_in(3);
  const Order plain_order = random.one_in(2) ? Order::row_major : Order::column_major;
  std::int64_t end = 0;
  for (const auto& [dtype, core] : operands) {
    const std::size_t i = stacks.arrays.size();
    const Shape shape = joined(loop, core);
    const Shape order = random_axis_order(random, shape.rank());
    Layout layout{shape, dense_strides(shape, plain_order), 0, element_count(shape)};
    if (i < input_count && random.one_in(4)) {
      layout = random_shared_layout(random, loop, core, order);
    } else if (!is_plain) {
      layout = random_layout(random, shape, order);
    }

    const auto size = static_cast<std::int64_t>(size_of(dtype));
    std::int64_t start = (end / guard + 2) * guard;
    if (i == input_count && stacks.arrays.back().type.dtype == dtype && random.one_in(6))
      start = stacks.arrays.back().start;
    if (random.one_in(3)) start += random.between(1, 3) * size;
    stacks.arrays.push_back({layout, {size, size, dtype}, start});
    stacks.cores.push_back(core);
    end = std::max(end, stacks.arrays.back().end());
  }
  stacks.memory = random_memory(random, end + guard);
  for (const Placement& array : stacks.arrays) fill_randomly(random, stacks.memory, array);
  return stacks;
}

/// One slice of each operand, row-major. The outputs arrive holding their old values.
using Slices = std::vector<std::vector<Number>>;

/// The memory after the call, found the naive way.
inline Bytes expected_stacks(const Stacks& stacks, const std::function<void(Slices&)>& reference) {
  const std::size_t count = stacks.arrays.size();
  std::vector<std::vector<std::int64_t>> starts;
  std::vector<std::vector<std::int64_t>> elements;
  for (std::size_t i = 0; i < count; ++i) {
    const Placement& array = stacks.arrays[i];
    const int outer = array.shape.rank() - stacks.cores[i].rank();
    Strides steps = Strides::filled(stacks.shape.rank() - outer, 0);
    for (int axis = 0; axis < outer; ++axis)
      steps.push_back(array.shape[axis] == 1 ? 0 : array.strides[axis]);
    starts.push_back(element_offsets(stacks.shape, steps));
    elements.push_back(
        element_offsets(stacks.cores[i], part_of(array.strides, outer, array.shape.rank())));
  }

  Bytes after = stacks.memory;
  Slices slices(count);
  for (std::size_t slice = 0; slice < starts[0].size(); ++slice) {
    const auto offset_of = [&](std::size_t i, std::size_t k) {
      const Placement& array = stacks.arrays[i];
      return array.offset() + (starts[i][slice] + elements[i][k]) * array.type.size;
    };
    for (std::size_t i = 0; i < count; ++i) {
      slices[i].resize(elements[i].size());
      for (std::size_t k = 0; k < slices[i].size(); ++k)
        slices[i][k] =
            load_number(stacks.arrays[i].type.dtype, stacks.memory.data() + offset_of(i, k));
    }
    reference(slices);
    for (std::size_t i = stacks.input_count; i < count; ++i) {
      for (std::size_t k = 0; k < slices[i].size(); ++k)
        store_number(stacks.arrays[i].type.dtype, after.data() + offset_of(i, k), slices[i][k]);
    }
  }
  return after;
}

/// Up to `most_rank` axes, with about `max_slices` elements at most.
inline Shape random_loop(Random& random, int most_rank, std::int64_t max_slices) {
  Shape loop = Shape::filled(static_cast<int>(random.between(0, most_rank)), 1);
  for (const std::int64_t axis : random_axis_order(random, loop.rank())) {
    const std::int64_t room = std::max<std::int64_t>(max_slices / element_count(loop), 1);
    loop[static_cast<int>(axis)] =
        random.between(1, random.one_in(2) ? room : std::min<std::int64_t>(room, 5));
  }
  if (loop.rank() > 0 && random.one_in(30)) loop[0] = 0;
  return loop;
}

}  // namespace kufunc::test
