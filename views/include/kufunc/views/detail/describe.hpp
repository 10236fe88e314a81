#pragma once

#include <kufunc/views/detail/array_ref.hpp>
#include <kufunc/views/detail/view_concepts.hpp>

#include <cstring>
#include <string>

// From a view to what compiled code needs to know of it.
namespace kufunc::detail {

template <ArrayView V>
std::string view_label(const void* view) {
  return static_cast<const V*>(view)->label();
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
