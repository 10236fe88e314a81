#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/layout/plan.hpp>
#include <kufunc/engine/map/body.hpp>
#include <kufunc/engine/map/device/device_loop.hpp>
#include <kufunc/engine/map/host/run_loop.hpp>

#include <span>
#include <string_view>

namespace kufunc::detail {

/// Runs `body` at every index of the outputs. `arrays` are its inputs and then its outputs: all
/// within `exec`'s reach, the inputs broadcastable to the outputs' one shape, and no output
/// overlapping anything but an input on exactly its own elements. `Space` is `exec`'s
/// `KernelSpace`. `may_copy` lets a device use a workspace to make up for a missing tile kernel.
template <SupportedSpace Space, Kernels kernels = Kernels::all, Body B>
void run(Executor exec, std::string_view name, const B& body, std::span<const ArrayRef> arrays,
         [[maybe_unused]] bool may_copy = false) {
  if (element_count(arrays.back().shape) == 0) return;
  Uninitialized<PlanOperand, B::Inputs::size + B::Outputs::size> operands;
  const Plan plan = make_plan(arrays, B::Inputs::size, operands.items);
  if constexpr (RunsOnHost<Space>) {
    launch_on_host(exec, name, plan, make_run_loop(body));
  } else {
    launch_on_device(exec, name, plan, make_device_loop<Space, kernels>(body), may_copy);
  }
}

}  // namespace kufunc::detail
