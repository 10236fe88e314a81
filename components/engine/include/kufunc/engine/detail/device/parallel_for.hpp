#pragma once

#include <Kokkos_Core.hpp>

#include <atomic>
#include <mutex>
#include <string>

namespace kufunc::detail {

/// Keeps a functor in the kernel's argument. The alternative, one constant buffer for each device,
/// makes a launch wait for other streams.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

/// `Kokkos::parallel_for`, but safe from several host threads: Kokkos 5.0 caches a kernel's
/// attributes at its first launch, without a lock.
template <class Policy, class Kernel>
void launch_kernel(const std::string& label, const Policy& policy, const Kernel& kernel) {
  static std::mutex first_launch;
  static std::atomic<bool> launched = false;
  std::unique_lock lock(first_launch, std::defer_lock);
  if (!launched.load(std::memory_order_acquire)) lock.lock();
  Kokkos::parallel_for(label, policy, kernel);
  launched.store(true, std::memory_order_release);
}

}  // namespace kufunc::detail
