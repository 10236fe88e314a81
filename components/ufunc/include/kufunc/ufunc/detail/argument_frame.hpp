#pragma once

#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/leaves.hpp>
#include <kufunc/call/scalar_operands.hpp>
#include <kufunc/ufunc/detail/arguments.hpp>
#include <kufunc/ufunc/detail/frame.hpp>

#include <array>
#include <cstring>
#include <string_view>
#include <utility>

namespace kufunc::detail {

/// A Call that lists all of a call's C++ arguments, scalars too, with the dtypes that `Loops` gives
/// their types. The arguments must outlive it.
template <class Loops, class Args, std::size_t Outputs = Loops::output_count>
class ArgumentFrame {
  static constexpr std::size_t input_count =
      Args::Inputs::size + MasksOf<Args>::size + Args::template count<Option::initial>;

 public:
  ArgumentFrame(std::string_view name, const Args& args, Casting default_casting)
      : frame_(name, args), request_{{}, default_casting} {
    add_inputs(args.inputs);
    if constexpr (Args::template has<Option::where>) {
      add(args.template option<Option::where>()->mask, {Role::mask});
    }
    if constexpr (Args::template has<Option::initial>) {
      add(args.template option<Option::initial>()->value, {Role::initial});
    }
    if constexpr (Args::template has<Option::out>) {
      add_outputs(args.template option<Option::out>()->arrays);
    }
    if constexpr (Args::template has<Option::dtype>) force(*args.template option<Option::dtype>());
    if constexpr (Args::template has<Option::casting>) {
      request_.casting = *args.template option<Option::casting>();
    }
  }

  Call& call() { return frame_.call(); }
  LoopRequest request() const { return request_; }

  template <std::size_t... O, class... Arrays>
  void add_outputs(const IndexedTuple<std::index_sequence<O...>, Arrays...>& arrays) {
    (add(get<O>(arrays), {Role::output, O}), ...);
  }

 private:
  template <std::size_t... I, class... In>
  void add_inputs([[maybe_unused]] const IndexedTuple<std::index_sequence<I...>, In...>& inputs) {
    (add(*get<I>(inputs), {Role::input, I}), ...);
  }

  template <ArrayView V>
  void add(const V& view, Position position) {
    Operand& operand = frame_.add(view, position);
    if constexpr (TypedView<V>)
      operand.stored = operand.type.dtype = Loops::template dtype<ValueOf<V>>;
  }

  template <class Node, class Values, std::size_t Held, ResultHints Hints>
  void add(const Lazy<Node, Values, Held, Hints>& lazy, Position position) {
    Operand& operand = frame_.add_lazy(
        lazy_operand(LazyAccess::leaves(lazy), LazyAccess::step(lazy), position),
        counting_array(lazy.shape(), Hints.is_left() ? Order::column_major : Order::row_major));
    operand.stored = operand.type.dtype = Loops::template dtype<typename Values::template At<0>>;
  }

  template <WeakScalar Scalar>
  void add(const Scalar& scalar, Position position) {
    const auto value = value_of(scalar);
    void* const storage = &weak_values_[frame_.call().size()];
    std::memcpy(storage, &value, sizeof(value));
    Operand& operand = frame_.add_scalar(storage, sizeof(value), position);
    operand.type = static_input_type<Scalar>();
    operand.stored = dtype_of<decltype(value)>;
  }

  /// A `Typed` starts with its value.
  template <class Scalar>
  void add(const Scalar& scalar, Position position) {
    Operand& operand = frame_.add_scalar(&scalar, sizeof(Scalar), position);
    operand.stored = operand.type.dtype = Loops::template dtype<ValueOf<Scalar>>;
  }

  void force(DTypeOption option) { request_.forced = option.dtype; }

  template <class T>
  void force(StaticDTypeOption<T> /*option*/) {
    request_.forced = Loops::template dtype<T>;
  }

  Frame<typename Args::Space, input_count + Outputs> frame_;
  std::array<Kokkos::complex<double>, input_count> weak_values_;
  LoopRequest request_;
};

}  // namespace kufunc::detail
