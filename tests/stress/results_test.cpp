// Results and temporaries from the pool, on real instances.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_container_properties.hpp>

#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "functions.hpp"
#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {

/// On a GPU it reads an element only after about 50 ms, since the index takes that long to find.
template <class View>
struct SlowReader {
  View from;
  View to;
  int steps = has_device ? 20'000'000 : 1;

  KOKKOS_FUNCTION void operator()(int start) const {
    auto state = static_cast<std::uint32_t>(start);
    for (int step = 0; step < steps; ++step) state = (state ^ (state >> 7U)) * 1664525U + 1U;
    to(0) = from(state % from.size());
  }
};

namespace {

using Catch::Matchers::IsEmpty;
using Device = Kokkos::DefaultExecutionSpace;
using DeviceVector = ViewIn<Device, double, 1>;

void read_slowly(const Device& exec, const DeviceVector& from, const DeviceVector& to) {
  Kokkos::parallel_for(Kokkos::RangePolicy<Device>(exec, 0, 1), SlowReader<DeviceVector>{from, to});
}

TEMPLATE_LIST_TEST_CASE("a steady loop neither allocates nor fences", "", ExecutionSpaces) {
  const auto exec = new_instance_with_teams<TestType>();
  const auto functions = stress_functions<TestType>();
  const auto x = make_filled<TestType>("x", 1.0, 50'000);
  const auto ints = make_filled<TestType>("ints", 1, 50'000);
  const auto rows = make_filled<TestType>("rows", 1.0F, 100, 3);
  const auto cells = make_filled<TestType>("cells", 0.0F, 2);
  const auto step = [&] {
    const auto sum = add(exec, add(exec, x, 1.0), x);
    add(exec, flip(x, 0), sum, out(x));
    functions.at("both")(exec, {ints, x});
    functions.at("reverse")(exec, {flip(rows, 1)}, {.out = {rows}});
    functions.at("plus").at(exec, {cells, ints, x}, {.unchecked = true});
    functions.at("plus").reduce(exec, {x});
  };
  step();
  Kokkos::fence();
  const Events events = record([&] {
    for (int turn = 0; turn < 3; ++turn) step();
  });
  CHECK_THAT(labels(events.allocations), IsEmpty());
  // A host's result waits for a device that may be busy, as promises.md says.
  for (const Launch& fence : events.fences) {
    CAPTURE(fence.label);
    CHECK((is_host<TestType> && has_device && fence.label == "kufunc::workspace"));
  }
  CHECK(read_back(x) == repeated(50'000, 121.0));
}

TEMPLATE_LIST_TEST_CASE("a result is an ordinary View", "", ExecutionSpaces) {
  const auto x = make_view<TestType, double, Kokkos::LayoutLeft>("x", counting<double>(6), 2, 3);
  release_workspace(TestType{});
  ViewIn<TestType, double, 2, Kokkos::LayoutLeft> result = add(new_instance<TestType>(), x, 1.0);
  CHECK(result.label() == "kufunc::add::result");
  CHECK(result.use_count() == 1);
  CHECK(result.span_is_contiguous());

  auto column = Kokkos::subview(result, Kokkos::ALL, 2);
  CHECK(result.use_count() == 2);
  result = {};
  CHECK(pool_bytes(TestType{}) == 0);
  add(TestType{}, x, 100.0);
  CHECK(read_back(column) == std::vector{3.0, 6.0});

  const std::int64_t one_block = pool_bytes(TestType{});
  CHECK(one_block > 0);
  std::async(std::launch::async, [&] { column = {}; }).get();
  CHECK(pool_bytes(TestType{}) == 2 * one_block);
  CHECK(stress_functions<TestType>().at("plus")({x, x}).at(0).label() == "kufunc::plus::result");
}

TEMPLATE_LIST_TEST_CASE("the user sets the pool's budget", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_filled<TestType>("x", 1.0, 1024);
  const std::int64_t usual = pool_budget(exec);
  release_workspace(exec);
  CHECK(record([&] { add(exec, x, 1.0); }).allocations.at(0).bytes == 8192);
  CHECK(pool_bytes(exec) == 8192);

  set_pool_budget(exec, 8191);
  CHECK(pool_budget(exec) == 8191);
  CHECK(pool_bytes(exec) == 0);
  CHECK(read_back(add(exec, x, 1.0)) == repeated(1024, 2.0));
  CHECK(pool_bytes(exec) == 0);
  CHECK_ERROR(ValueError, "set_pool_budget: -1 bytes is negative", set_pool_budget(exec, -1));
  set_pool_budget(exec, usual);
}

TEST_CASE("lazy and run-time operands keep an adopted owner") {
  const Kokkos::DefaultHostExecutionSpace host;
  auto owner = std::make_shared<std::vector<double>>(3, 2.0);
  const std::weak_ptr<void> watch = owner;
  double* const data = owner->data();
  AnyView<Kokkos::HostSpace> any(data, DType::float64, {3}, {1}, std::move(owner));
  std::optional expression = lazy(any.as<double, 1>()) + 1.0;
  std::optional<AnyOperand> operand = flip(any, 0);
  any = {};
  SECTION("lazy") {
    operand.reset();
    REQUIRE_FALSE(watch.expired());
    CHECK(read_back(add(host, *expression, 1.0)) == repeated(3, 4.0));
    expression.reset();
  }
  SECTION("run-time") {
    expression.reset();
    CHECK_FALSE(watch.expired());
    operand.reset();
  }
  CHECK(watch.expired());
}

/// `reader` is still at work when its input is dropped, and a later call writes to the same memory.
void check_reuse_follows(const Device& reader) {
  const auto exec = new_instance<Device>();
  const DeviceVector x = make_filled<Device>("x", 0.0, 1000);
  const DeviceVector seen = make_filled<Device>("seen", 0.0, 1);
  // In the first round, loading a kernel may wait for the device.
  for (const double value : {1.0, 2.0, 3.0}) {
    DeviceVector result = add(exec, x, value);
    const double* const memory = result.data();
    exec.fence();
    read_slowly(reader, result, seen);
    result = {};
    const DeviceVector next = add(exec, x, -1.0);
    REQUIRE(next.data() == memory);
    CHECK(read_back(seen) == std::vector{value});
  }
}

TEST_CASE("a result that another instance reads may be dropped at once") {
  check_reuse_follows(new_instance<Device>());
  check_reuse_follows(Device{});
}

#ifdef KOKKOS_ENABLE_CUDA

class NonBlockingStream {
 public:
  NonBlockingStream() {
    REQUIRE(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking) == cudaSuccess);
  }
  ~NonBlockingStream() { cudaStreamDestroy(stream_); }
  NonBlockingStream(const NonBlockingStream&) = delete;
  NonBlockingStream& operator=(const NonBlockingStream&) = delete;

  cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

TEST_CASE("a result that a non-blocking stream reads may be dropped at once") {
  const NonBlockingStream stream;
  check_reuse_follows(Kokkos::Cuda(stream.get()));
}

TEST_CASE("a host result that a device is copying may be dropped at once") {
  const Kokkos::DefaultHostExecutionSpace host;
  const NonBlockingStream stream;
  const Kokkos::Cuda exec(stream.get());
  const auto x = make_filled<Kokkos::HostSpace>("x", 0.0, 1000);
  const DeviceVector copy = make_filled<Device>("copy", 0.0, 1000);
  auto result = add(host, x, 1.0);
  double* const memory = result.data();
  // Only a copy from registered memory is sure to be asynchronous.
  REQUIRE(cudaHostRegister(memory, 8000, cudaHostRegisterDefault) == cudaSuccess);
  read_slowly(exec, copy, copy);
  Kokkos::deep_copy(exec, copy, result);
  result = {};
  const auto next = add(host, x, -1.0);
  CHECK(next.data() == memory);
  exec.fence();
  CHECK(cudaHostUnregister(memory) == cudaSuccess);
  CHECK(read_back(copy) == repeated(1000, 1.0));
}

TEST_CASE("dropping a result does not invalidate a capture") {
  const NonBlockingStream stream;
  const DeviceVector x = make_filled<Device>("x", 0.0, 1000);
  const std::int64_t usual = pool_budget();
  for (const std::int64_t budget : {usual, std::int64_t{0}}) {
    CAPTURE(budget);
    set_pool_budget(budget);
    DeviceVector result = add(Device{}, x, 1.0);
    REQUIRE(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal) == cudaSuccess);
    result = {};
    cudaGraph_t graph = nullptr;
    CHECK(cudaStreamEndCapture(stream.get(), &graph) == cudaSuccess);
    cudaGraphDestroy(graph);
    static_cast<void>(cudaGetLastError());
  }
  set_pool_budget(usual);
}

#endif

}  // namespace
}  // namespace kufunc::test
