#pragma once

#include <kufunc/core/array_ref.hpp>
#include <kufunc/views/detail/view_concepts.hpp>

#include <cstring>
#include <string>

// From a view to what compiled code needs to know of it.
namespace kufunc::detail {

template <ArrayView V>
std::string view_label(const void* view) {
  return static_cast<const V*>(view)->label();
}

/// Gives the first index along an axis of an OffsetView.
using FirstIndexOf = std::int64_t (*)(const void* view, int axis);

/// It is null for any other view, whose indices are NumPy's.
template <ArrayView V>
constexpr FirstIndexOf first_index_finder() {
  if constexpr (Kokkos::Experimental::is_offset_view_v<V>) {
    return [](const void* view, int axis) -> std::int64_t {
      return static_cast<const V*>(view)->begin(axis);
    };
  } else {
    return nullptr;
  }
}

template <ArrayView V>
ArrayRef describe_array(const V& view) {
  std::int64_t element_size = size_of(element_dtype(view));
  if constexpr (TypedView<V>) element_size = sizeof(ElementOf<V>);
  ArrayRef array{as_bytes(view.data()), element_size, shape_of(view), strides_of(view)};
  count_strides_in_bytes(array);
  return array;
}

template <class T>
T load_unaligned(const std::byte* bytes) {
  T value{};
  std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
  return value;
}

}  // namespace kufunc::detail
