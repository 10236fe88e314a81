// Elements whose copies are written by hand, and which need more alignment than built-ins do.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "engine/bodies.hpp"
#include "gufunc/device_kernel.hpp"
#include "pack.hpp"
#include "support/arrays.hpp"
#include "support/device_folds.hpp"

namespace kufunc::test {
struct PlusOnDevice : Plus {};
}  // namespace kufunc::test

/// The methods of that functor take a device's kernels in any build.
template <class Space, bool IsReorderable, class T>
struct kufunc::detail::MethodLauncher<Space, kufunc::test::PlusOnDevice, IsReorderable, T, T, T>
    : test::DeviceLauncher<Space, test::PlusOnDevice, T, IsReorderable> {};

namespace kufunc::test::packs {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Eight = Pack<8>;
using Eights = std::vector<Eight>;

template <class T>
struct PlusBody {
  using Inputs = detail::Tuple<T, T>;
  using Outputs = detail::Tuple<T>;

  KOKKOS_FUNCTION Outputs operator()(const Inputs& inputs) const {
    return {{detail::get<0>(inputs) + detail::get<1>(inputs)}};
  }
};

/// Gives each running sum, from the last element back, by way of scratch.
struct SumsFromEnd {
  template <class In, class Out, class Scratch>
  KOKKOS_FUNCTION void operator()(const In& x, const Eight& start, const Out& sums,
                                  const Scratch& scratch) const {
    Eight sum = start;
    for (std::size_t i = x.extent(0); i-- > 0;) scratch(i) = sum = sum + x(i);
    for (std::size_t i = 0; i < x.extent(0); ++i) sums(i) = scratch(i);
  }
};

/// Its accumulator is a pack, and its elements are not.
struct Moments {
  KOKKOS_FUNCTION static Pack<4> start() { return {0, 0}; }
  KOKKOS_FUNCTION static void add(Pack<4>& sums, double x) { sums = sums + Pack<4>(1, x); }
  KOKKOS_FUNCTION static void merge(Pack<4>& sums, const Pack<4>& more) { sums = sums + more; }
  KOKKOS_FUNCTION static double finish(const Pack<4>& sums) {
    return (sums.lanes[1] - sums.lanes[0]) / sums.lanes[0];
  }
};

constexpr auto plus = vectorize<Eight(Eight, Eight)>("plus", Plus{}).reorderable();

struct SumInTeam {
  ViewIn<Space, Eight, 1> x;
  ViewIn<Space, Eight, 1> sums;
  decltype(plus) ufunc = plus;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Space>::member_type& team) const {
    Eight sum;
    ufunc.reduce(team, x, out(sum));
    sums(team.team_rank()) = sum;
  }
};

/// Pack i starts at `i * factor`, and its lanes rise by `step`.
Eights ramp(int count, double factor, double step) {
  Eights values;
  for (const double i : counting<double>(count)) values.emplace_back(i * factor, step);
  return values;
}

Eight sum_of_ramp(double count) { return {count * (count - 1) / 2, count}; }

TEST_CASE("a ufunc takes packs in any layout, and as scalars") {
  const Space exec;
  for (const auto& [rows, columns] : {std::pair{1, 1}, {3, 5}, {70, 90}}) {
    CAPTURE(rows, columns);
    const int count = rows * columns;
    const auto right = make_view<Space>("right", ramp(count, 1, 1), rows, columns);
    const auto left =
        make_view<Space, Eight, Kokkos::LayoutLeft>("left", ramp(count, 2, 1), rows, columns);
    CHECK((read_back(plus(exec, right, left)) == ramp(count, 3, 2)));
    CHECK((read_back(plus(exec, left, Eight(0, 4))) == ramp(count, 2, 5)));

    const auto result = make_filled<Space>("result", Eight(), rows, columns);
    const std::array arrays{detail::describe_array(right), detail::describe_array(left),
                            detail::describe_array(result)};
    DeviceKernels<Space>::run(PlusBody<Eight>{}, arrays);
    CHECK((read_back(result) == ramp(count, 3, 2)));

    // The input overlaps the output, and so is copied.
    copy(exec, flip(flip(right, 0), 1), out(right));
    Eights backward = ramp(count, 1, 1);
    std::ranges::reverse(backward);
    CHECK((read_back(right) == backward));
  }
}

TEST_CASE("a device packs small elements with hand-written copies into words") {
  std::vector<Tick> ticks;
  std::vector<Tick> expected;
  for (int i = 0; i < 5000; ++i) {
    ticks.emplace_back(i);
    if (i > 0) expected.emplace_back(2 * i - 1);
  }
  const auto x = make_vector<Space>("x", ticks);
  const auto result = make_filled<Space>("result", Tick(), 4999);
  const std::array arrays{detail::describe_array(slice(x, 0, 1, 5000, 1)),
                          detail::describe_array(slice(x, 0, 0, 4999, 1)),
                          detail::describe_array(result)};
  DeviceKernels<Space>::run(PlusBody<Tick>{}, arrays);
  CHECK((read_back(result) == expected));
}

template <class Ufunc>
void check_methods(const Ufunc& ufunc) {
  const Space exec;
  for (const int count : {1, 6, 3000, 60'000}) {
    CAPTURE(count);
    const auto x = make_view<Space>("x", ramp(count, 1, 1), count, 1);
    Eight total;
    ufunc.reduce(exec, x, all_axes, initial(Eight(1, 0)), out(total));
    CHECK((total == sum_of_ramp(count) + Eight(1, 0)));

    Eights running;
    for (int i = 1; i <= count; ++i) running.push_back(sum_of_ramp(i));
    CHECK((read_back(ufunc.accumulate(exec, x)) == running));

    const auto wide = make_filled<Space>("wide", Eight(1, 2), 3, count);
    CHECK((read_back(ufunc.reduce(exec, wide)) == repeated(count, Eight(3, 6))));

    const auto cell = make_filled<Space>("cell", Eight(0, 0), 1);
    ufunc.at(exec, cell, make_filled<Space>("zeros", 0, count, 1), x);
    CHECK((read_back(cell) == Eights{sum_of_ramp(count)}));
  }
}

TEST_CASE("reduce, accumulate and at take packs") {
  check_methods(plus);
  if (!has_device)
    check_methods(vectorize<Eight(Eight, Eight)>("plus", PlusOnDevice{}).reorderable());
}

TEST_CASE("at applies small elements with hand-written copies in order, or atomically") {
  constexpr auto in_order = vectorize("plus", PlusOnDevice{});
  const auto cells = make_filled<Space>("cells", Tick(1), 2);
  const auto ones = make_filled<Space>("ones", 1, 1000);
  in_order.at(Space{}, cells, ones, Tick(2));
  in_order.reorderable().at(Space{}, cells, ones, Tick(3));
  CHECK((read_back(cells) == std::vector{Tick(1), Tick(5001)}));
}

TEST_CASE("a reducer's accumulator may be a pack") {
  const auto x = make_vector<Space>("x", counting<double>(50'001));
  CHECK(read_back(reducer("moments", Moments{})(Space{}, x)) == std::vector<double>{25'000});
}

TEST_CASE("a team reduces packs") {
  const int threads = std::min(Space{}.concurrency(), has_device ? 32 : 2);
  const SumInTeam kernel{make_vector<Space>("x", ramp(100, 1, 1)),
                         make_filled<Space>("sums", Eight(), threads)};
  Kokkos::parallel_for(Kokkos::TeamPolicy<Space>(1, threads), kernel);
  CHECK((read_back(kernel.sums) == repeated(threads, sum_of_ramp(100))));
}

TEST_CASE("a gufunc takes packs as cores, scalars and scratch") {
  constexpr auto sums =
      guvectorize<"(n),()->(n)", void(Eight, Eight, Eight&)>("sums", SumsFromEnd{})
          .with_scratch<"(n)", Eight>();
  for (const int length : {1, 3, 40}) {
    CAPTURE(length);
    constexpr int slices = 300;
    Eights expected;
    for (int i = 0; i < slices * length; ++i)
      expected.emplace_back(5 + length - i % length, 2 * (length - i % length));
    const auto x = make_filled<Space, Eight, Kokkos::LayoutLeft>("x", Eight(1, 2), slices, length);
    CHECK((read_back(sums(Space{}, x, Eight(5, 0))) == expected));
    CHECK((read_back(as_on_device(sums)(Space{}, x, Eight(5, 0))) == expected));
  }
}

TEST_CASE("as_scalars views packs as one more axis") {
  using Two = Pack<2>;
  auto packs = make_view<Space, Two, Kokkos::LayoutLeft>(
      "packs", {Two(0, 1), Two(2, 1), Two(4, 1), Two(6, 1), Two(8, 1), Two(10, 1)}, 2, 3);
  const auto scalars = as_scalars<double>(packs);
  CHECK(read_back(as_scalars<double>(flip(select(packs, 0, 1), 0))) ==
        std::vector<double>{10, 11, 8, 9, 6, 7});
  packs = {};
  CHECK(scalars.label() == "packs");
  CHECK(scalars.shape() == Shape{2, 3, 2});
  CHECK(read_back(scalars) == counting<double>(12));

  std::vector<Two> own(2);
  as_scalars<double>(own)(1, 0) = 7;
  CHECK(own[1].lanes[0] == 7);
  static_assert(
      std::same_as<decltype(as_scalars<double>(std::as_const(own)).data()), const double*>);
}

}  // namespace
}  // namespace kufunc::test::packs
