#pragma once

#include <kufunc/core/type_list.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <type_traits>

namespace kufunc::detail {

/// Whether kernels on `Space` can access `Memory`.
template <class Space, class Memory>
concept Reaches = std::bool_constant<Kokkos::SpaceAccessibility<Space, Memory>::accessible>::value;

/// A space whose threads are the CPU's, and which therefore gets the CPU's algorithms. Those may
/// read a kernel's results as soon as `launch_kernel` returns.
template <class Space>
concept RunsOnHost = Reaches<Space, Kokkos::HostSpace>;

#ifdef KOKKOS_ENABLE_SERIAL
using SerialOrHostSpace = Kokkos::Serial;
#else
using SerialOrHostSpace = Kokkos::DefaultHostExecutionSpace;
#endif

/// Every execution space of this build, once. Kokkos allows one device backend, which is then the
/// default, one parallel host backend, which is then the host's default, and Serial.
using EnabledSpaces = Joined<
    ListIf<!std::same_as<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>,
           Kokkos::DefaultExecutionSpace>,
    TypeList<Kokkos::DefaultHostExecutionSpace>,
    ListIf<!std::same_as<SerialOrHostSpace, Kokkos::DefaultHostExecutionSpace>, SerialOrHostSpace>>;

}  // namespace kufunc::detail
