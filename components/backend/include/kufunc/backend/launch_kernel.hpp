#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/capture.hpp>
#include <kufunc/backend/nesting.hpp>
#include <kufunc/backend/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <mutex>
#include <string>
#include <type_traits>
#include <utility>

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

/// `launch_mutex` guards this.
template <class Kernel>
inline bool has_launched = false;

/// Kokkos passes a functor together with its policy and a few numbers, which take less than this.
inline constexpr std::size_t max_policy_bytes = 256;

/// Whether Kokkos may pass the kernel through a buffer of the instance's, and not as an argument.
template <class Kernel, class Space>
concept IsBuffered = sizeof(Kernel) + max_policy_bytes >= Backend<Space>::max_argument_bytes;

/// Kokkos 5.0 cannot compile a buffered kernel with launch bounds, so such a kernel does without.
template <class Kernel, class Policy>
struct SuitablePolicy : std::type_identity<Policy> {};

template <class Kernel, template <class...> class Policy, class Space, class... Traits>
  requires IsBuffered<Kernel, Space>
struct SuitablePolicy<Kernel, Policy<Space, Traits...>> {
  using Bounds = Policy<Space, Traits...>::launch_bounds;
  using type =
      Policy<Space,
             std::conditional_t<std::same_as<Traits, Bounds>, Kokkos::LaunchBounds<>, Traits>...>;
};

template <class Kernel, class Policy>
using PolicyFor = SuitablePolicy<Kernel, Policy>::type;

template <class Policy, class Kernel>
void launch_on_device(const std::string& label, const Policy& policy, const Kernel& kernel) {
  using Space = Policy::execution_space;
  constexpr bool has_teams = Kokkos::is_team_handle_v<typename Policy::member_type>;
  const auto& exec = policy.space();

  // A graph would keep the address of a buffer that Kokkos goes on to reuse, or to replace.
  if constexpr (IsBuffered<Kernel, Space>) {
    refuse_capture(&exec, "kufunc",
                   "a functor is too large for a kernel's arguments; keep its data in a View");
  }
  if constexpr (has_teams) {
    if (policy.scratch_size(1, 1) > 0) {
      refuse_capture(&exec, "kufunc",
                     "its elements are too large for shared memory; use smaller ones");
    }
  }

  // Kokkos allocates for every launch of teams, if only 0 bytes, and may copy for a first launch.
  const bool is_first = !std::exchange(has_launched<Kernel>, true);
  const RelaxedCapture relaxed(has_teams || is_first);
  // Kokkos takes the constant buffer from 512 bytes on. The hint is left out where it changes
  // nothing, since `team_size_max` on the policy without it compiles the kernel again.
  if constexpr (!Backend<Space>::may_share_constant_buffer ||
                sizeof(Kernel) + max_policy_bytes < 512) {
    Kokkos::parallel_for(label, policy, kernel);
  } else {
    const auto light = Kokkos::Experimental::WorkItemProperty::HintLightWeight;
    Kokkos::parallel_for(label, Kokkos::Experimental::require(policy, light), kernel);
  }
  if (is_first) check_first_launch(&exec);
}

/// `Kokkos::parallel_for`, but safe from several host threads, inside a host's kernel and during a
/// graph capture. It calls `make_policy` under the launch's lock, so that may ask Kokkos for the
/// kernel's largest team. On a host space, the kernel has ended when this returns.
template <class Kernel, std::invocable MakePolicy>
void launch_kernel(const std::string& label, const Kernel& kernel, const MakePolicy& make_policy) {
  using Policy = std::invoke_result_t<MakePolicy>;
  using Space = Policy::execution_space;
  static_assert(SuitsEveryDevice<typename Policy::launch_bounds>,
                "kufunc: these launch bounds do not fit every GPU; see RegistersForTeams.");
  if constexpr (RunsOnHost<Space>) {
    const auto policy = make_policy();
    if (run_if_nested(label, policy, kernel)) return;
    Kokkos::parallel_for(label, policy, kernel);
    if constexpr (!Backend<Space>::is_synchronous) policy.space().fence(label);
  } else {
    const std::scoped_lock lock(launch_mutex<Kernel>);
    launch_on_device<PolicyFor<Kernel, Policy>>(label, make_policy(), kernel);
  }
}

template <class Policy, class Kernel>
  requires Kokkos::is_execution_policy_v<Policy>
void launch_kernel(const std::string& label, const Policy& policy, const Kernel& kernel) {
  launch_kernel(label, kernel, [&] { return policy; });
}

}  // namespace kufunc::detail
