#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/types/scalar.hpp>
#include <kufunc/ufunc/detail/arguments.hpp>
#include <kufunc/views/any_view.hpp>
#include <kufunc/views/detail/describe.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <new>
#include <string>

namespace kufunc::detail {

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
              .checks_data = !Args::template has<Option::unchecked>,
              .arrays = {},
              .operands = {}} {}

  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  /// The view must outlive the frame.
  template <ArrayView V>
  Operand& add(const V& view, Position position) {
    new (&arrays_.items[call_.size()]) ArrayRef(describe_array(view));
    Operand& operand = append(position);
    operand.stored = operand.type.dtype = element_dtype(view);
    operand.reachable = Reaches<Space, typename V::memory_space>;
    if constexpr (is_any_view<V>) operand.read_only = view.read_only();
    operand.view = &view;
    operand.label_of = &view_label<V>;
    operand.first_index_of = first_index_finder<V>();
    return operand;
  }

  /// So must the value.
  Operand& add_scalar(const void* value, std::size_t size, Position position) {
    new (&arrays_.items[call_.size()]) ArrayRef{as_bytes(value), as_signed(size), {}, {}, true};
    return append(position);
  }

  /// A lazy operand, of which the Call knows only the shape.
  Operand& add_lazy(const Operand& described, const ArrayRef& array) {
    new (&arrays_.items[call_.size()]) ArrayRef(array);
    return append(described.position) = described;
  }

  Call& call() { return call_; }
  std::string_view name() const { return call_.name; }

 private:
  Operand& append(Position position) {
    const std::size_t size = call_.size() + 1;
    call_.arrays = {arrays_.items, size};
    call_.operands = {operands_.items, size};
    if (position.role != Role::output) call_.input_count = size;
    Operand& operand = *new (&call_.operands.back()) Operand;
    operand.position = position;
    return operand;
  }

  Uninitialized<ArrayRef, Capacity> arrays_;
  Uninitialized<Operand, Capacity> operands_;
  Call call_;
};

}  // namespace kufunc::detail
