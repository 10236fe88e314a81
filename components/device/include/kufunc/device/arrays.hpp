#pragma once

#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/views/detail/unmanaged.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

// The arrays that a kernel owns. All are row-major, and none is initialised.
namespace kufunc {
namespace detail {

template <class T, int... Extents>
struct FixedArray {
  static_assert(sizeof...(Extents) > 0 && ((Extents > 0) && ...),
                "kufunc: a shared, local or constant array needs positive extents.");
  static_assert(std::is_trivially_copyable_v<T>,
                "kufunc: a shared, local or constant array holds trivially copyable elements.");

  static constexpr std::size_t size = (std::size_t{Extents > 0 ? Extents : 1} * ... * 1);
  using View =
      SliceView<typename StaticData<T, (Extents > 0 ? Extents : 1)...>::type, Kokkos::LayoutRight>;
};

}  // namespace detail

namespace device {

/// As a parameter of a launched kernel, an array in team scratch, of which each block has its own.
/// It is an unmanaged Kokkos::View.
template <class T, int... Extents>
using SharedArray = detail::FixedArray<T, Extents...>::View;

/// A shared array with as many elements as the launch's `shared_bytes` hold. All of a kernel's
/// dynamic arrays lie on the same bytes.
template <class T>
using DynamicSharedArray = detail::SliceView<T*, Kokkos::LayoutRight>;

/// An array that lives where it is declared: in a kernel, each thread has its own.
template <class T, int... Extents>
struct LocalArray {
  T elements[detail::FixedArray<T, Extents...>::size];

  /// Returns the array as an unmanaged Kokkos::View, which a ufunc can take.
  KOKKOS_FORCEINLINE_FUNCTION SharedArray<T, Extents...> view() {
    return SharedArray<T, Extents...>(elements);
  }
  KOKKOS_FORCEINLINE_FUNCTION auto view() const {
    return SharedArray<const T, Extents...>(elements);
  }

  template <std::integral... Indices>
    requires(sizeof...(Indices) == sizeof...(Extents))
  KOKKOS_FORCEINLINE_FUNCTION constexpr const T& operator()(Indices... indices) const {
    int offset = 0;
    ((offset = offset * Extents + static_cast<int>(indices)), ...);
    return elements[offset];
  }

  template <std::integral... Indices>
    requires(sizeof...(Indices) == sizeof...(Extents))
  KOKKOS_FORCEINLINE_FUNCTION constexpr T& operator()(Indices... indices) {
    return const_cast<T&>(static_cast<const LocalArray&>(*this)(indices...));
  }
};

/// Declare one with `KUFUNC_CONSTANT`, or make it a member of a kernel, whose arguments a GPU keeps
/// in constant memory.
template <class T, int... Extents>
using ConstantArray = const LocalArray<T, Extents...>;

/// A snapshot of a View that the host can read. Throws ShapeError unless it has these extents.
template <int... Extents, detail::RankedView V>
  requires detail::Reaches<Kokkos::DefaultHostExecutionSpace, typename V::memory_space>
LocalArray<detail::ElementOf<V>, Extents...> constant_array(const V& view) {
  const Shape shape{Extents...};
  if (detail::shape_of(view) != shape) {
    throw ShapeError(detail::concat("constant_array: the View has shape ", detail::shape_of(view),
                                    ", and not ", shape));
  }
  const Strides strides = detail::strides_of(view);
  LocalArray<detail::ElementOf<V>, Extents...> snapshot;
  for (std::int64_t index = 0; auto& element : snapshot.elements) {
    std::int64_t offset = 0;
    std::int64_t rest = index++;
    for (int axis = shape.rank() - 1; axis >= 0; rest /= shape[axis--])
      offset += rest % shape[axis] * strides[axis];
    element = view.data()[offset];
  }
  return snapshot;
}

}  // namespace device
}  // namespace kufunc
