#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/slices/core_view.hpp>
#include <kufunc/engine/slices/slice_call.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

// What a kernel knows of one operand's slices, and how it hands one to the functor.
namespace kufunc::detail {

/// A local copy is written as a fold expression, of which Clang takes at most 256 terms.
inline constexpr std::size_t max_local_elements = 128;

template <class Marked>
struct Unmarked : std::type_identity<Marked> {};
template <class T>
struct Unmarked<inout<T>> : std::type_identity<T> {};

/// `Marked` is `const T` for an input, `T` for an output, or `inout<T>`.
template <class Marked, int... Extents>
struct Core {
  using Viewed = Unmarked<Marked>::type;
  using Element = std::remove_const_t<Viewed>;
  template <class Layout>
  using View = SliceView<typename ViewData<Viewed, Extents...>::type, Layout>;

  static constexpr std::size_t rank = sizeof...(Extents);
  static constexpr bool is_read = !std::is_same_v<Marked, Element>;
  static constexpr bool is_written = !std::is_const_v<Marked>;

  /// The number of elements, or 0 unless every extent is static.
  static constexpr double static_size = (1.0 * ... * Extents);
  /// A small slice is copied to a local array, which the compiler can keep in registers and knows
  /// that no store can change.
  static constexpr bool is_small =
      (static_size > 0) && (static_size <= max_local_elements) &&
      (static_size * sizeof(Element) <= DeviceTuning::Slices::max_local_bytes) &&
      std::is_default_constructible_v<Element>;
};

/// A SliceLayout, in a kernel.
template <std::size_t Rank>
struct FixedRankLayout {
  Kokkos::Array<std::size_t, Rank> extents{};
  Kokkos::Array<std::size_t, Rank> strides{};

  static FixedRankLayout of(const SliceLayout& layout) {
    FixedRankLayout slice_layout;
    std::copy_n(layout.extents.begin(), Rank, slice_layout.extents.data());
    std::copy_n(layout.strides.begin(), Rank, slice_layout.strides.data());
    return slice_layout;
  }
};

/// The extent along an axis, as a constant if it is static.
template <int Extent>
KOKKOS_FORCEINLINE_FUNCTION constexpr std::size_t known_extent(std::size_t extent) {
  return Extent == dynamic_extent ? extent : static_cast<std::size_t>(Extent);
}

template <class Layout, class Marked, int... Extents, std::size_t... Axis>
KOKKOS_FORCEINLINE_FUNCTION auto view_slice(Core<Marked, Extents...> /*core*/, void* data,
                                            const FixedRankLayout<sizeof...(Axis)>& slice_layout,
                                            std::index_sequence<Axis...> /*axes*/) {
  using C = Core<Marked, Extents...>;
  Layout layout;
  ((layout.dimension[Axis] = known_extent<Extents>(slice_layout.extents[Axis])), ...);
  if constexpr (std::is_same_v<Layout, Kokkos::LayoutStride>) {
    ((layout.stride[Axis] = slice_layout.strides[Axis]), ...);
  }
  return typename C::template View<Layout>(static_cast<C::Viewed*>(data), layout);
}

/// A slice where it lies: a View, or for a core without axes a reference.
template <class C, class Layout = Kokkos::LayoutStride>
class SliceInPlace {
 public:
  KOKKOS_FORCEINLINE_FUNCTION SliceInPlace(void* data, const FixedRankLayout<C::rank>& slice_layout)
      : data_(data), slice_layout_(slice_layout) {}

  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) argument() const {
    if constexpr (C::rank == 0) {
      return *static_cast<C::Viewed*>(data_);
    } else {
      return view_slice<Layout>(C{}, data_, slice_layout_, std::make_index_sequence<C::rank>{});
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish() const {}

 private:
  void* data_;
  const FixedRankLayout<C::rank>& slice_layout_;
};

/// A small slice, as a row-major local array.
template <class C>
class LocalSlice;

template <class Marked, int... Extents>
class LocalSlice<Core<Marked, Extents...>> {
  using C = Core<Marked, Extents...>;
  using T = C::Element;
  using Indices = std::make_index_sequence<(std::size_t{1} * ... * Extents)>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION LocalSlice(void* data, const FixedRankLayout<C::rank>& slice_layout)
      : data_(static_cast<T*>(data)), slice_layout_(slice_layout) {
    if constexpr (C::is_read) load(Indices{});
  }

  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) argument() {
    return SliceInPlace<C>(values_, row_major(std::make_index_sequence<C::rank>{})).argument();
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish() const {
    if constexpr (C::is_written) store(Indices{});
  }

 private:
  /// The number of elements in the axes after this one.
  template <std::size_t Axis>
  static constexpr std::size_t step = []<std::size_t... Other>(std::index_sequence<Other...>) {
    return (std::size_t{1} * ... * (Other > Axis ? Extents : 1));
  }(std::make_index_sequence<C::rank>{});

  template <std::size_t... Axis>
  KOKKOS_FORCEINLINE_FUNCTION static FixedRankLayout<C::rank> row_major(
      std::index_sequence<Axis...> /*axes*/) {
    return {{}, {std::integral_constant<std::size_t, step<Axis>>::value...}};
  }

  template <std::size_t I, std::size_t... Axis>
  KOKKOS_FORCEINLINE_FUNCTION T& source(std::index_sequence<Axis...> /*axes*/) const {
    return data_[(std::size_t{0} + ... + (I / step<Axis> % Extents * slice_layout_.strides[Axis]))];
  }

  template <std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION void load(std::index_sequence<I...> /*elements*/) {
    ((values_[I] = source<I>(std::make_index_sequence<C::rank>{})), ...);
  }
  template <std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION void store(std::index_sequence<I...> /*elements*/) const {
    ((source<I>(std::make_index_sequence<C::rank>{}) = values_[I]), ...);
  }

  T* data_;
  const FixedRankLayout<C::rank>& slice_layout_;
  T values_[Indices::size()]{};
};

}  // namespace kufunc::detail
