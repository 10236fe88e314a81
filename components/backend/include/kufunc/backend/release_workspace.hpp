#pragma once

#include <kufunc/backend/executor.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// The user's control over the pool. The host's memory has one pool, and so has each GPU's. An
// instance stands for the pool of its own memory.
namespace kufunc {
namespace detail {

void release_pools(Executor exec);
void release_graphs_of(Executor exec);
void set_budget_of(Executor exec, std::int64_t bytes);
std::int64_t budget_of(Executor exec);
std::int64_t idle_bytes_of(Executor exec);

}  // namespace detail

/// Frees what this instance's pool holds, and the host's, through which its calls stage. Finalizing
/// Kokkos frees every pool. What a captured graph may still use is kept.
template <detail::SupportedSpace ExecutionSpace = Kokkos::DefaultExecutionSpace>
void release_workspace(const ExecutionSpace& exec = {}) {
  detail::release_pools(&exec);
}

/// Frees the memory of the calls that were captured on this instance's GPU, after which none of
/// their graphs may be launched. A result that is still alive keeps its own.
template <detail::SupportedSpace ExecutionSpace = Kokkos::DefaultExecutionSpace>
void release_graph_workspace(const ExecutionSpace& exec = {}) {
  detail::release_graphs_of(&exec);
}

/// Limits the idle memory that the pool keeps, and frees the excess at once. Throws ValueError for
/// a negative number.
template <detail::SupportedSpace ExecutionSpace>
void set_pool_budget(const ExecutionSpace& exec, std::int64_t bytes) {
  detail::set_budget_of(&exec, bytes);
}

inline void set_pool_budget(std::int64_t bytes) {
  set_pool_budget(Kokkos::DefaultExecutionSpace{}, bytes);
}

template <detail::SupportedSpace ExecutionSpace = Kokkos::DefaultExecutionSpace>
std::int64_t pool_budget(const ExecutionSpace& exec = {}) {
  return detail::budget_of(&exec);
}

/// The idle memory that the pool holds now. Results that are still alive do not count.
template <detail::SupportedSpace ExecutionSpace = Kokkos::DefaultExecutionSpace>
std::int64_t pool_bytes(const ExecutionSpace& exec = {}) {
  return detail::idle_bytes_of(&exec);
}

}  // namespace kufunc
