#pragma once

#include <kufunc/backend/portable/portable_backend.hpp>

namespace kufunc::detail {

#ifdef KOKKOS_ENABLE_OPENMP
template <>
struct Backend<Kokkos::OpenMP> : PortableBackend<Kokkos::OpenMP> {
  static constexpr bool is_synchronous = true;
  static bool is_nested(const Kokkos::OpenMP& exec);
};
#endif

#ifdef KOKKOS_ENABLE_THREADS
template <>
struct Backend<Kokkos::Threads> : PortableBackend<Kokkos::Threads> {
  static constexpr bool is_synchronous = true;
  static bool is_nested(const Kokkos::Threads& exec);
};
#endif

#ifdef KOKKOS_ENABLE_SERIAL
template <>
struct Backend<Kokkos::Serial> : PortableBackend<Kokkos::Serial> {
  static constexpr bool is_synchronous = true;
  static bool is_nested(const Kokkos::Serial& exec);
};
#endif

}  // namespace kufunc::detail
