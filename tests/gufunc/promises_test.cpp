// What an application may rely on, as Kokkos Tools sees it.
#include <kufunc/backend/release_workspace.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_container_properties.hpp>

#include <cstdint>
#include <string>

#include "device_kernel.hpp"
#include "gufuncs.hpp"
#include "support/arrays.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

struct CopyFirst {
  template <class Team, class X, class Work>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, int& first, Work work) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] { first = work(0) = x(0); });
  }
};

constexpr auto copy_first = team_guvectorize<"(n)->()", void(int, int&)>("copy_first", CopyFirst{})
                                .with_scratch<"(n)", int>();

/// The label of a call's kernel, which has to be all that the call does.
template <class Space, class Call>
std::string lone_kernel(const Space& exec, const Call& call) {
  const Events events = record(call);
  REQUIRE(events.kernels.size() == 1);
  CHECK(events.kernels[0].device_id == device_id(exec));
  CHECK_THAT(labels(events.allocations), Catch::Matchers::IsEmpty());
  CHECK_THAT(labels(events.fences), Catch::Matchers::IsEmpty());
  CHECK(events.deep_copies.empty());
  return events.kernels[0].label;
}

TEMPLATE_LIST_TEST_CASE("a gufunc with out is one kernel on its instance", "", ExecutionSpaces) {
  const auto exec = new_instance_with_teams<TestType>();
  for (const int count : {2, 5000}) {
    CAPTURE(count);
    const auto a = make_filled<TestType>("a", 1, count, 3);
    const auto b = make_filled<TestType>("b", 1, 3);
    const auto c = make_filled<TestType>("c", 1, count, 3);
    const auto firsts = make_filled<TestType>("firsts", 0, count);

    // Neither a flipped outer axis nor a shared operand is copied.
    CHECK(lone_kernel(exec, [&] { cross(exec, flip(a, 0), b, out(c)); }) ==
          (is_host<TestType> ? "kufunc::cross::slices" : "kufunc::cross::staged"));
    CHECK(lone_kernel(exec, [&] { copy_first(exec, a, out(firsts)); }) ==
          "kufunc::copy_first::teams");
    CHECK(read_back(firsts) == repeated(count, 1));
  }
}

TEMPLATE_LIST_TEST_CASE("a device stages only what it would scatter", "", ExecutionSpaces) {
  const auto entry = is_host<TestType> ? entry_of<TestType>(as_on_device(differences))
                                       : entry_of<TestType>(differences);
  const auto steps = [&](const AnyOperand& x) {
    return kernel_steps(record([&] { entry({x}); }), "differences");
  };
  CHECK(steps(make_filled<TestType>("by rows", 1, 1000, 4)) == Strategies{"staged"});
  CHECK(steps(make_filled<TestType, int, Kokkos::LayoutLeft>("by columns", 1, 1000, 4)) ==
        Strategies{"direct"});
  CHECK(steps(make_filled<TestType>("long rows", 1, 10, 20'000)) == Strategies{"direct"});
}

TEMPLATE_LIST_TEST_CASE("an empty gufunc call does nothing", "", ExecutionSpaces) {
  const auto none = make_filled<TestType>("none", 1, 0, 3);
  const auto remote = make_filled<RemoteMemory<TestType>, short>("remote", 1, 3);
  const Events events = record([&] { cross(TestType{}, none, remote, out(none)); });
  CHECK_THAT(labels(events.kernels), Catch::Matchers::IsEmpty());
  CHECK_THAT(labels(events.allocations), Catch::Matchers::IsEmpty());
  CHECK_THAT(labels(events.fences), Catch::Matchers::IsEmpty());
}

TEMPLATE_LIST_TEST_CASE("a gufunc's copies are labelled, and not broadcast", "", ExecutionSpaces) {
  const auto exec = new_instance<TestType>();
  const auto entry = entry_of<TestType>(differences);
  const auto x = make_vector<TestType, short>("x", {1, 4, 9});
  release_workspace(exec);
  const Events events = record([&] { entry(exec, {broadcast_to(x, 10'000, 3)}); });
  REQUIRE(labels(events.allocations) ==
          Labels{"kufunc::differences::result", "kufunc::differences::copy"});
  CHECK(events.allocations[1].bytes < 1024);
  for (const Launch& kernel : events.kernels) {
    CHECK(kernel.label.starts_with("kufunc::differences::"));
    CHECK(kernel.device_id == device_id(exec));
  }
}

TEMPLATE_LIST_TEST_CASE("slices and their elements may lie 2^32 bytes apart", "", ExecutionSpaces) {
  constexpr std::int64_t step = std::int64_t{1} << 29;
  const ViewIn<TestType, int, 1> memory(Kokkos::view_alloc(Kokkos::WithoutInitializing, "memory"),
                                        2 * step + 2);
  for (int i = 0; i < 6; ++i)
    Kokkos::deep_copy(Kokkos::subview(memory, i / 2 * step + i % 2), i * i);
  const StridedView<int, 2, typename TestType::memory_space> x(memory.data(), {3, 2}, {step, 1});

  for (const auto& entry :
       {entry_of<TestType>(differences), entry_of<TestType>(as_on_device(differences))}) {
    CHECK(read_back<int>(entry({x})[0]) == Ints{1, 5, 9});
    CHECK(read_back<int>(entry({transpose(x)})[0]) == Ints{4, 12, 8, 16});
  }
}

}  // namespace
}  // namespace kufunc::test
