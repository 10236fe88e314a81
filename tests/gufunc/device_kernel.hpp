#pragma once

#include <kufunc/ufunc/guvectorize.hpp>

#include <concepts>
#include <variant>

#include "support/spaces.hpp"

// A device's kernels are plain Kokkos, so a build without a device can run them too.
namespace kufunc::test {

/// All host spaces share the kernels of the default one, which then stands in for them.
template <class Space>
Space instance_for(const detail::SliceCall& call) {
  const auto* const given = std::get_if<const Space*>(&call.exec);
  return given != nullptr ? **given : Space{};
}

template <class Form, class Functor, class... Loops>
struct DeviceKernel : detail::UfuncTraits {
  static constexpr bool is_dispatcher = true;

  template <class Space, class T>
  static void run(const detail::SliceCall& call) {
    (run_if_chosen<Space, T, detail::GufuncLoop<Loops>>(call), ...);
  }

  template <class Space, class T, class Loop>
  static void run_if_chosen([[maybe_unused]] const detail::SliceCall& call) {
    if constexpr (std::same_as<T, typename Loop::Inputs::template At<0>>) {
      using Operands = detail::CoresFrom<Form, 0, typename Loop::Marked>::type;
      using Body = detail::SliceBody<Functor, Operands, detail::ScratchCores<Form>>;
      detail::launch_thread_slices(instance_for<Space>(call), call, Body(Functor{}, call));
    }
  }
};

/// The same gufunc, run as a device would run it. Its functor has no state.
template <class Form, class Functor, class... Loops>
auto as_on_device(const Gufunc<Form, Functor, detail::TypeList<Loops...>>& gufunc) {
  return Gufunc<Form, DeviceKernel<Form, Functor, Loops...>, detail::TypeList<Loops...>>(
      detail::Name(gufunc.name()), {});
}

}  // namespace kufunc::test
