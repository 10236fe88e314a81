#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/core/slot.hpp>
#include <kufunc/scalars/convert.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

// Access to elements whose dtype is known only at run time. Conversions are out of line, so they
// cost a kernel one call to compile, and nothing to run unless it needs them.
namespace kufunc::detail {

/// An array's address and dtype. A user type is never converted, so its dtype is not looked at.
struct AnyData {
  std::byte* data = nullptr;
  DType dtype = DType::user;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool holds() const {
    return !Builtin<T> || dtype == dtype_of<T>;
  }
};

template <class To, DType candidate = DType::bool_>
KOKKOS_FORCEINLINE_FUNCTION To convert_from(const std::byte* from, DType dtype) {
  if constexpr (candidate != DType::complex128) {
    if (dtype != candidate)
      return convert_from<To, DType{static_cast<int>(candidate) + 1}>(from, dtype);
  }
  return convert<To>(*reinterpret_cast<const type_of<candidate>*>(from));
}

template <class From, DType candidate = DType::bool_>
KOKKOS_FORCEINLINE_FUNCTION void convert_to(std::byte* to, DType dtype, const From& value) {
  if constexpr (candidate != DType::complex128) {
    if (dtype != candidate)
      return convert_to<From, DType{static_cast<int>(candidate) + 1}>(to, dtype, value);
  }
  *reinterpret_cast<type_of<candidate>*>(to) = convert<type_of<candidate>>(value);
}

template <class T>
[[gnu::noinline]] KOKKOS_FUNCTION T read_converted(const std::byte* from, DType dtype) {
  return convert_from<T>(from, dtype);
}
template <class T>
[[gnu::noinline]] KOKKOS_FUNCTION void write_converted(std::byte* to, DType dtype, T value) {
  convert_to(to, dtype, value);
}

/// The element at a byte offset, as a `T`. It is fastest if the array holds `Expected`.
template <class T, class Expected = T>
KOKKOS_FORCEINLINE_FUNCTION T read(const AnyData& array, std::int64_t offset) {
  if constexpr (Builtin<T>) {
    if (!array.holds<Expected>()) return read_converted<T>(array.data + offset, array.dtype);
  }
  return convert<T>(*reinterpret_cast<const Expected*>(array.data + offset));
}

/// The same at several offsets. It tests the dtype once, so that the loads are in flight together.
/// With `Once`, the array is in main memory and the elements are not needed again.
template <class T, class Expected = T, bool Once = false, std::size_t Count>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<Slot<T>, Count> read_several(
    const AnyData& array, const Kokkos::Array<std::int64_t, Count>& offsets) {
  Kokkos::Array<Slot<T>, Count> elements;
  if constexpr (Builtin<T>) {
    if (!array.holds<Expected>()) {
      KUFUNC_UNROLL
      for (std::size_t k = 0; k < Count; ++k)
        elements[k] = read_converted<T>(array.data + offsets[k], array.dtype);
      return elements;
    }
  }
  KUFUNC_UNROLL
  for (std::size_t k = 0; k < Count; ++k) {
    const Expected& element = *reinterpret_cast<const Expected*>(array.data + offsets[k]);
    elements[k] = convert<T>(Once ? load_once(element) : element);
  }
  return elements;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void write(const AnyData& array, std::int64_t offset, const T& value) {
  if constexpr (Builtin<T>) {
    if (!array.holds<T>()) return write_converted(array.data + offset, array.dtype, value);
  }
  *reinterpret_cast<T*>(array.data + offset) = value;
}

}  // namespace kufunc::detail
