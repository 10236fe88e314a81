#pragma once

#include <kufunc/scalars/convert.hpp>
#include <kufunc/types/scalar.hpp>
#include <kufunc/views/any_view.hpp>
#include <kufunc/views/detail/describe.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <cstring>
#include <memory>
#include <string>

namespace kufunc {
namespace detail {

struct OperandContents {
  ArrayRef array;  ///< for a scalar, only its size
  InputType type;
  DType stored = DType::float64;
  bool read_only = false;
  bool host_reaches = true;
  bool device_reaches = true;
  std::shared_ptr<const void> view;
  std::string (*label_of)(const void* view) = nullptr;
  FirstIndexOf first_index_of = nullptr;
  alignas(16) std::array<std::byte, 16> value{};
};

}  // namespace detail

/// An array in any memory space, or a scalar, of a built-in dtype. It shares ownership of an array.
class AnyOperand {
 public:
  template <detail::ArrayView V>
  AnyOperand(const V& view) {
    using Memory = V::memory_space;
    const auto any = std::make_shared<const AnyView<Memory>>(view);
    contents_.array = detail::describe_array(*any);
    contents_.stored = contents_.type.dtype = any->dtype();
    contents_.read_only = any->read_only();
    contents_.host_reaches = detail::Reaches<Kokkos::DefaultHostExecutionSpace, Memory>;
    contents_.device_reaches = detail::Reaches<Kokkos::DefaultExecutionSpace, Memory>;
    contents_.view = any;
    contents_.label_of = &detail::view_label<AnyView<Memory>>;
    // An AnyView would forget where the indices start.
    if constexpr (Kokkos::Experimental::is_offset_view_v<V>) {
      contents_.view = std::make_shared<const V>(view);
      contents_.label_of = &detail::view_label<V>;
      contents_.first_index_of = detail::first_index_finder<V>();
    }
  }

  /// A C++ number is weak, as in any call.
  template <class Scalar>
    requires detail::WeakScalar<Scalar> || detail::Builtin<Scalar> ||
             (detail::is_typed<Scalar> && detail::Builtin<detail::ValueOf<Scalar>>)
  AnyOperand(const Scalar& scalar) {
    const auto value = detail::value_of(scalar);
    std::memcpy(contents_.value.data(), &value, sizeof(value));
    contents_.array.element_size = sizeof(value);
    contents_.array.is_scalar = true;
    contents_.type = detail::static_input_type<Scalar>();
    contents_.stored = dtype_of<decltype(value)>;
  }

  bool is_scalar() const { return contents_.array.is_scalar; }

  /// For a weak scalar, the widest dtype of its kind.
  DType dtype() const { return contents_.stored; }

  const Shape& shape() const { return contents_.array.shape; }

  /// A scalar's value, converted. Throws TypeError for an array.
  template <detail::Builtin T>
  T value() const {
    if (!is_scalar()) throw TypeError("AnyOperand::value: the operand is an array, not a scalar");
    return visit_dtype(dtype(), [&]<class Stored>(std::type_identity<Stored>) {
      return detail::convert<T>(detail::load_unaligned<Stored>(contents_.value.data()));
    });
  }

 private:
  friend const detail::OperandContents& contents_of(const AnyOperand& operand) {
    return operand.contents_;
  }

  detail::OperandContents contents_;
};

}  // namespace kufunc
