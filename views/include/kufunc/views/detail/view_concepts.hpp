#pragma once

#include <kufunc/backend/owner.hpp>
#include <kufunc/backend/spaces.hpp>
#include <kufunc/core/integers.hpp>
#include <kufunc/core/shape.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>

#include <cstdint>

namespace kufunc {

template <class T, int Rank, class MemorySpace, bool IsColumnMajor>
class StridedView;

template <class MemorySpace>
class AnyView;

namespace detail {

template <class V>
inline constexpr bool is_strided_view = false;
template <class T, int Rank, class MemorySpace, bool IsColumnMajor>
inline constexpr bool is_strided_view<StridedView<T, Rank, MemorySpace, IsColumnMajor>> = true;

template <class V>
inline constexpr bool is_any_view = false;
template <class MemorySpace>
inline constexpr bool is_any_view<AnyView<MemorySpace>> = true;

template <class V>
concept KokkosView = Kokkos::is_view_v<V> || Kokkos::Experimental::is_offset_view_v<V>;

/// Element type and rank are part of the type.
template <class V>
concept RankedView = KokkosView<V> || is_strided_view<V>;

/// The element type is part of the type.
template <class V>
concept TypedView = RankedView<V> || Kokkos::is_dyn_rank_view_v<V>;

/// Anything that describes an array in memory.
template <class V>
concept ArrayView = TypedView<V> || is_any_view<V>;

template <RankedView V>
inline constexpr int rank_of = static_cast<int>(V::rank());  // NOLINT(*-redundant-casting)

template <class V, class Layout>
concept MatrixIn =
    KokkosView<V> && rank_of<V> >= 2 && std::same_as<typename V::array_layout, Layout>;

/// Whether the results that are made from a view should be column-major.
template <class V>
inline constexpr bool is_column_major = MatrixIn<V, Kokkos::LayoutLeft>;
template <class T, int Rank, class MemorySpace>
inline constexpr bool is_column_major<StridedView<T, Rank, MemorySpace, true>> = true;

template <TypedView V>
using ElementOf = std::remove_const_t<typename V::value_type>;

/// Kokkos's spelling of an array with run-time extents, such as `T**`.
template <class T, int Rank>
struct WithAxes : WithAxes<T*, Rank - 1> {};
template <class T>
struct WithAxes<T, 0> : std::type_identity<T> {};

template <ArrayView V>
Shape shape_of(const V& view) {
  Shape shape;
  for (int axis = 0; axis < static_cast<int>(view.rank()); ++axis) {
    shape.push_back(as_signed(view.extent(axis)));
  }
  return shape;
}

/// They count elements, and are read at run time, since a subview keeps its layout type but not its
/// strides.
template <ArrayView V>
Strides strides_of(const V& view) {
  Strides strides;
  if constexpr (!RankedView<V>) {
    for (int axis = 0; axis < static_cast<int>(view.rank()); ++axis) {
      strides.push_back(as_signed(view.stride(axis)));
    }
  } else if constexpr (rank_of<V> > 0) {
    for (int axis = 0; axis < rank_of<V>; ++axis) strides.push_back(as_signed(view.stride(axis)));
  }
  return strides;
}

template <ArrayView V>
constexpr DType element_dtype(const V& view) {
  if constexpr (TypedView<V>) {
    return dtype_of<typename V::value_type>;
  } else {
    return view.dtype();
  }
}

template <ArrayView V>
KOKKOS_FUNCTION Owner<typename V::memory_space> owner_of(const V& view) {
  if constexpr (KokkosView<V>) {
    return share<typename V::memory_space>(view);
  } else if constexpr (Kokkos::is_dyn_rank_view_v<V>) {
    return share<typename V::memory_space>(view.ConstDownCast());
  } else {
    return OwnerAccess::of(view);
  }
}

}  // namespace detail
}  // namespace kufunc
