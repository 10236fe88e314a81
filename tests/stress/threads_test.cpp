// Many threads and many instances. ./dev thread-check runs these under ThreadSanitizer.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <future>
#include <vector>

#include "functions.hpp"
#include "heap.hpp"
#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

constexpr std::int64_t grid_rows = 130;
constexpr std::int64_t grid_columns = 260;

/// Arrays of its own, and calls that need every kind of temporary memory.
template <class Space>
class Caller {
 public:
  explicit Caller(double value)
      : value_(value), x_(make_filled<Space>("x", value, grid_rows, grid_columns)) {}

  /// Whether the total was right. It also adds 1 to each of `counts`, which others may share.
  template <class Counts>
  bool run(const Space& exec, const Registry<Space>& functions, const Counts& counts) const {
    const AnyUfunc<Space>& plus = functions.at("plus");
    plus(exec, {x_, transpose(ones_)}, {.out = {y_}});
    plus(exec, {y_, flip(y_, 1)}, {.out = {y_}});
    functions.at("reverse")(exec, {y_}, {.out = {z_}});
    plus.accumulate(exec, {z_}, {.out = {y_}});
    plus.at(exec, {counts, cells_, 1});
    double total = 0;
    add.reduce(exec, y_, all_axes, out(total));
    return total == (value_ + 1) * grid_columns * grid_rows * (grid_rows + 1);
  }

 private:
  using Matrix = ViewIn<Space, double, 2>;

  double value_;
  Matrix x_;
  Matrix y_ = make_filled<Space>("y", 0.0, grid_rows, grid_columns);
  Matrix z_ = make_filled<Space>("z", 0.0, grid_rows, grid_columns);
  ViewIn<Space, int, 2> ones_ = make_filled<Space>("ones", 1, grid_columns, grid_rows);
  ViewIn<Space, int, 1> cells_ = make_vector<Space>("cells", counting<int>(grid_columns));
};

TEMPLATE_LIST_TEST_CASE("eight host threads call at once", "[threads]", ExecutionSpaces) {
  constexpr int threads = 8;
  constexpr int rounds = 20;
  const auto functions = stress_functions<TestType>();
  for (const bool share_instance : {false, true}) {
    CAPTURE(share_instance);
    const auto counts = make_filled<TestType>("counts", 0.0, grid_columns);
    std::vector<std::future<int>> right_rounds;
    for (int thread = 0; thread < threads; ++thread) {
      const auto work = [&, caller = Caller<TestType>(thread),
                         exec = share_instance ? TestType{} : new_instance<TestType>()] {
        int right = 0;
        for (int turn = 0; turn < rounds; ++turn) {
          right += caller.run(exec, functions, counts) ? 1 : 0;
          if (turn % 4 == 0) release_workspace(exec);
        }
        return right;
      };
      right_rounds.push_back(std::async(std::launch::async, work));
    }
    for (auto& right : right_rounds) CHECK(right.get() == rounds);
    CHECK(read_back(counts) == repeated<double>(grid_columns, threads * rounds));
  }
}

TEMPLATE_LIST_TEST_CASE("each thread's check sees only its own indices", "[threads]",
                        ExecutionSpaces) {
  constexpr int threads = 6;
  constexpr int rounds = 300;
  const auto plus = stress_functions<TestType>().at("plus");
  std::vector<std::future<int>> mistakes;
  for (int thread = 0; thread < threads; ++thread) {
    // One thread's good indices are bad for those before it, and its bad ones good for those after.
    const int size = 100 * (thread + 1);
    const auto work = [&, cells = make_filled<TestType>("cells", 0.0, size),
                       good = make_vector<TestType>("good", counting<int>(size)),
                       bad = make_vector<TestType>("bad", counting<int>(size, 1))] {
      int wrong = 0;
      for (int turn = 0; turn < rounds; ++turn) {
        const bool is_good = (turn + static_cast<int>(cells.size()) / 100) % 3 != 0;
        try {
          plus.at(TestType{}, {cells, is_good ? good : bad, 1});
          wrong += is_good ? 0 : 1;
        } catch (const IndexError&) {
          wrong += is_good ? 1 : 0;
        }
      }
      return wrong;
    };
    mistakes.push_back(std::async(std::launch::async, work));
  }
  for (auto& wrong : mistakes) CHECK(wrong.get() == 0);
}

/// Intel's SYCL run-time itself keeps a little for each queue that it has had.
template <class Space>
std::int64_t growth_without_kufunc(int instances) {
  const auto x = make_filled<Space>("x", 0.0, grid_columns);
  const std::int64_t before = heap::live_allocations();
  for (int i = 0; i < instances; ++i) {
    const auto exec = new_instance<Space>();
    Kokkos::deep_copy(exec, x, 1.0);
    exec.fence();
  }
  return heap::live_allocations() - before;
}

TEMPLATE_LIST_TEST_CASE("short-lived instances leave a bounded workspace behind", "[threads]",
                        ExecutionSpaces) {
  const auto functions = stress_functions<TestType>();
  const auto counts = make_filled<TestType>("counts", 0.0, grid_columns);
  const Caller<TestType> caller(3);
  // Kokkos numbers a device's instances by their addresses, in a map that only grows.
  std::uint32_t numbered = 0;
  const auto live_after = [&](int instances) {
    for (int i = 0; i < instances; ++i) {
      const auto exec = new_instance<TestType>();
      if (!is_host<TestType>) numbered = std::max(numbered, exec.impl_instance_id());
      REQUIRE(caller.run(exec, functions, counts));
    }
    return heap::live_allocations() - numbered;
  };
  // 40 is more than Pool::max_foreign_blocks. A leak would grow by at least one for each further
  // instance.
  const std::int64_t settled = live_after(40);
  const std::int64_t growth = live_after(160) - settled;
  CHECK(growth - growth_without_kufunc<TestType>(160) < 80);
  CHECK(read_back(counts) == repeated<double>(grid_columns, 200));
}

}  // namespace
}  // namespace kufunc::test
