#pragma once

#include <kufunc/views/detail/dlpack_tensor.hpp>

#include <Kokkos_Core.hpp>

#include <nanobind/nanobind.h>
#include <pthread.h>
#include <stdexcept>

// When Kokkos starts and ends in a Python process.
namespace kufunc::detail {

inline void watch_for_forks() {
  [[maybe_unused]] static const int status =
      pthread_atfork(nullptr, nullptr, [] { is_forked_from_kokkos = Kokkos::is_initialized(); });
}

/// The GIL orders the calls of this.
inline void require_kokkos() {
  if (is_kokkos_usable()) return;
  if (is_forked_from_kokkos) {
    throw std::runtime_error(
        "kufunc: Kokkos does not survive a fork; start this process with multiprocessing's "
        "\"spawn\" method, or fork before the first call");
  }
  if (Kokkos::is_finalized()) throw std::runtime_error("kufunc: Kokkos has been finalized");
  Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
  // Python calls this after it has freed its arrays.
  Py_AtExit([] {
    if (is_kokkos_usable()) Kokkos::finalize();
  });
}

}  // namespace kufunc::detail
