// What an application may rely on, as Kokkos Tools sees it.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_container_properties.hpp>

#include <array>
#include <cstdint>
#include <future>
#include <string>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"
#include "ufuncs.hpp"

namespace kufunc::test {
namespace {

using Catch::Matchers::IsEmpty;

template <class Space>
void check_one_kernel_alone(const Space& exec, const Events& events) {
  REQUIRE(events.kernels.size() == 1);
  CHECK(events.kernels[0].label.starts_with("kufunc::"));
  CHECK(events.kernels[0].device_id == device_id(exec));
  CHECK_THAT(labels(events.allocations), IsEmpty());
  CHECK_THAT(labels(events.fences), IsEmpty());
  CHECK(events.deep_copies.empty());
}

/// Kokkos adds fences of its own when it frees or copies memory.
void check_labels(const Events& events, const std::string& prefix) {
  Labels all = labels(events.kernels);
  for (const Allocation& allocation : events.allocations) all.push_back(allocation.label);
  for (const Launch& fence : events.fences) {
    if (fence.label.find("Kokkos::") == std::string::npos && !fence.label.starts_with("HostSpace"))
      all.push_back(fence.label);
  }
  CHECK_FALSE(all.empty());
  for (const std::string& label : all) {
    CAPTURE(label);
    CHECK(label.starts_with(prefix));
  }
}

TEMPLATE_LIST_TEST_CASE("a call with out is one kernel on its instance", "", ExecutionSpaces) {
  const auto exec = new_instance<TestType>();
  for (const int side : {1, 3, 300}) {
    CAPTURE(side);
    const auto a = make_filled<TestType>("a", 1, side, side);
    const auto b = make_filled<TestType>("b", 2, side, side);
    const auto mask = make_filled<TestType>("mask", true, side);
    const auto wide = make_filled<TestType>("wide", 0.0, side, side);
    const auto check = [&](const auto& call) { check_one_kernel_alone(exec, record(call)); };
    check([&] { plus(exec, a, b, out(b)); });
    check([&] { plus(exec, transpose(a), flip(a, 1), out(b), no_copy); });
    check([&] { plus(exec, select(a, 1, 0), a, out(b)); });
    check([&] { plus(exec, a, 0.5, out(wide), where(mask), Casting::safe); });
    check([&] { div_mod(exec, AnyView(b), 3, out(a, b)); });
    check([&] { ku::copy(exec, a, out(b)); });
  }
}

TEMPLATE_LIST_TEST_CASE("an empty call does nothing", "", ExecutionSpaces) {
  const auto none = make_filled<TestType>("none", 1, 0, 3);
  const auto row = make_filled<RemoteMemory<TestType>>("row", 1, 3);
  const Events events = record([&] { plus(TestType{}, none, row, out(none)); });
  CHECK_THAT(labels(events.kernels), IsEmpty());
  CHECK_THAT(labels(events.allocations), IsEmpty());
  CHECK_THAT(labels(events.fences), IsEmpty());
}

TEMPLATE_LIST_TEST_CASE("interleaved subviews are not copied", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_view<TestType, int>("x", {7, 2, 0, 9, 4, 0}, 2, 3);
  const auto column = [&](int j) { return select(x, 1, j); };
  check_one_kernel_alone(
      exec, record([&] { div_mod(exec, column(0), column(1), out(column(2), column(0))); }));
  CHECK(read_back(x) == Ints{1, 2, 3, 1, 4, 2});
}

TEMPLATE_LIST_TEST_CASE("an overlapping input is copied first, without its repeats", "",
                        ExecutionSpaces) {
  constexpr int count = 100'000;
  const auto exec = new_instance<TestType>();
  const auto x = make_vector<TestType>("x", counting<int>(count + 1));
  const auto tail = slice(x, 0, 1, count + 1);
  release_workspace(exec);
  const Events shifted = record([&] { plus(exec, slice(x, 0, 0, count), tail, out(tail)); });
  CHECK((read_back(tail) == counting<int>(count, 1, 2)));
  CHECK(labels(shifted.allocations) == Labels{"kufunc::plus::stage"});
  CHECK_THAT(labels(shifted.fences), IsEmpty());
  check_labels(shifted, "kufunc::plus::");
  for (const Launch& kernel : shifted.kernels) CHECK(kernel.device_id == device_id(exec));

  const auto first = broadcast_to(select(tail, 0, 0), count);
  const Events repeated_input = record([&] { plus(exec, tail, first, out(tail)); });
  CHECK((read_back(tail) == counting<int>(count, 2, 2)));
  REQUIRE(repeated_input.allocations.size() == 1);
  CHECK(repeated_input.allocations[0].bytes < 1024);
}

TEMPLATE_LIST_TEST_CASE("results and conversions are labelled", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_filled<TestType>("x", 1, 100'000);
  const auto wide = make_filled<TestType>("wide", 1.0, 100'000);
  const auto mask = make_filled<TestType>("mask", true, 100'000);
  release_workspace(exec);
  const Events allocating = record([&] { plus(exec, x, x); });
  CHECK(labels(allocating.allocations) == Labels{"kufunc::plus::result"});
  CHECK(allocating.kernels.size() == 1);
  check_labels(allocating, "kufunc::plus::");
  check_labels(record([&] { div_mod(exec, AnyView(x), 2, out(x, wide), where(mask)); }),
               "kufunc::div_mod::");
}

TEMPLATE_LIST_TEST_CASE("several host threads may call at once", "", ExecutionSpaces) {
  constexpr int rounds = 50;
  const auto ones = make_filled<TestType>("ones", 1, 150, 150);
  const auto work = [&](const TestType& exec, const ViewIn<TestType, int, 2>& sum) {
    for (int turn = 0; turn < rounds; ++turn) {
      plus(exec, sum, transpose(ones), out(sum));
      plus(exec, transpose(sum), ones, out(sum));
    }
    exec.fence();
  };

  // Kokkos caches a CUDA kernel's attributes on its first launch, without a lock.
  work(TestType{}, make_filled<TestType>("first", 0, 150, 150));

  // Two threads share the default instance, and two have their own.
  const std::vector instances{TestType{}, TestType{}, new_instance<TestType>(),
                              new_instance<TestType>()};
  std::array<ViewIn<TestType, int, 2>, 4> sums;
  std::array<std::future<void>, 4> threads;
  for (std::size_t i = 0; i < 4; ++i) {
    sums[i] = make_filled<TestType>("sum", 1000 * static_cast<int>(i), 150, 150);
  }
  for (std::size_t i = 0; i < 4; ++i) {
    threads[i] = std::async(std::launch::async, work, std::cref(instances[i]), sums[i]);
  }
  for (auto& thread : threads) thread.get();
  int expected = 2 * rounds;
  for (const auto& sum : sums) {
    CHECK((read_back(sum) == Ints(sum.size(), expected)));
    expected += 1000;
  }
}

/// `plus` of two arrays into a third, all of which are said to be out of reach. In a build with a
/// device they are.
template <class Space, class A, class B, class C, class... Options>
void plus_of_remote(const Space& exec, const A& a, const B& b, const C& c, Options... options) {
  if constexpr (has_device) {
    plus(exec, a, b, out(c), options...);
  } else {
    detail::Frame<3> frame("plus", &exec,
                           {decltype(detail::sort_arguments(exec, options...))::given});
    frame.add(a, {detail::Role::input, 0}).access = {false, false};
    frame.add(b, {detail::Role::input, 1}).access = {false, false};
    frame.add(c, {detail::Role::output, 0}).access = {false, false};
    detail::Staging staging(frame);
    const auto local = [&](std::size_t i) {
      detail::ArrayRef array = frame.arrays[i];
      for (std::int64_t& stride : array.strides) stride /= array.element_size;
      return AnyView<>(array.data, DType::int32, array.shape, array.strides).as<int, 2>();
    };
    plus(exec, local(0), local(1), out(local(2)));
    staging.finish();
  }
}

TEMPLATE_LIST_TEST_CASE("arrays out of reach are staged, without its repeats", "",
                        ExecutionSpaces) {
  using Remote = RemoteMemory<TestType>;
  const auto exec = new_instance<TestType>();
  const auto a = make_view<Remote, int>("a", {10, 20}, 2, 1);
  const auto b = make_view<Remote, int>("b", {1, 0, 2, 0, 3}, 1, 5);
  const auto c = make_filled<Remote>("c", -1, 2, 4);
  const auto call = [&](auto... options) {
    plus_of_remote(exec, broadcast_to(a, 2, 3), slice(b, 1, 0, 5, 2), slice(c, 1, 1, 4),
                   options...);
  };

  CHECK_ERROR(ValueError,
              "plus: argument 0 (\"a\") is in memory that the execution space cannot reach, and "
              "no_copy forbids a copy",
              call(no_copy));
  CHECK(read_back(c) == repeated(8, -1));

  release_workspace(exec);
  const Events events = record(call);
  CHECK(read_back(c) == Ints{-1, 11, 12, 13, -1, 21, 22, 23});
  std::vector<std::uint64_t> moved;
  moved.reserve(events.deep_copies.size());
  for (const DeepCopy& transfer : events.deep_copies) moved.push_back(transfer.bytes / sizeof(int));
  CHECK(moved == std::vector<std::uint64_t>{2, 3, 6});
  if (has_device) check_labels(events, "kufunc::plus::");
}

// In the next two, a device is still busy with the loop when the last call is made.
constexpr int long_count = 1 << 22;
constexpr int long_rounds = has_device ? 200 : 2;

TEMPLATE_LIST_TEST_CASE("a host output is complete on return", "", ExecutionSpaces) {
  const auto exec = new_instance<TestType>();
  const ViewIn<TestType, int, 1> x("x", long_count);
  const ViewIn<Kokkos::HostSpace, int, 1> host("host", long_count);
  Kokkos::fence();
  for (int turn = 0; turn < long_rounds; ++turn) plus(exec, x, 1, out(x));
  plus(exec, x, 1, out(host));
  CHECK(host(long_count - 1) == long_rounds + 1);
  for (int turn = 0; turn < long_rounds; ++turn) plus(exec, x, 1, out(x));
  ku::copy(exec, x, out(host));
  CHECK(host(long_count - 1) == 2 * long_rounds);
}

TEST_CASE("a host space waits for whichever instance makes its input") {
  using Device = Kokkos::DefaultExecutionSpace;
  const auto producer = new_instance<Device>();
  const ViewIn<Device, int, 1> x("x", long_count);
  const ViewIn<Kokkos::HostSpace, int, 1> host("host", long_count);
  Kokkos::fence();
  for (int turn = 0; turn < long_rounds; ++turn) plus(producer, x, 1, out(x));
  plus(Kokkos::DefaultHostExecutionSpace{}, x, 1, out(host));
  CHECK(host(long_count - 1) == long_rounds + 1);
}

TEMPLATE_LIST_TEST_CASE("a copy between like arrays needs no temporary", "", ExecutionSpaces) {
  const TestType exec;
  const auto local = make_vector<TestType>("local", counting<int>(100));
  const auto remote = make_filled<RemoteMemory<TestType>>("remote", 0, 100);
  const auto back = make_filled<TestType>("back", 0, 100);
  release_workspace(exec);
  const Events events = record([&] {
    ku::copy(exec, local, out(remote));
    ku::copy(exec, AnyView(remote), out(back));
  });
  CHECK(read_back(back) == counting<int>(100));
  CHECK_THAT(labels(events.allocations), IsEmpty());
  CHECK(events.deep_copies.size() == (has_device ? 2 : 0));
  check_labels(events, "kufunc::copy::");
}

TEMPLATE_LIST_TEST_CASE("shared and pinned memory is never copied", "", ExecutionSpaces) {
  const TestType exec;
  const auto shared = make_vector<Kokkos::SharedSpace, int>("shared", {1, 2});
  const auto pinned = make_vector<Kokkos::SharedHostPinnedSpace, int>("pinned", {10, 20});
  check_one_kernel_alone(exec, record([&] { plus(exec, shared, pinned, out(shared), no_copy); }));
  check_one_kernel_alone(exec, record([&] { plus(exec, shared, pinned, out(pinned)); }));
  CHECK(read_back(pinned) == Ints{21, 42});
}

TEMPLATE_LIST_TEST_CASE("methods and gufuncs use shared and pinned memory in place", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto shared = make_vector<Kokkos::SharedSpace, int>("shared", {1, 0});
  const auto pinned = make_vector<Kokkos::SharedHostPinnedSpace, int>("pinned", {10, 20});
  const auto total = make_filled<Kokkos::SharedHostPinnedSpace>("total", 0);
  check_one_kernel_alone(exec,
                         record([&] { add.at(exec, pinned, shared, shared, no_copy, unchecked); }));
  check_one_kernel_alone(exec, record([&] { add.reduce(exec, pinned, out(total), no_copy); }));
  CHECK(read_back(total) == Ints{31});
  check_one_kernel_alone(exec, record([&] { vecdot(exec, shared, pinned, out(total), no_copy); }));
  CHECK(read_back(total) == Ints{10});
}

}  // namespace
}  // namespace kufunc::test
