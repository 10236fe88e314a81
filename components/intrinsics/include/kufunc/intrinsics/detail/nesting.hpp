#pragma once

#include <Kokkos_Core.hpp>

// A call from inside a host's parallel region. Kokkos holds an instance's lock while a kernel runs,
// so a launch or a fence from that kernel would wait for itself.
namespace kufunc::detail {

/// Whether a call on this instance has to do its work on the calling thread.
template <class Space>
bool is_nested(const Space& /*exec*/) {
  return false;
}

/// Where a call launches its teams: on `exec`, or if it is nested on an instance of one thread that
/// belongs to the calling thread until Kokkos is finalized.
template <class Space>
Space instance_for_teams(const Space& exec) {
  return exec;
}

#ifdef KOKKOS_ENABLE_OPENMP
bool is_nested(const Kokkos::OpenMP& exec);
Kokkos::OpenMP instance_for_teams(const Kokkos::OpenMP& exec);
#endif

#ifdef KOKKOS_ENABLE_SERIAL
bool is_nested(const Kokkos::Serial& exec);
Kokkos::Serial instance_for_teams(const Kokkos::Serial& exec);
#endif

/// The threads among which a call can share its work.
template <class Space>
int usable_threads(const Space& exec) {
  return is_nested(exec) ? 1 : exec.concurrency();
}

}  // namespace kufunc::detail
