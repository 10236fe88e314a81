// For a kufunc that was built with KUFUNC_BUILTIN_DTYPES=int16.
#include <kufunc/run_time.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>

namespace ku = kufunc;

namespace {

using Space = Kokkos::DefaultHostExecutionSpace;

template <class T>
auto filled(std::size_t size, T value) {
  Kokkos::View<T*, Kokkos::HostSpace> view("view", size);
  Kokkos::deep_copy(view, value);
  return view;
}

template <class Call>
bool is_refused(const Call& call) {
  try {
    call();
  } catch (const ku::TypeError& error) {
    std::puts(error.what());
    return std::string_view(error.what()).ends_with("add float32 to KUFUNC_BUILTIN_DTYPES");
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto add = ku::builtins<Space>().at("add");
  const auto vecdot = ku::builtins<Space>().at("vecdot");

  // This loop shares the kernel of uint16, which is not listed.
  const auto listed = filled<std::int16_t>(3, -2);
  add({listed, listed}, {.out = {listed}});

  const auto x = filled(3, 1.0F);
  const auto y = filled(3, 7.0F);
  const auto longer = filled(4, 7.0F);
  const bool are_refused =
      is_refused([&] { add({x, x}, {.out = {y}}); }) && is_refused([&] { add.reduce({x}); }) &&
      is_refused([&] { add.accumulate({x}, {.out = {longer}, .include_initial = true}); }) &&
      is_refused([&] { add.at({y, filled<std::int64_t>(3, 0), x}); }) &&
      is_refused([&] { vecdot({x, x}); });
  const bool is_unwritten = y(0) == 7 && longer(0) == 7;
  return listed(2) == -4 && are_refused && is_unwritten ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::puts(error.what());
  return EXIT_FAILURE;
}
