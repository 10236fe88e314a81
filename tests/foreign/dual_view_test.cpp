#include <kufunc/kufunc.hpp>

#include <Kokkos_DualView.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test::dual {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Doubles = std::vector<double>;
using Log = std::vector<std::string>;

/// What kufunc asks of the type of a DualView's device View.
template <class T, class Device>
struct Side {
  using value_type = T;
  using execution_space = Device;
};

/// Without a device, a Kokkos::DualView has one buffer and ignores its flags. This has its members,
/// and two buffers in any build.
template <class T, class Device>
struct TwoBuffers {
  using t_dev = Side<T, Device>;  // NOLINT(readability-identifier-naming)

  struct State {
    bool is_host_newer = false;
    bool is_device_newer = false;
    Log log;
  };

  ViewIn<Space, T, 1> view_device() const { return device; }
  ViewIn<Space, T, 1> view_host() const { return host; }
  bool need_sync_device() const { return state->is_host_newer; }
  bool need_sync_host() const { return state->is_device_newer; }

  void sync_device(const Space& exec) {
    Kokkos::deep_copy(exec, device, host);
    note("sync_device", state->is_host_newer, false);
  }
  void sync_host() {
    Kokkos::deep_copy(host, device);
    note("sync_host", state->is_device_newer, false);
  }
  void modify_device() { note("modify_device", state->is_device_newer, true); }
  void modify_host() { note("modify_host", state->is_host_newer, true); }

  void note(const char* step, bool& flag, bool value) {
    flag = value;
    state->log.emplace_back(step);
  }

  Log take_log() const { return std::exchange(state->log, {}); }

  ViewIn<Space, std::remove_const_t<T>, 1> device;
  ViewIn<Space, std::remove_const_t<T>, 1> host;
  std::shared_ptr<State> state = std::make_shared<State>();
};

/// Only the host's side has the values.
template <class T, class Device = Space>
TwoBuffers<T, Device> newer_on_host(const std::vector<std::remove_const_t<T>>& values) {
  TwoBuffers<T, Device> dual{make_filled<Space>("dual", std::remove_const_t<T>{}, values.size()),
                             make_vector<Space>("mirror", values)};
  dual.state->is_host_newer = true;
  return dual;
}

TEST_CASE("a DualView is synchronised once when it is read, and marked when it is written") {
  const Space exec;
  const auto a = newer_on_host<double>({1, 2, 3});
  const auto mask = newer_on_host<bool>({true, false, true});
  const auto c = newer_on_host<double>({7, 8, 9});
  add(exec, a, a, out(c), where(mask));
  CHECK(read_back(c.device) == Doubles{2, 8, 6});
  CHECK(a.take_log() == Log{"sync_device"});
  CHECK(mask.take_log() == Log{"sync_device"});
  CHECK(c.take_log() == Log{"sync_device", "modify_device"});

  const auto start = newer_on_host<double>({100});
  CHECK(read_back(add.reduce(exec, c, keepdims, initial(start))) == Doubles{116});
  CHECK(c.take_log().empty());

  into(exec, c) += a;
  CHECK(read_back(c.device) == Doubles{3, 10, 9});
  CHECK(c.take_log() == Log{"modify_device"});
}

TEST_CASE("the target of at is synchronised and marked") {
  const auto indices = newer_on_host<int>({2, 2});
  auto target = newer_on_host<double>({1, 2, 3});
  add.at(Space{}, target, indices, 10);
  CHECK(read_back(target.device) == Doubles{1, 2, 23});
  CHECK(target.take_log() == Log{"sync_device", "modify_device"});
  add.at(decltype(target)(target), indices, 10);
  CHECK(target.take_log() == Log{"modify_device"});
  CHECK(indices.take_log() == Log{"sync_device"});
}

TEST_CASE("a space that is not the DualView's device takes the host's side") {
  struct OtherDevice {};
  const auto x = newer_on_host<double, OtherDevice>({0, 0});
  upload<Space::memory_space>(x.device.data(),
                              std::as_bytes(std::span<const double>(Doubles{1, 2})));
  *x.state = {.is_device_newer = true, .log = {}};
  copy(Space{}, 5, out(x), where(std::array{false, true}));
  CHECK(read_back(x.host) == Doubles{1, 5});
  CHECK(x.take_log() == Log{"sync_host", "modify_host"});
}

TEST_CASE("a call that throws, and resolve, do not mark a DualView") {
  const auto a = newer_on_host<double>({1, 2, 3});
  const auto c = newer_on_host<double>({7, 8});
  CHECK(add.resolve(Space{}, c, c, out(c)).output_shapes.at(0) == Shape{2});
  CHECK(c.take_log().empty());
  CHECK_THROWS_AS(add(Space{}, a, a, out(c)), ShapeError);
  CHECK(c.take_log() == Log{"sync_device"});
  CHECK(read_back(c.device) == Doubles{7, 8});
}

TEST_CASE("a DualView of const elements has to be current") {
  const auto a = newer_on_host<const double>({1});
  const auto c = newer_on_host<double>({7});
  CHECK_ERROR(
      ValueError,
      "the DualView \"dual\" is out of date, and has const elements; sync it before the call",
      copy(Space{}, a, out(c)));
  a.state->is_host_newer = false;
  copy(Space{}, a, out(c));
  CHECK(read_back(c.device) == Doubles{0});
}

TEMPLATE_LIST_TEST_CASE("a Kokkos::DualView is current on both sides", "", ExecutionSpaces) {
  const TestType exec;
  Kokkos::DualView<double*> x("x", 3);
  for (int i = 0; i < 3; ++i) x.view_host()(i) = i;
  x.modify_host();
  add(Space{}, x, x, out(x));
  add(exec, x, x, out(x));
  CHECK(record([&] { add(exec, x, x, out(x)); }).fences.empty());
  x.sync_host();
  CHECK(read_back(x.view_host()) == Doubles{0, 8, 16});
}

}  // namespace
}  // namespace kufunc::test::dual
