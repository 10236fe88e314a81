// What an application may rely on: accuracy, repeatability, concurrency, and what Kokkos Tools
// sees.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_container_properties.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <thread>
#include <vector>

#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/random.hpp"
#include "support/recorder.hpp"

namespace kufunc::test {
namespace {

/// The start of a vector, as a row-major matrix.
template <class V>
AnyView<typename V::memory_space> as_matrix(const V& flat, std::int64_t rows,
                                            std::int64_t columns) {
  return {flat.data(), dtype_of<typename V::value_type>, {rows, columns}, {columns, 1}};
}

/// The largest relative error of the sums along an axis of a matrix, or of all its running sums.
double worst_error(const Floats& terms, std::size_t columns, int along, const Floats& results) {
  const bool scans = results.size() == terms.size();
  const auto error = [](float found, double exact) {
    return std::isnan(found) ? 1 : std::abs(found - exact) / exact;
  };
  Doubles sums(along == 0 ? columns : terms.size() / columns);
  double worst = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const double exact = sums[along == 0 ? i % columns : i / columns] += terms[i];
    if (scans) worst = std::max(worst, error(results[i], exact));
  }
  for (std::size_t i = 0; i < sums.size() && !scans; ++i)
    worst = std::max(worst, error(results.at(i), sums[i]));
  return worst;
}

TEMPLATE_LIST_TEST_CASE("float32 sums are accurate and repeatable along every axis", "",
                        ExecutionSpaces) {
  // Nearly equal terms round the same way each time: a plain loop is off by thousands of epsilons.
  constexpr std::int64_t count = 1 << 20;
  constexpr double bound = 20 * double{std::numeric_limits<float>::epsilon()};
  Random random(1);
  Floats terms(count);
  for (float& term : terms) term = 0.1F + 1e-6F * static_cast<float>(random.between(0, 99));
  const auto flat = make_vector<TestType>("terms", terms);

  for (const Kernels kernels : kernels_on<TestType>()) {
    const auto total = subject_on<TestType>(Subject::total, kernels);
    for (const std::int64_t rows : {1, 4, 64}) {
      for (const int along : {0, 1}) {
        CAPTURE(kernels, rows, along);
        const std::int64_t columns = along == 0 ? rows : count / rows;
        const AnyOperand x = as_matrix(flat, count / columns, columns);
        const auto check = [&](const auto& call) {
          const Floats results = read_back<float>(call().at(0));
          CHECK(worst_error(terms, static_cast<std::size_t>(columns), along, results) < bound);
          CHECK((read_back<float>(call().at(0)) == results));
        };
        check([&] { return total.reduce({x}, {.axis = Shape{along}}); });
        check([&] { return total.accumulate({x}, {.axis = Shape{along}}); });
      }
    }
  }
}

TEMPLATE_LIST_TEST_CASE("a segment far longer than the others is accurate too", "",
                        ExecutionSpaces) {
  constexpr int short_ones = 1 << 18;
  const auto terms = make_filled<TestType>("terms", 0.1F, 4 * short_ones);
  const auto starts = make_vector<TestType>("starts", counting<int>(short_ones + 1));
  for (const Kernels kernels : kernels_on<TestType>()) {
    const auto sums = subject_on<TestType>(Subject::total, kernels).reduceat({terms, starts});
    const double error = read_back<float>(sums.at(0)).back() / (3 * short_ones * double{0.1F}) - 1;
    CHECK(std::abs(error) < 64 * double{std::numeric_limits<float>::epsilon()});
  }
}

TEMPLATE_LIST_TEST_CASE("a user's ufunc loses no term to a race", "", ExecutionSpaces) {
  const ViewIn<TestType, float, 1> ones("ones", 10'000'000);
  Kokkos::deep_copy(ones, 1);
  for (const Kernels kernels : kernels_on<TestType>()) {
    const auto total = subject_on<TestType>(Subject::total, kernels);
    CHECK(read_back<float>(total.reduce({ones}).at(0)) == Floats{1e7F});
  }
}

TEMPLATE_LIST_TEST_CASE("at drops only the updates that change nothing", "", ExecutionSpaces) {
  // There are more cells than a table holds, and a tally absorbs a term of -1.
  constexpr int cells = 10'000;
  constexpr int count = 20 * cells + 7;
  Ints places(count);
  Ints terms(count);
  Ints expected(cells, 1);
  for (std::size_t i = 0; i < count; ++i) {
    places[i] = static_cast<int>(i * i % 10'007 % cells);
    terms[i] = static_cast<int>(i % 3) - 2;
    expected[static_cast<std::size_t>(places[i])] += terms[i] + 1;
  }
  for (const Kernels kernels : kernels_on<TestType>()) {
    const auto target = make_filled<TestType>("target", 1, cells);
    subject_on<TestType>(Subject::tally, kernels)
        .at({target, make_vector<TestType>("places", places),
             make_vector<TestType>("terms", terms)});
    CHECK((read_back(target) == expected));
  }
}

TEMPLATE_LIST_TEST_CASE("host threads and their instances do not share a workspace", "",
                        ExecutionSpaces) {
  constexpr int count = 1 << 20;
  constexpr int rounds = 1000;
  const auto total = subject_on<TestType>(Subject::total);
  const std::array inputs{make_filled<TestType>("ones", 1.0F, count),
                          make_filled<TestType>("twos", 2.0F, count)};
  const auto parts = Kokkos::Experimental::partition_space(TestType{}, 1, 1);

  for (const bool share_instance : {false, true}) {
    CAPTURE(share_instance);
    const std::array sums{make_filled<TestType>("sums", 0.0F, rounds),
                          make_filled<TestType>("sums", 0.0F, rounds)};
    const auto work = [&](std::size_t i) {
      for (int turn = 0; turn < rounds; ++turn)
        total.reduce(parts[share_instance ? 0 : i], {inputs[i]},
                     {.out = {select(sums[i], 0, turn)}});
    };
    std::thread other(work, 1);
    work(0);
    other.join();
    CHECK(read_back(sums[0]) == repeated(rounds, 1'048'576.0F));
    CHECK(read_back(sums[1]) == repeated(rounds, 2'097'152.0F));
  }
}

TEMPLATE_LIST_TEST_CASE("after its first use a method neither allocates nor fences", "",
                        ExecutionSpaces) {
  constexpr int count = 1 << 19;
  const auto exec = new_instance<TestType>();
  const auto total = subject_on<TestType>(Subject::total);
  const AnyOperand x = make_filled<TestType>("x", 1.0F, count);
  const AnyOperand indices = make_filled<TestType>("indices", 1, count);
  const AnyOperand starts = make_vector<TestType, int>("starts", {0, 5});
  const AnyOperand pair = make_filled<TestType>("pair", 0.0F, 2);
  const AnyOperand one = make_filled<TestType>("one", 0.0F);

  const auto check = [&](const std::string& name, const auto& call) {
    CAPTURE(name);
    release_workspace(exec);
    for (const Allocation& allocation : record(call).allocations)
      CHECK(allocation.label == "kufunc::workspace");
    const Events events = record(call);
    CHECK_THAT(labels(events.allocations), Catch::Matchers::IsEmpty());
    CHECK_THAT(labels(events.fences), Catch::Matchers::IsEmpty());
    CHECK(events.deep_copies.empty());
    CHECK(!events.kernels.empty());
    for (const Launch& kernel : events.kernels) {
      CAPTURE(kernel.label);
      CHECK(kernel.label.starts_with("kufunc::" + name + "::"));
      CHECK(kernel.device_id == device_id(exec));
    }
  };
  check("total.reduce", [&] { total.reduce(exec, {x}, {.out = {one}, .initial = 2}); });
  check("total.accumulate", [&] { total.accumulate(exec, {x}, {.out = {x}}); });
  check("total.reduceat",
        [&] { total.reduceat(exec, {x, starts}, {.out = {pair}, .unchecked = true}); });
  check("total.at", [&] { total.at(exec, {pair, indices, x}, {.unchecked = true}); });
}

TEMPLATE_LIST_TEST_CASE("the workspace is at most 1% of a large input", "", ExecutionSpaces) {
  constexpr std::int64_t count = 1 << 21;
  const TestType exec;
  const ViewIn<TestType, float, 1> flat("flat", count);
  std::uint64_t largest = 0;
  for (const Kernels kernels : kernels_on<TestType>()) {
    const auto total = subject_on<TestType>(Subject::total, kernels);
    for (std::int64_t rows = 1; rows <= count; rows *= 8) {
      for (const int along : {0, 1}) {
        CAPTURE(kernels, rows, along);
        const AnyOperand x = as_matrix(flat, rows, count / rows);
        release_workspace(exec);
        const Events events = record([&] {
          total.reduce(exec, {x}, {.axis = Shape{along}});
          total.accumulate(exec, {x}, {.out = {x}, .axis = Shape{along}});
        });
        std::uint64_t bytes = 0;
        for (const Allocation& allocation : events.allocations)
          bytes += allocation.label == "kufunc::workspace" ? allocation.bytes : 0;
        CHECK(bytes <= count * sizeof(float) / 100);
        largest = std::max(largest, bytes);
      }
    }
  }
  CHECK(largest > 0);
}

TEMPLATE_LIST_TEST_CASE("at reads its indices and values before it writes", "", ExecutionSpaces) {
  constexpr int count = 50'000;
  for (const Kernels kernels : kernels_on<TestType>()) {
    const auto x = make_vector<TestType>("x", counting<int>(count, count - 1, -1));
    subject_on<TestType>(Subject::minus, kernels).at({x, x, x});
    CHECK((read_back(x) == counting<int>(count, count - 1, -2)));
  }
}

TEMPLATE_LIST_TEST_CASE("operands of a method may lie in different memories", "", ExecutionSpaces) {
  using Remote = RemoteMemory<TestType>;
  const auto total = subject_on<TestType>(Subject::total);
  const auto local = make_vector<TestType, float>("local", {1, 2, 4});
  const auto remote = make_vector<Remote, float>("remote", {10, 20, 40});
  const auto one = make_filled<Remote>("one", 100.0F);
  total.reduce({local}, {.out = {one}, .initial = one});
  CHECK(read_back(one) == Floats{107});
  total.at({local, make_vector<Remote, int>("indices", {2, 2, 0}), remote});
  CHECK(read_back(local) == Floats{41, 2, 34});
  total.at({remote, 1, select(local, 0, 1)});
  CHECK(read_back(remote) == Floats{10, 22, 40});
}

}  // namespace
}  // namespace kufunc::test
