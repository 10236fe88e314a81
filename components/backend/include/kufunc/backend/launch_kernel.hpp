#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/nesting.hpp>
#include <kufunc/backend/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <mutex>
#include <string>
#include <type_traits>

namespace kufunc::detail {

/// Kokkos refuses a launch unless the least number of blocks in its bounds fit on a multiprocessor,
/// scratch included. Only one block is sure to fit on every GPU.
template <class Bounds>
concept SuitsEveryDevice = Bounds::maxTperB <= 1024 && Bounds::minBperSM <= 1;

/// Kokkos 5.0 keeps a kernel's attributes for all devices in one map, without a lock. The first
/// launch on a device inserts into it while launches on the others read it, so every launch takes
/// this. Kokkos already issues the launches of one kernel one at a time.
template <class Kernel>
inline std::mutex launch_mutex;

/// `Kokkos::parallel_for`, but safe from several host threads and inside a host's kernel. It calls
/// `make_policy` under the launch's lock, so that may ask Kokkos for the kernel's largest team.
/// On a host space, the kernel has ended when this returns.
template <class Kernel, std::invocable MakePolicy>
void launch_kernel(const std::string& label, const Kernel& kernel, const MakePolicy& make_policy) {
  using Policy = std::invoke_result_t<MakePolicy>;
  using Space = Policy::execution_space;
  static_assert(SuitsEveryDevice<typename Policy::launch_bounds>,
                "kufunc: these launch bounds do not fit every GPU; see RegistersForTeams.");
  std::unique_lock<std::mutex> lock;
  if constexpr (!RunsOnHost<Space>) lock = std::unique_lock(launch_mutex<Kernel>);
  const auto policy = make_policy();
  if constexpr (RunsOnHost<Space>) {
    if (run_if_nested(policy, kernel)) return;
  }
  // Kokkos takes the constant buffer from 512 bytes on, policy included. The hint is left out where
  // it changes nothing, since `team_size_max` on the policy without it compiles the kernel again.
  if constexpr (RunsOnHost<Space> || !Backend<Space>::may_share_constant_buffer ||
                sizeof(Kernel) < 384) {
    Kokkos::parallel_for(label, policy, kernel);
  } else {
    const auto light = Kokkos::Experimental::WorkItemProperty::HintLightWeight;
    Kokkos::parallel_for(label, Kokkos::Experimental::require(policy, light), kernel);
  }
  if constexpr (RunsOnHost<Space> && !Backend<Space>::is_synchronous) policy.space().fence(label);
}

template <class Policy, class Kernel>
  requires Kokkos::is_execution_policy_v<Policy>
void launch_kernel(const std::string& label, const Policy& policy, const Kernel& kernel) {
  launch_kernel(label, kernel, [&] { return policy; });
}

}  // namespace kufunc::detail
