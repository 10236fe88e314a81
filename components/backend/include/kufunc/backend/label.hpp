#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/spaces.hpp>
#include <kufunc/core/text.hpp>

#include <Kokkos_Core.hpp>

#include <string>
#include <string_view>

namespace kufunc::detail {

/// The label of a kernel, allocation or fence: "kufunc::<name>::<step>".
inline std::string step_label(std::string_view name, std::string_view step) {
  return concat("kufunc::", name, "::", step);
}

/// Only a tool ever reads a kernel's label, so without one a call does not pay for the string.
inline std::string kernel_label(std::string_view name, std::string_view step) {
  return Kokkos::Tools::profileLibraryLoaded() ? step_label(name, step) : "";
}

/// Runs small work on the calling thread. Tools see it as the kernel that it stands in for.
template <class Space, class Work>
void run_as_kernel(const Space& exec, const std::string& label, const Work& work) {
  if constexpr (RunsOnHost<Space> && !Backend<Space>::is_synchronous) exec.fence(label);
  if (!Kokkos::Tools::profileLibraryLoaded()) return work();
  std::uint64_t id = 0;
  Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &id);
  work();
  Kokkos::Tools::endParallelFor(id);
}

}  // namespace kufunc::detail
