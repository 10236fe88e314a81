// Element types that hardware has no atomics for, and a user's own.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <vector>

#include "subjects.hpp"
#include "support/arrays.hpp"

namespace kufunc::test {

struct Triple {
  int x, y, z;
  friend bool operator==(const Triple&, const Triple&) = default;
};

struct TripleSum {
  KOKKOS_FUNCTION Triple operator()(Triple a, Triple b) const {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
};

namespace {

constexpr auto triple_sum = vectorize("triple_sum", TripleSum{}).with_identity(Triple{0, 0, 0});

/// 0, 1, ..., cells - 1, over and over.
template <class Space>
auto cycling(int count, int cells) {
  Ints indices = counting<int>(count);
  for (int& index : indices) index %= cells;
  return make_vector<Space>("indices", indices);
}

TEMPLATE_LIST_TEST_CASE("at updates adjacent bytes without loss", "", ExecutionSpaces) {
  // The second count wraps around to 100 too.
  for (const int each : {100, 256 * 400 + 100}) {
    const auto cells = make_filled<TestType, std::int8_t>("cells", 0, 7);
    add.at(TestType{}, slice(cells, 0, 1, 5, 1), cycling<TestType>(4 * each, 4), 1);
    CHECK(read_back(cells) == std::vector<std::int8_t>{0, 100, 100, 100, 100, 0, 0});
  }
}

TEMPLATE_LIST_TEST_CASE("at updates adjacent float16 without loss", "", ExecutionSpaces) {
  constexpr int count = 101;
  const auto cells = make_filled<TestType>("cells", float16(48), count);
  add.at(TestType{}, cells, cycling<TestType>(2000 * count, count), 1);
  for (const float16 cell : read_back(cells)) CHECK(static_cast<float>(cell) == 2048);
}

TEMPLATE_LIST_TEST_CASE("at carries between the halves of a long integer", "", ExecutionSpaces) {
  constexpr int each = 30'000;
  constexpr std::int64_t below_carry = 0xffff'fff0;
  const auto cells = make_filled<TestType>("cells", std::int64_t{1}, 3);
  const auto terms = make_vector<TestType>("terms", Longs{below_carry, -3, 5 * below_carry});
  const auto indices = cycling<TestType>(3 * each, 3);
  add.at(TestType{}, cells, indices, eval(TestType{}, take(terms, indices)));
  CHECK(read_back(cells) ==
        Longs{1 + each * below_carry, 1 - 3 * each, 1 + below_carry * 5 * each});
}

TEMPLATE_LIST_TEST_CASE("at updates a complex cell without loss", "", ExecutionSpaces) {
  using Value = Kokkos::complex<double>;
  for (const int count : {1000, 200'000}) {
    std::vector<Value> values;
    for (const double i : counting<double>(count)) values.emplace_back(-i, 2 * i);
    const auto cell = make_filled<TestType>("cell", Value(), 1);
    add.at(TestType{}, cell, cycling<TestType>(count, 1), make_vector<TestType>("values", values));
    const double total = 0.5 * count * (count - 1);
    CHECK(read_back(cell).at(0) == Value(-total, 2 * total));
  }
}

TEMPLATE_LIST_TEST_CASE("every method takes a user's type of 12 bytes", "", ExecutionSpaces) {
  using Triples = std::vector<Triple>;
  const TestType exec;
  const auto times = [](int n) { return Triple{n, 2 * n, -n}; };
  constexpr int count = 300'000;
  const auto x = make_filled<TestType>("x", times(1), count);

  CHECK(read_back(triple_sum.reduce(exec, x, initial(times(5)))) == Triples{times(count + 5)});

  Triples running;
  for (const int n : counting<int>(count + 1)) running.push_back(times(n));
  CHECK((read_back(triple_sum.accumulate(exec, x, include_initial)) == running));

  const auto starts = make_vector<TestType, int>("starts", {0, 7});
  CHECK(read_back(triple_sum.reduceat(exec, x, starts)) == Triples{times(7), times(count - 7)});

  const auto cells = make_filled<TestType>("cells", times(1), 3);
  triple_sum.at(exec, cells, cycling<TestType>(count, 3), x);
  CHECK(read_back(cells) == repeated(3, times(count / 3 + 1)));
}

}  // namespace
}  // namespace kufunc::test
