#pragma once

#include <kufunc/registry/scalar.hpp>
#include <kufunc/ufunc/detail/arguments.hpp>
#include <kufunc/ufunc/detail/call.hpp>
#include <kufunc/views/any_view.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <cstddef>
#include <string>

namespace kufunc::detail {

template <ArrayView V>
std::string view_label(const void* view) {
  return static_cast<const V*>(view)->label();
}

template <ArrayView V>
void describe_array(const V& view, ArrayRef& array) {
  if constexpr (TypedView<V>) {
    array = make_array_ref(view.data(), sizeof(ValueOf<V>), shape_of(view), strides_of(view));
  } else {
    array = make_array_ref(view.data(), size_of(view.dtype()), view.shape(), view.strides());
  }
}

/// A Call with room for `Capacity` operands, which are added in order.
template <class Space, std::size_t Capacity>
class Frame {
  static_assert(Capacity <= max_operands, "kufunc: a call has at most 64 operands.");

 public:
  template <class Args>
  Frame(std::string_view name, const Args& args)
      : call_{.name = name,
              .exec = args.exec,
              .may_copy = !Args::template has<Option::no_copy>,
              .masked = Args::template has<Option::where>,
              .arrays = {},
              .operands = {}} {}

  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  /// The view must outlive the frame.
  template <ArrayView V>
  Operand& add(const V& view, Position position) {
    describe_array(view, arrays_[call_.size()]);
    Operand& operand = append(position);
    operand.stored = operand.type.dtype = element_dtype(view);
    operand.reachable = Reaches<Space, typename V::memory_space>;
    if constexpr (is_any_view<V>) operand.read_only = view.read_only();
    operand.view = &view;
    operand.label_of = &view_label<V>;
    return operand;
  }

  /// So must the value.
  Operand& add_scalar(const void* value, std::size_t size, Position position) {
    ArrayRef& array = arrays_[call_.size()];
    array = make_array_ref(value, as_signed(size), {}, {});
    array.is_scalar = true;
    return append(position);
  }

  Call& call() { return call_; }

 private:
  Operand& append(Position position) {
    const std::size_t size = call_.size() + 1;
    call_.arrays = {arrays_.data(), size};
    call_.operands = {operands_.data(), size};
    if (position.role != Role::output) call_.input_count = size;
    call_.operands.back().position = position;
    return call_.operands.back();
  }

  std::array<ArrayRef, Capacity> arrays_;
  std::array<Operand, Capacity> operands_;
  Call call_;
};

}  // namespace kufunc::detail
