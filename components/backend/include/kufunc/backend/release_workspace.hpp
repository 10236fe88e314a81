#pragma once

#include <kufunc/backend/workspace.hpp>

namespace kufunc {

/// Frees the temporary memory that kufunc keeps for calls on this instance. Finalizing Kokkos frees
/// all of it.
template <detail::SupportedSpace ExecutionSpace = Kokkos::DefaultExecutionSpace>
void release_workspace(const ExecutionSpace& exec = {}) {
  detail::Workspace::release(&exec);
}

}  // namespace kufunc
