// Large calls with roll and pad, which are cut into boxes. A reshape hides its operand from that,
// and so gives the values that the chains' test compares with a naive reference.
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <array>

#include "support/arrays.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

/// The side of a square that is cut into boxes, and on a host into several bands.
template <class Space>
constexpr std::int64_t boxed_side = detail::RunsOnHost<Space> ? 200 : 2100;
static_assert(boxed_side<Kokkos::DefaultExecutionSpace> *
                  boxed_side<Kokkos::DefaultExecutionSpace> >
              (detail::RunsOnHost<Kokkos::DefaultExecutionSpace>
                   ? detail::HostTuning::Map::band_bytes / 8
                   : detail::DeviceTuning::Map::min_boxed_elements));

template <class Space, class X>
bool agrees_with_gathers(const X& x, bool transposes_output = false) {
  const auto gathered = eval(Space{}, reshape(x, x.extent(0), x.extent(1)));
  const auto memory = make_filled<Space>("boxed", std::int64_t{-1}, x.extent(0), x.extent(1));
  const auto boxed = transposes_output ? transpose(reshape(memory, x.extent(1), x.extent(0)))
                                       : transpose(memory, 0, 1);
  into(Space{}, boxed) = x;
  return array_equal(Space{}, boxed, gathered);
}

template <class Space>
auto numbered_square(std::int64_t side) {
  return eval(Space{}, reshape(arange(side * side), side, side));
}

TEMPLATE_LIST_TEST_CASE("boxes give what gathers give", "", ExecutionSpaces) {
  constexpr std::int64_t side = boxed_side<TestType>;
  const auto square = numbered_square<TestType>(side);
  for_each_seed(60, [&](Random& random) {
    const auto axis = [&] { return random.between(0, 1); };
    const auto distance = [&] { return random.between(0, random.one_in(2) ? 2 : side + 20); };
    const auto mode = [&] { return static_cast<Pad>(random.between(0, 3)); };
    const auto strided = [&](const auto& x) {
      const std::int64_t along = axis();
      return slice(x, along, {}, {}, random.pick(std::array<int, 5>{1, 1, -1, 2, -3}));
    };
    const auto rolled = [&](const auto& x) {
      const std::int64_t along = axis();
      return roll(x, random.one_in(2) ? distance() : -distance(), along);
    };
    const auto padded = [&](const auto& x, auto how) {
      const std::int64_t along = axis();
      const std::int64_t before = distance();
      return pad(x, along, before, distance(), how);
    };

    const auto sides = rolled(square) * 3 - where(rolled(square) % 3 == 0, square, rolled(square));
    CHECK(agrees_with_gathers<TestType>(sides, random.one_in(3)));

    const auto picked = take(strided(square), arange(side / 3), 1) + arange(side / 3);
    const auto inner = strided(padded(rolled(picked), mode()));
    const auto nested = strided(rolled(padded(transpose(inner), -7)));
    CHECK(agrees_with_gathers<TestType>(nested, random.one_in(3)));
  });
}

TEMPLATE_LIST_TEST_CASE("boxes take windows, broadcasts, masks, several results and overlap", "",
                        ExecutionSpaces) {
  constexpr std::int64_t side = boxed_side<TestType>;
  const TestType exec;
  const auto square = numbered_square<TestType>(side);
  const auto row = select(square, 0, 3);
  CHECK(agrees_with_gathers<TestType>(sliding_window(pad(row, 0, side, side, Pad::wrap), 0, side)));
  CHECK(agrees_with_gathers<TestType>(roll(row, 5, 0) + roll(square, 1, 0)));
  CHECK(agrees_with_gathers<TestType>(pad(slice(square, 0, 0, 0), 0, side, side, 4)));

  const auto rolled = eval(exec, reshape(roll(square, side / 2, 1), side, side));
  const auto [quotient, rest] = eval(exec, divmod.lazy(roll(square, side / 2, 1), 7));
  CHECK(array_equal(exec, lazy(quotient) * 7 + rest, rolled));

  copy(exec, 9, out(rest), where(roll(square, side / 2, 1) % 7 == 0));
  CHECK(array_equal(exec, rest, where(lazy(rolled) % 7 == 0, 9, lazy(rolled) % 7)));

  into(exec, square) = roll(square, side / 2, 1);
  CHECK(array_equal(exec, square, rolled));
}

TEST_CASE("a host runs all the boxes of a call in one kernel") {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const auto square = numbered_square<Host>(boxed_side<Host>);
  const auto result = eval(Host{}, square);
  const Events events =
      record([&] { into(Host{}, result) = roll(square, 1, 0) + roll(square, -1, 1); });
  CHECK(labels(events.kernels) == Labels{"kufunc::copy::boxes"});
  CHECK(result(0, 0) == square(boxed_side<Host> - 1, 0) + square(0, 1));
}

}  // namespace
}  // namespace kufunc::test
