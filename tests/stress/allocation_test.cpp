// Memory runs out at each point of a call in turn.
#include <catch2/catch_test_macros.hpp>

#include <exception>
#include <functional>

#include "functions.hpp"
#include "heap.hpp"
#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

// Where there is a device, the arrays lie on it, and so every call is staged.
using Host = Kokkos::DefaultHostExecutionSpace;
using Remote = RemoteMemory<Host>;
using Array = ViewIn<Remote, double, 1>;

constexpr std::int64_t length = 1 << 16;

bool throws(const std::function<void()>& call) try {
  call();
  return false;
} catch (const std::exception&) {
  return true;
}

/// `call` writes to `memory`, and to nothing else.
template <class View>
void check_each_failure(const View& memory, const std::function<void()>& call) {
  const auto before = read_back(memory);
  const auto restore = [&] { Kokkos::deep_copy(memory, make_vector<Remote>("before", before)); };
  call();  // and so Kokkos has all that it keeps
  const auto expected = read_back(memory);
  REQUIRE((expected != before));
  restore();

  for (std::int64_t passed = 0;; ++passed) {
    CAPTURE(passed);
    release_workspace();
    const std::int64_t live = heap::live_allocations();
    heap::refuse_after(passed);
    const bool threw = throws(call);
    const bool refused = heap::relent();
    release_workspace();
    const std::int64_t leaked = heap::live_allocations() - live;

    CHECK(leaked == 0);
    REQUIRE(threw == refused);
    REQUIRE((read_back(memory) == (refused ? before : expected)));
    if (refused) continue;
    CHECK(passed > 0);
    return;
  }
}

Array numbers(std::int64_t count) {
  return make_vector<Remote>("numbers", counting<double>(count));
}

template <class View>
auto as_rows(const View& view, std::int64_t height, std::int64_t width) {
  using T = View::value_type;
  return ViewIn<Remote, T, 2>(view.data(), height, width);
}

TEST_CASE("an elementwise call that runs out of memory changes nothing") {
  const auto both = stress_functions<Host>().at("both");
  const Array x = numbers(2 * length);
  const auto low = slice(x, 0, 0, length);
  const auto high = slice(x, 0, length, 2 * length);
  SECTION("with overlap") {
    check_each_failure(x, [&] { both({flip(low, 0), flip(high, 0)}, {.out = {low, high}}); });
  }
  SECTION("with conversions, in several parts") {
    const auto ints = make_vector<Remote>("ints", counting<int>((1 << 22) + 100));
    const auto floats = make_filled<Remote>("floats", 0.0F, ints.size());
    const auto plus = stress_functions<Host>().at("plus");
    check_each_failure(floats, [&] { plus({ints, ints}, {.out = {floats}}); });
  }
}

TEST_CASE("a gufunc that runs out of memory changes nothing") {
  const auto reverse = stress_functions<Host>().at("reverse");
  const auto x = make_vector<Remote>("floats", counting<float>(length));
  const auto rows = as_rows(x, 4, length / 4);
  check_each_failure(x, [&] { reverse({flip(rows, 0)}, {.out = {rows}}); });
}

TEST_CASE("a reduction or scan that runs out of memory changes nothing") {
  const auto plus = stress_functions<Host>().at("plus");
  const Array x = numbers(16 * length);
  const auto rows = as_rows(x, 128, length / 8);
  const auto first_row = select(rows, 0, 0);
  SECTION("reduce") {
    check_each_failure(x, [&] { plus.reduce({rows}, {.out = {first_row}}); });
  }
  SECTION("accumulate") {
    check_each_failure(x, [&] { plus.accumulate({flip(rows, 0)}, {.out = {rows}}); });
  }
}

TEST_CASE("a scatter that runs out of memory changes nothing") {
  const Host exec;
  const auto cells = make_vector<Remote>("cells", counting<std::int64_t>(length));
  const Array values = numbers(length);
  const Array dense = numbers(length);
  const Array sparse = numbers(16 * length);
  check_each_failure(dense, [&] { add.at(exec, dense, cells, values); });
  for (const Array& target : {dense, sparse})
    check_each_failure(target, [&] { add.at(exec, target, cells, values, reproducible); });
}

}  // namespace
}  // namespace kufunc::test
