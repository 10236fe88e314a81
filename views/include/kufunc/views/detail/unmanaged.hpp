#pragma once

#include <kufunc/views/detail/view_concepts.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <type_traits>

namespace kufunc::detail {

/// Kokkos's spelling of an array with static extents, such as `T[3][4]`.
template <class T, int... Extents>
struct StaticData : std::type_identity<T> {};
template <class T, int First, int... Rest>
struct StaticData<T, First, Rest...>
    : std::type_identity<typename StaticData<T, Rest...>::type[static_cast<std::size_t>(First)]> {};

/// A View that a kernel makes of memory that it can reach.
template <class Data, class Layout>
using SliceView =
    Kokkos::View<Data, Layout, Kokkos::AnonymousSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

}  // namespace kufunc::detail
