#include <kufunc/device/atomic.hpp>
#include <kufunc/device/launch.hpp>
#include <kufunc/views/adaptors.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include "support/arrays.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

enum class Op : std::uint8_t {
  add,
  sub,
  max,
  min,
  nanmax,
  nanmin,
  bit_and,
  bit_or,
  bit_xor,
  exch,
  cas,
  inc,
  dec
};

template <class T>
constexpr int op_count = std::floating_point<T> ? 6 : 11 + 2 * int{std::unsigned_integral<T>};

/// `cas` expects the value's lowest two bits.
template <class V, class T>
KOKKOS_FUNCTION T apply_atomic(Op op, const V& cells, int row, int column, T value) {
  if constexpr (std::unsigned_integral<T>) {
    if (op == Op::inc) return atomic::inc(cells, {row, column}, value);
    if (op == Op::dec) return atomic::dec(cells, {row, column}, value);
  }
  if constexpr (std::integral<T>) {
    if (op == Op::bit_and) return atomic::bit_and(cells, {row, column}, value);
    if (op == Op::bit_or) return atomic::bit_or(cells, {row, column}, value);
    if (op == Op::bit_xor) return atomic::bit_xor(cells, {row, column}, value);
    if (op == Op::exch) return atomic::exch(cells, {row, column}, value);
    if (op == Op::cas) return atomic::cas(cells, {row, column}, value & 3, value >> 2 & 3);
  }
  if (op == Op::max) return atomic::max(cells, {row, column}, value);
  if (op == Op::min) return atomic::min(cells, {row, column}, value);
  if (op == Op::nanmax) return atomic::nanmax(cells, {row, column}, value);
  if (op == Op::nanmin) return atomic::nanmin(cells, {row, column}, value);
  return op == Op::add ? atomic::add(cells, {row, column}, value)
                       : atomic::sub(cells, {row, column}, value);
}

template <std::floating_point T>
T stored_by(Op op, T cell, T value) {
  if (op == Op::add) return cell + value;
  if (op == Op::sub) return cell - value;
  if (std::isnan(cell)) return op == Op::nanmax || op == Op::nanmin ? value : cell;
  if (std::isnan(value) || value == cell) return cell;
  return op == Op::max || op == Op::nanmax ? std::fmax(cell, value) : std::fmin(cell, value);
}

template <std::integral T>
T stored_by(Op op, T cell, T value) {
  using Bits = std::make_unsigned_t<T>;
  switch (op) {
    case Op::add: return static_cast<T>(static_cast<Bits>(cell) + static_cast<Bits>(value));
    case Op::sub: return static_cast<T>(static_cast<Bits>(cell) - static_cast<Bits>(value));
    case Op::max:
    case Op::nanmax: return std::max(cell, value);
    case Op::min:
    case Op::nanmin: return std::min(cell, value);
    case Op::bit_and: return cell & value;
    case Op::bit_or: return cell | value;
    case Op::bit_xor: return cell ^ value;
    case Op::exch: return value;
    case Op::cas: return cell == (value & 3) ? value >> 2 & 3 : cell;
    case Op::inc: return cell >= value ? 0 : cell + 1;
    default: return cell == 0 || cell > value ? value : cell - 1;
  }
}

constexpr int cell_count = 6;
constexpr int update_count = 1 << 14;

/// Update i goes to cell i % 6 of a 2 x 3 array, which every other one names from the end.
template <class Space, class T>
struct Contend {
  Op op;
  ViewIn<Space, T, 2> cells;
  ViewIn<Space, T, 1> values;
  ViewIn<Space, T, 1> found;

  template <class V>
  KOKKOS_FUNCTION void update(const V& target, int i) const {
    const int wraps = i / cell_count % 2;
    found(i) =
        apply_atomic(op, target, i % cell_count / 3 - 2 * wraps, i % 3 - 3 * wraps, values(i));
  }
};

template <class Space, class T>
struct InPlace : Contend<Space, T> {
  KOKKOS_FUNCTION void operator()(int i) const { this->update(this->cells, i); }
};

template <class Space, class T>
struct InShared : Contend<Space, T> {
  KOKKOS_FUNCTION void operator()(const device::Block<Space>& block,
                                  const device::SharedArray<T, 2, 3>& shared) const {
    block.for_each_thread([&](const device::Thread& thread) {
      if (thread.rank < cell_count) shared.data()[thread.rank] = this->cells.data()[thread.rank];
    });
    block.sync();
    block.for_each_thread([&](const device::Thread& thread) {
      for (int i = thread.rank; i < update_count; i += block.size().x) this->update(shared, i);
    });
    block.sync();
    block.for_each_thread([&](const device::Thread& thread) {
      if (thread.rank < cell_count) this->cells.data()[thread.rank] = shared.data()[thread.rank];
    });
  }
};

/// They drift outwards, so that extremes keep changing.
template <class T>
std::vector<T> operands_for(Op op, Random& random) {
  std::vector<T> values;
  for (std::int64_t i = 0; i < update_count; ++i) {
    const std::int64_t drifting = random.between(-i % 4096, i % 4096);
    if constexpr (std::floating_point<T>) {
      const bool is_nan = op > Op::sub && random.one_in(5);
      values.push_back(is_nan ? std::numeric_limits<T>::quiet_NaN()
                              : static_cast<T>(drifting) / (random.one_in(2) ? 8 : -8));
    } else {
      const std::uint64_t wide = op < Op::inc && random.one_in(2) ? random.bits() : 0;
      values.push_back(static_cast<T>(op < Op::inc ? wide + static_cast<std::uint64_t>(drifting)
                                                   : random.bits() % 40));
    }
  }
  return values;
}

/// If the updates happened one after another, each value that was stored was later found once, by
/// an update or at the end. A lost update or a stale result leaves that out of balance.
template <class Space, class T>
void check_contention(bool in_shared) {
  Random random(7);
  for (int number = 0; number < op_count<T>; ++number) {
    const auto op = static_cast<Op>(number);
    CAPTURE(number, in_shared, dtype_of<T>);
    std::vector<T> first = counting<T>(cell_count, op == Op::cas ? 0 : -2);
    if (std::floating_point<T> && op > Op::sub) first[0] = std::numeric_limits<T>::quiet_NaN();
    const std::vector<T> values = operands_for<T>(op, random);
    const Contend<Space, T> work{op, make_view<Space>("cells", first, 2, 3),
                                 make_vector<Space>("values", values),
                                 make_vector<Space>("found", values)};
    if (in_shared) {
      device::launch(Space{}, "contend", {1, 256}, InShared<Space, T>{work});
    } else {
      Kokkos::parallel_for(Kokkos::RangePolicy<Space, int>(0, update_count),
                           InPlace<Space, T>{work});
    }

    std::map<std::pair<std::size_t, detail::BitsOf<T>>, int> balance;
    const auto count = [&](std::size_t i, T value, int change) {
      balance[{i % cell_count, std::bit_cast<detail::BitsOf<T>>(value)}] += change;
    };
    const std::vector<T> found = read_back(work.found);
    const std::vector<T> last = read_back(work.cells);
    for (std::size_t i = 0; i < found.size(); ++i) {
      count(i, found[i], -1);
      count(i, stored_by(op, found[i], values[i]), 1);
    }
    for (std::size_t i = 0; i < last.size(); ++i) {
      count(i, first[i], 1);
      count(i, last[i], -1);
    }
    CHECK(std::ranges::count_if(balance, [](const auto& entry) { return entry.second != 0; }) == 0);
  }
}

template <class Space, class... Ts>
void check_contention_on(bool in_shared) {
  (check_contention<Space, Ts>(in_shared), ...);
}

TEMPLATE_LIST_TEST_CASE("contended atomics act one after another", "", ExecutionSpaces) {
  for (const bool in_shared : {false, true})
    check_contention_on<TestType, int, unsigned, long long, std::uint64_t, float, double>(
        in_shared);
}

template <class Space>
struct OddIndices {
  StridedView<int, 1, typename Space::memory_space> flipped;
  ViewIn<Space, double, 3, Kokkos::LayoutLeft> cube;
  ViewIn<Space, float, 0> single;
  Kokkos::Experimental::OffsetView<int*, Kokkos::LayoutRight, typename Space::memory_space> centred;

  KOKKOS_FUNCTION void operator()(int /*once*/) const {
    atomic::add(flipped, 0U, 10.9);
    atomic::add(flipped, std::int8_t{-1}, 20);
    atomic::exch(flipped, 1, atomic::compare_and_swap(flipped, 13, 7));
    atomic::sub(cube, {-1, std::size_t{0}, 1L}, 1);
    atomic::max(single, {}, 0.0);
    atomic::add(centred, -1, 100);
    // As ints these would be -1 and 1000, and would win.
    atomic::min(flipped, 0, ~std::uint64_t{0} >> 1);
    atomic::nanmax(flipped, 0, 1000 - (std::int64_t{1} << 32));
  }
};

TEMPLATE_LIST_TEST_CASE("atomics take any view, index type and value type", "", ExecutionSpaces) {
  const auto vector = make_vector<TestType, int>("vector", {1, 2, 3});
  const OddIndices<TestType> kernel{
      flip(vector, 0),
      make_filled<TestType, double, Kokkos::LayoutLeft>("cube", 0., 2, 2, 2),
      make_filled<TestType>("single", -0.F),
      {vector, {-1}}};
  Kokkos::parallel_for(Kokkos::RangePolicy<TestType, int>(0, 1), kernel);
  CHECK(read_back(vector) == std::vector{121, 13, 7});
  CHECK(read_back(kernel.cube) == std::vector<double>{0, 0, 0, 0, 0, -1, 0, 0});
  CHECK(std::signbit(read_back(kernel.single)[0]));
}

}  // namespace
}  // namespace kufunc::test
