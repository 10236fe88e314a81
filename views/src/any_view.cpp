#include <kufunc/core/text.hpp>
#include <kufunc/views/any_view.hpp>
#include <kufunc/views/detail/indexing.hpp>

#include <cmath>

namespace kufunc::detail {

void check_type_and_shape(DType dtype, const Shape& shape) {
  if (!is_builtin(dtype)) throw TypeError("AnyView: it holds built-in element types only");
  check_shape("AnyView", shape);
}

void check_description(const void* data, DType dtype, const Shape& shape, const Strides& strides) {
  check_type_and_shape(dtype, shape);
  if (strides.rank() != shape.rank()) {
    throw ShapeError(concat("AnyView: shape ", shape, " and strides ", strides, " differ in rank"));
  }
  if (element_count(shape) == 0) return;
  if (data == nullptr)
    throw ValueError(concat("AnyView: a null pointer cannot have shape ", shape));

  const auto alignment =
      visit_dtype(dtype, []<class T>(std::type_identity<T>) { return alignof(T); });
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0) {
    throw ValueError(concat("AnyView: ", dtype, " data must be aligned to ", alignment, " bytes"));
  }

  double span = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    span += std::abs(static_cast<double>(strides[axis])) * static_cast<double>(shape[axis] - 1);
  }
  if (span > static_cast<double>(max_elements)) {
    throw ValueError(concat("AnyView: shape ", shape, " with strides ", strides,
                            " spans more than 2^48 elements"));
  }
}

std::size_t allocation_size(DType dtype, const Shape& shape) {
  check_type_and_shape(dtype, shape);
  return static_cast<std::size_t>(element_count(shape) * size_of(dtype));
}

void throw_no_imaginary_part(DType dtype) {
  throw TypeError(concat("imag: an array of ", dtype, " has no imaginary part to view"));
}

void throw_negative_stride(const Strides& strides) {
  throw ValueError(concat("view: a Kokkos::View cannot have the negative strides in ", strides,
                          "; ku::eval makes a copy"));
}

void throw_wrong_view_type(const std::string& label, ViewType held, ViewType wanted) {
  const std::string subject = label.empty() ? "as: the array" : concat("as: \"", label, "\"");
  if (held.dtype != wanted.dtype) {
    throw TypeError(concat(subject, " holds ", held.dtype, ", not ", wanted.dtype));
  }
  if (held.rank != wanted.rank) {
    throw ShapeError(concat(subject, " has rank ", held.rank, ", not ", wanted.rank));
  }
  throw TypeError(concat(subject, " is read-only, so its element type must be const"));
}

}  // namespace kufunc::detail
