// Which element an index names, and in what order updates reach it.
#include <Kokkos_OffsetView.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <numeric>

#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace kufunc::test {

/// Gives 0 so many times, and then an index that is far out of bounds.
struct Fickle {
  std::int64_t* calls;
  std::int64_t good_calls;

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t i) const {
    return Kokkos::atomic_fetch_add(calls, std::int64_t{1}) < good_calls ? 0 : 4 + i % 100;
  }
};

namespace {

using IndexSpace = Kokkos::DefaultExecutionSpace;

auto starting_at(std::int64_t first, const Floats& values) {
  const auto plain = make_vector<IndexSpace>("cells", values);
  return Kokkos::Experimental::OffsetView<float*, Kokkos::LayoutRight, IndexSpace::memory_space>(
      plain, {first});
}

auto indices_of(const Ints& values) { return make_vector<IndexSpace>("indices", values); }

TEST_CASE("an OffsetView takes its own indices") {
  const auto total = subject_on<IndexSpace>(Subject::total);
  const auto cells = starting_at(-1, {0, 0, 0, 0});
  add.at(cells, indices_of({-1, 0, 0}), 1.0);
  CHECK(read_back(cells) == Floats{1, 2, 0, 0});
  total.at({cells, 2, 5});
  add.at(cells, lazy(indices_of({1})), 3.0);
  CHECK(read_back(cells) == Floats{1, 2, 3, 5});
  CHECK(read_back(positive(take(cells, indices_of({2, -1, 0})))) == Floats{5, 1, 2});
  CHECK(read_back<float>(total.reduceat({cells, indices_of({-1, 1})}).at(0)) == Floats{3, 8});
  CHECK(read_back(argmax(cells)) == Longs{2});
  CHECK(read_back(argmax(starting_at(10, {1, 7, 3}))) == Longs{11});

  CHECK_ERROR(IndexError,
              "add.at: argument 1 (\"indices\") holds the index -2, which is out of bounds for "
              "axis 0, whose indices run from -1 to 2",
              add.at(cells, indices_of({0, -2}), 1.0));
  CHECK_THROWS_AS(add.at(cells, lazy(indices_of({3})), 1.0), IndexError);
  CHECK_THROWS_AS(total.reduceat({cells, indices_of({3})}), IndexError);
  CHECK_THROWS_AS(positive(take(starting_at(0, {1, 2}), indices_of({-1}))), IndexError);
  CHECK_THROWS_AS(total.at({starting_at(5, {1, 2}), 0, 1}), IndexError);
  CHECK(read_back(cells) == Floats{1, 2, 3, 5});
}

TEST_CASE("nothing selected is no index") {
  const auto x = make_vector<IndexSpace, float>("x", {1, 2, 3});
  const auto none = where(make_filled<IndexSpace>("none", false, 3));
  const auto found = argmax(x, none);
  CHECK(read_back(found) == Longs{no_index});
  CHECK_ERROR(IndexError,
              "positive: take from \"x\" holds ku::no_index, which argmin and argmax give where "
              "nothing is selected",
              positive(take(x, found)));
  const auto total = subject_on<IndexSpace>(Subject::total);
  CHECK_THROWS_AS(total.at({x, found, 1}), IndexError);

  // In 32 bits it would wrap to 0.
  const auto narrow = make_filled<IndexSpace>("narrow", 0);
  argmax(x, none, out(narrow));
  CHECK_THROWS_AS(total.at({x, narrow, 1}), IndexError);
  int variable = 7;
  CHECK_THROWS_AS(argmax(x, none, out(variable)), OverflowError);
  CHECK(variable == 7);

  const auto byte = make_filled<IndexSpace, std::int8_t>("byte", 0);
  CHECK_ERROR(OverflowError,
              "argmax: output 0 (\"byte\") is int8, which cannot hold the indices of 200 elements",
              argmax(make_filled<IndexSpace>("x", 0.F, 200), out(byte)));
}

TEST_CASE("remainder.at applies its updates in order") {
  Ints indices = counting<int>(300, 1);
  Ints values = repeated(300, 5);
  indices[7] = indices[290] = 0;
  values[7] = 1606;
  values[290] = 2437;
  const auto cells = make_filled<IndexSpace>("cells", 100'003, 301);
  remainder.at(cells, indices_of(indices), make_vector<IndexSpace>("values", values));
  CHECK(read_back(cells).at(0) == 431);
}

TEMPLATE_LIST_TEST_CASE("at keeps the order of very many updates", "", ExecutionSpaces) {
  // A device sorts them in batches of 2^22.
  constexpr int count = (1 << 22) + 5000;
  constexpr int cell_count = 13;
  Random random(5);
  std::vector<std::int8_t> indices(count);
  Ints expected = repeated(cell_count, 0);
  for (std::int8_t& index : indices) {
    index = static_cast<std::int8_t>(random.between(0, cell_count - 1));
    int& cell = expected[static_cast<std::size_t>(index)];
    cell = static_cast<int>(3U * static_cast<unsigned>(cell) + static_cast<unsigned>(index));
  }
  const auto both = make_vector<TestType>("indices", indices);
  const auto cells = make_filled<TestType>("cells", 0, cell_count);
  subject_on<TestType>(Subject::chain, Kernels::of_device).at({cells, both, both});
  CHECK(read_back(cells) == expected);
}

TEMPLATE_LIST_TEST_CASE("at updates a target that outgrows the cache, with or without a mask", "",
                        ExecutionSpaces) {
  constexpr int cell_count = 400'000;
  constexpr int count = 10'001;
  const TestType exec;
  Random random(6);
  Ints indices(count);
  Ints expected = repeated(cell_count, 0);
  for (int& index : indices) {
    index = static_cast<int>(random.between(-cell_count, random.one_in(2) ? 0 : cell_count - 1));
    expected[static_cast<std::size_t>((index + cell_count) % cell_count)] +=
        index > 0 ? 2 * index : index;
  }
  const auto both = make_vector<TestType>("indices", indices);
  const auto cells = make_filled<TestType>("cells", 0, cell_count);
  add.at(exec, cells, both, both);
  add.at(exec, cells, both, both, where(greater(exec, both, 0)));
  CHECK((read_back(cells) == expected));
}

TEST_CASE("an index that changes after its check stays within bounds") {
  constexpr int count = 20'000;
  const auto calls = make_filled<IndexSpace, std::int64_t>("calls", 0);
  const auto fickle = vectorize("fickle", Fickle{calls.data(), count}).lazy(arange(count));
  const auto memory = make_filled<IndexSpace>("memory", 0.F, 200);
  const auto cells = slice(memory, 0, 0, 4);
  add.at(cells, fickle, 1);
  Floats found = read_back(memory);
  CHECK(std::accumulate(found.begin(), found.begin() + 4, 0.F) == count);
  CHECK(std::count(found.begin() + 4, found.end(), 0.F) == 196);

  const auto table = make_vector<IndexSpace>("table", counting<float>(200));
  Kokkos::deep_copy(calls, 0);
  found = read_back(positive(take(slice(table, 0, 0, 4), fickle)));
  CHECK(std::ranges::max(found) < 4);
}

}  // namespace
}  // namespace kufunc::test
