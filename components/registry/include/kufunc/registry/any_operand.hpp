#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/scalars/convert.hpp>
#include <kufunc/types/scalar.hpp>
#include <kufunc/views/any_view.hpp>
#include <kufunc/views/detail/describe.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

namespace kufunc {
namespace detail {

struct OwnedOperand {
  ArrayRef array;  ///< a scalar's has no address, since `operand` holds its value
  Operand operand;
  std::shared_ptr<const void> view;  ///< what `operand` refers to
};

}  // namespace detail

/// An array in any memory space, or a scalar, of a built-in dtype. It shares ownership of an array.
class AnyOperand {
 public:
  template <detail::ArrayView V>
  AnyOperand(const V& view) {
    using Any = AnyView<typename V::memory_space>;
    if constexpr (Kokkos::Experimental::is_offset_view_v<V>) {
      // An AnyView would forget where the indices start.
      hold(view);
      contents_.operand.read_only = Any(view).read_only();
    } else {
      hold<Any>(view);
    }
  }

  /// An array that has `array_traits`. Unless they name an owner, the caller keeps it alive.
  template <detail::ForeignArray A>
    requires(dtype_of<detail::ElementOf<detail::OperandOf<A>>> != DType::user)
  AnyOperand(A&& array) : AnyOperand(detail::as_lasting_operand(std::forward<A>(array))) {}

  /// A C++ number is weak, as in any call.
  template <class Scalar>
    requires detail::WeakScalar<Scalar> || detail::Builtin<Scalar> ||
             (detail::is_typed<Scalar> && detail::Builtin<detail::ValueOf<Scalar>>)
  AnyOperand(const Scalar& scalar)
      : contents_{detail::scalar_ref(nullptr, sizeof(detail::value_of(scalar))),
                  detail::describe_number(scalar, {}), nullptr} {}

  bool is_scalar() const { return contents_.array.is_scalar; }

  /// A weak scalar has the widest dtype of its kind.
  DType dtype() const { return contents_.operand.stored; }

  const Shape& shape() const { return contents_.array.shape; }

  /// A scalar's value, converted. Throws TypeError for an array.
  template <detail::Builtin T>
  T value() const {
    if (!is_scalar()) throw TypeError("AnyOperand::value: the operand is an array, not a scalar");
    return visit_dtype(dtype(), [&]<class Stored>(std::type_identity<Stored>) {
      return detail::convert<T>(detail::load_unaligned<Stored>(contents_.operand.value));
    });
  }

 private:
  friend const detail::OwnedOperand& contents_of(const AnyOperand& operand) {
    return operand.contents_;
  }

  template <detail::ArrayView V>
  void hold(const V& view) {
    const auto held = std::make_shared<const V>(view);
    contents_ = {detail::describe_array(*held), detail::describe_operand(*held, {}), held};
  }

  detail::OwnedOperand contents_;
};

}  // namespace kufunc
