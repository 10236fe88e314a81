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
  return reinterpret_cast<T*>(view.data());
}

template <RankedView V>
KOKKOS_FUNCTION auto native_strided_view(const V& view) {
  using Result =
      StridedView<NativeOf<typename V::value_type>, rank_of<V>, typename V::memory_space>;
  typename Result::PerAxis extents{};
  typename Result::PerAxis strides{};
  if constexpr (rank_of<V> > 0) {
    for (int axis = 0; axis < rank_of<V>; ++axis) {
      extents[axis] = as_signed(view.extent(axis));
      strides[axis] = as_signed(view.stride(axis));
    }
  }
  Result result(native_data(view), extents, strides);
  OwnerAccess::of(result) = owner_of(view);
  return result;
}

/// The same array with `std::complex` or `half_t` as the built-in type that has its bits.
KUFUNC_TAKES_HOST_LAMBDAS
template <ViewOfForeignNumbers V>
KOKKOS_FUNCTION auto with_native_elements(const V& view) {
  if constexpr (!RankedView<V>) {
    return AnyView(view);
  } else if constexpr (Kokkos::Experimental::is_offset_view_v<V>) {
    // Its indices have to keep their start.
    const auto plain = native_strided_view(view).view();
    using Plain = decltype(plain);
    using Shifted =
        Kokkos::Experimental::OffsetView<typename Plain::data_type, Kokkos::LayoutStride,
                                         typename V::memory_space>;
    return Shifted(plain, view.begins());
  } else {
    return native_strided_view(view);
  }
}

}  // namespace kufunc::detail
