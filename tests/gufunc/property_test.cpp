// Random broadcasting, layouts, axes, casts and overlap, on every kernel that runs slices.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "device_kernel.hpp"
#include "gufuncs.hpp"
#include "stacks.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

/// Has every kind of argument, and gives each element a different part to play.
struct Mix {
  template <class T, class V, class A, class Turned, class Total, class Work>
  KOKKOS_FUNCTION void operator()(T shift, V v, A a, Turned turned, Total total, T& moment,
                                  Work work) const {
    for (int j = 0; j < v.extent_int(0); ++j) work(j) = v(j) + shift;
    for (int i = 0; i < a.extent_int(0); ++i) row(i, a, turned, total, work);
    weigh(work, moment);
  }

  template <class A, class Turned, class Total, class Work>
  KOKKOS_FUNCTION static void row(int i, A a, Turned turned, Total total, Work work) {
    using T = Total::value_type;
    for (int j = 0; j < a.extent_int(1); ++j) {
      turned(j, i) = static_cast<T>(a(i, j) * work(j) + i);
      total(i) = static_cast<T>(total(i) + a(i, j) * work(j));
    }
  }

  template <class Work, class T>
  KOKKOS_FUNCTION static void weigh(Work work, T& moment) {
    moment = 0;
    for (int j = 0; j < work.extent_int(0); ++j) moment = static_cast<T>(moment + j * work(j));
  }
};

struct TeamMix {
  template <class Team, class T, class V, class A, class Turned, class Total, class Work>
  KOKKOS_FUNCTION void operator()(const Team& team, T shift, V v, A a, Turned turned, Total total,
                                  T& moment, Work work) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, v.extent_int(0)),
                         [&](int j) { work(j) = v(j) + shift; });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, a.extent_int(0)),
                         [&](int i) { Mix::row(i, a, turned, total, work); });
    Kokkos::single(Kokkos::PerTeam(team), [&] { Mix::weigh(work, moment); });
  }
};

void mix_naively(Slices& slices) {
  const std::size_t n = slices[1].size();
  const std::size_t m = slices[4].size();
  slices[5][0] = 0;
  for (std::size_t j = 0; j < n; ++j) {
    const Number weight = slices[1][j] + slices[0][0];
    slices[5][0] += static_cast<double>(j) * weight;
    for (std::size_t i = 0; i < m; ++i) {
      slices[3][j * m + i] = slices[2][i * n + j] * weight + static_cast<double>(i);
      slices[4][i] += slices[2][i * n + j] * weight;
    }
  }
}

template <class T>
using MixLoop = void(T, T, T, T&, inout<T>, T&);

// A device stages elements that are smaller than a word in another way.
constexpr auto mix =
    guvectorize<"(),(n),(m,n)->(n,m),(m),()", MixLoop<std::int16_t>, MixLoop<int>>("mix", Mix{})
        .with_scratch<"(n)", int>();
constexpr auto frozen_mix = guvectorize<"(),(3),(2,3)->(3,2),(2),()", MixLoop<int>>("mix", Mix{})
                                .with_scratch<"(3)", int>();
constexpr auto team_mix =
    team_guvectorize<"(),(n),(m,n)->(n,m),(m),()", MixLoop<int>>("mix", TeamMix{})
        .with_scratch<"(n)", int>();

Stacks random_mix(Random& random, bool is_frozen) {
  const auto extent = [&] { return random.between(0, random.one_in(6) ? 40 : 6); };
  const std::int64_t m = is_frozen ? 2 : extent();
  const std::int64_t n = is_frozen ? 3 : extent();
  const DType usual = random.one_in(3) ? DType::int16 : DType::int32;
  std::vector<Stack> operands;
  for (const Shape& core : Shapes{{}, {n}, {m, n}, {n, m}, {m}, {}})
    operands.push_back({random.one_in(10) ? DType::int16 : usual, core});
  const std::int64_t elements = random.one_in(30) ? 150'000 : 4000;
  return random_stacks(random, random_loop(random, 4, elements / (m * n + 4)), operands, 3);
}

/// Moves an array's core axes to random positions, and returns those.
Shape scatter_core(Random& random, Placement& array, int core_rank) {
  const int rank = array.shape.rank();
  const Shape positions = part_of(random_axis_order(random, rank), 0, core_rank);
  const Placement before = array;
  Shape named = positions;
  for (int axis = 0, outer = 0; axis < rank; ++axis) {
    const auto k = static_cast<int>(std::ranges::find(positions, axis) - positions.begin());
    const int from = k < core_rank ? rank - core_rank + k : outer++;
    array.shape[axis] = before.shape[from];
    array.strides[axis] = before.strides[from];
    if (k < core_rank && random.one_in(2)) named[k] -= rank;
  }
  return named;
}

template <class Memory, class Space>
void check_mix(Random& random, const AnyUfunc<Space>& entry, const Stacks& stacks, bool is_far) {
  const Arena<Memory> arena(stacks);
  std::vector<AnyOperand> inputs;
  Options options;
  if (random.one_in(2)) options.axes.emplace();
  for (std::size_t i = 0; i < stacks.arrays.size(); ++i) {
    Placement array = stacks.arrays[i];
    if (options.axes) options.axes->push_back(scatter_core(random, array, stacks.cores[i].rank()));
    AnyOperand operand =
        AnyView<Memory>(arena.data(array), array.type.dtype, array.shape, array.strides);
    // A build without a device has to pretend.
    if (is_far && !has_device)
      const_cast<detail::OwnedOperand&>(contents_of(operand)).operand.access.from_host = false;
    (i < stacks.input_count ? inputs : options.out).push_back(operand);
  }
  entry(inputs, options);
  REQUIRE(arena.first_difference(expected_stacks(stacks, mix_naively)) == -1);
}

template <class Space>
void check_mixes(const AnyUfunc<Space>& entry, const Strategies& strategies) {
  Strategies reached;
  const bool ran_all = for_each_seed(300, [&](Random& random) {
    const Stacks stacks =
        random_mix(random, entry.signature() == decltype(frozen_mix)::signature());
    INFO(to_string(stacks));
    const Events events = record([&] {
      if (random.one_in(6)) return check_mix<RemoteMemory<Space>>(random, entry, stacks, true);
      check_mix<typename Space::memory_space>(random, entry, stacks, false);
    });
    reached.merge(kernel_steps(events, "mix"));
  });
  CAPTURE(reached);
  if (ran_all) CHECK(std::ranges::includes(reached, strategies));
}

TEMPLATE_LIST_TEST_CASE("random stacks on threads", "[property]", ExecutionSpaces) {
  const Strategies on_device{"direct", "staged"};
  const Strategies own = is_host<TestType> ? Strategies{"slices"} : on_device;
  check_mixes(entry_of<TestType>(mix), own);
  check_mixes(entry_of<TestType>(frozen_mix), own);
  if constexpr (is_host<TestType>) {
    check_mixes(entry_of<TestType>(as_on_device(mix)), on_device);
    check_mixes(entry_of<TestType>(as_on_device(frozen_mix)), on_device);
  }
}

TEMPLATE_LIST_TEST_CASE("random stacks on teams", "[property]", ExecutionSpaces) {
  check_mixes(entry_of<TestType>(team_mix), {"teams"});
}

}  // namespace
}  // namespace kufunc::test
