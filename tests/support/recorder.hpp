#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace kufunc::test {

/// A kernel or a fence, and the instance it went to.
struct Launch {
  std::string label;
  std::uint32_t device_id;
};

struct Allocation {
  std::string label;
  std::string space;
  std::uint64_t bytes;
};

struct DeepCopy {
  std::string to_space;
  std::string from_space;
  std::uint64_t bytes;
};

/// What Kokkos Tools saw, in order.
struct Events {
  std::vector<Launch> kernels;
  std::vector<Launch> fences;
  std::vector<Allocation> allocations;
  std::vector<DeepCopy> deep_copies;
};

using Labels = std::vector<std::string>;

template <class Event>
Labels labels(const std::vector<Event>& events) {
  Labels result;
  result.reserve(events.size());
  for (const Event& event : events) result.push_back(event.label);
  return result;
}

/// The steps of the kernels labelled "kufunc::<name>::<step>".
inline std::set<std::string> kernel_steps(const Events& events, const std::string& name) {
  const std::string prefix = "kufunc::" + name + "::";
  std::set<std::string> steps;
  for (const Launch& kernel : events.kernels) {
    if (kernel.label.starts_with(prefix)) steps.insert(kernel.label.substr(prefix.size()));
  }
  return steps;
}

template <class Space>
std::uint32_t device_id(const Space& exec) {
  return Kokkos::Tools::Experimental::device_id(exec);
}

/// Kokkos fences around each kernel that a tool hears of, which a test of the order of work or a
/// graph's capture cannot have.
enum class Hearing : std::uint8_t { everything, no_kernels };

/// Listens to Kokkos Tools while it lives; only one may.
class Recorder {
 public:
  explicit Recorder(Events& events, Hearing hearing = Hearing::everything) {
    namespace tools = Kokkos::Tools::Experimental;
    sink = &events;
    if (hearing == Hearing::everything) {
      tools::set_begin_parallel_for_callback(on_kernel);
      tools::set_begin_parallel_reduce_callback(on_kernel);
      tools::set_begin_parallel_scan_callback(on_kernel);
    }
    tools::set_begin_fence_callback(on_fence);
    tools::set_allocate_data_callback(on_allocation);
    tools::set_begin_deep_copy_callback(on_deep_copy);
  }
  ~Recorder() { Kokkos::Tools::Experimental::set_callbacks(previous_); }

  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

 private:
  using SpaceHandle = Kokkos::Tools::SpaceHandle;

  static void on_kernel(const char* label, std::uint32_t device, std::uint64_t* /*id*/) {
    const std::scoped_lock lock(mutex);
    sink->kernels.push_back({label, device});
  }

  static void on_fence(const char* label, std::uint32_t device, std::uint64_t* /*id*/) {
    if (std::string_view(label).starts_with("Kokkos::Tools::")) return;  // caused by listening
    // Kokkos's Threads backend ends each launch with this fence. All of kufunc's own have names.
    if (std::string_view(label).starts_with("Kokkos::ThreadsInternal::fence: Unnamed")) return;
    // On SYCL, Kokkos passes a large functor through a few buffers, and waits until one is free.
    if (std::string_view(label).starts_with("Kokkos::SYCLInternal::USMObject fence")) return;
    const std::scoped_lock lock(mutex);
    sink->fences.push_back({label, device});
  }

  static void on_allocation(SpaceHandle space, const char* label, const void* /*data*/,
                            std::uint64_t bytes) {
    // On CUDA, Kokkos 5.0 announces 0 bytes of team scratch at every launch that uses none.
    if (bytes == 0 && std::string_view(label).ends_with("TeamScratchMemory")) return;
    if (std::string_view(label) == "Kokkos::SYCL::USMObjectMem") return;  // those buffers
    const std::scoped_lock lock(mutex);
    sink->allocations.push_back({label, space.name, bytes});
  }

  static void on_deep_copy(SpaceHandle to, const char* /*to_label*/, const void* /*to_data*/,
                           SpaceHandle from, const char* /*from_label*/, const void* /*from_data*/,
                           std::uint64_t bytes) {
    const std::scoped_lock lock(mutex);
    sink->deep_copies.push_back({to.name, from.name, bytes});
  }

  static inline Events* sink = nullptr;
  static inline std::mutex mutex;
  Kokkos::Tools::Experimental::EventSet previous_ = Kokkos::Tools::Experimental::get_callbacks();
};

/// What Kokkos Tools sees while `action()` runs.
template <class Action>
Events record(const Action& action, Hearing hearing = Hearing::everything) {
  Events events;
  {
    const Recorder recorder(events, hearing);
    action();
  }
  return events;
}

}  // namespace kufunc::test
