#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace kufunc::detail {

template <class Space, class Memory>
concept Reaches = std::bool_constant<Kokkos::SpaceAccessibility<Space, Memory>::accessible>::value;

template <class Space>
concept RunsOnHost = Reaches<Space, Kokkos::HostSpace>;

}  // namespace kufunc::detail
