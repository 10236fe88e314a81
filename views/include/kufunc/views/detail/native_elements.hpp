#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/views/any_view.hpp>
#include <kufunc/views/strided_view.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

[[noreturn]] void throw_misaligned_complex(std::size_t alignment);

template <class V>
concept ViewOfForeignNumbers = TypedView<V> && ForeignNumber<ElementOf<V>>;

template <ViewOfForeignNumbers V>
KOKKOS_FUNCTION auto* native_data(const V& view) {
  using T = NativeOf<typename V::value_type>;
  // A std::complex is aligned only as its parts are, and kernels load a Kokkos::complex at once.
  if (view.size() > 0 && reinterpret_cast<std::uintptr_t>(view.data()) % alignof(T) != 0) {
    KOKKOS_IF_ON_HOST((throw_misaligned_complex(alignof(T));))
    KOKKOS_IF_ON_DEVICE((Kokkos::abort("kufunc: an array of std::complex is misaligned");))
  }
  // The compiler assumes that the two types never share memory, and so might delay a write.
  compiler_barrier();
  return reinterpret_cast<T*>(view.data());
}

template <RankedView V>
KOKKOS_FUNCTION auto native_strided_view(const V& view) {
  constexpr int rank = rank_of<V>;
  AxisValues<rank> extents(rank, 0);
  AxisValues<rank> strides(rank, 0);
  if constexpr (rank > 0) {
    for (int axis = 0; axis < rank; ++axis) {
      extents[axis] = as_signed(view.extent(axis));
      strides[axis] = as_signed(view.stride(axis));
    }
  }
  return make_strided_view<is_column_major<V>>(view, native_data(view), extents, strides);
}

/// Its indices keep their start.
template <RankedView V>
KOKKOS_FUNCTION auto native_offset_view(const V& view) {
  using Data = WithAxes<NativeOf<typename V::value_type>, rank_of<V>>::type;
  using Memory = V::memory_space;
  Kokkos::LayoutStride layout;
  for (int axis = 0; axis < rank_of<V>; ++axis) {
    layout.dimension[axis] = view.extent(axis);
    layout.stride[axis] = view.stride(axis);
  }
  Kokkos::View<Data, Kokkos::LayoutStride, Memory> plain(native_data(view), layout);
  KOKKOS_IF_ON_HOST((plain = owned_by(owner_of(view), plain);))
  return Kokkos::Experimental::OffsetView<Data, Kokkos::LayoutStride, Memory>(plain, view.begins());
}

/// The same array with `std::complex` or `half_t` as the built-in type that has its bits.
KUFUNC_TAKES_HOST_LAMBDAS
template <ViewOfForeignNumbers V>
KOKKOS_FUNCTION auto with_native_elements(const V& view) {
  if constexpr (!RankedView<V>) {
    return AnyView(view);
  } else if constexpr (Kokkos::Experimental::is_offset_view_v<V>) {
    return native_offset_view(view);
  } else {
    return native_strided_view(view);
  }
}

}  // namespace kufunc::detail
