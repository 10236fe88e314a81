#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/call/call.hpp>
#include <kufunc/call/leaf_collector.hpp>
#include <kufunc/ufunc/detail/arguments.hpp>
#include <kufunc/ufunc/detail/binding.hpp>
#include <kufunc/ufunc/detail/loop_choice.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

namespace kufunc::detail {

/// `Loops` gives a user's type its number, if it is the forced dtype.
template <class Loops, class Args>
CallOptions read_options(const Args& args, Casting default_casting) {
  CallOptions options{.given = Args::given, .casting = default_casting};
  if constexpr (Args::template has<Option::casting>)
    options.casting = *args.template option<Option::casting>();
  if constexpr (std::same_as<typename Args::template TypeOf<Option::dtype>, DTypeOption>) {
    options.dtype = args.template option<Option::dtype>()->dtype;
  } else if constexpr (Args::template has<Option::dtype>) {
    options.dtype = Loops::template dtype<ForcedType<Args>>;
  }
  if constexpr (Args::given.has(Option::axis))
    options.axis = &args.template option<Option::axis>()->axes;
  if constexpr (Args::template has<Option::axes>)
    options.axes = args.template option<Option::axes>()->axes;
  if constexpr (Args::template has<Option::team_size>)
    options.team = *args.template option<Option::team_size>();
  return options;
}

/// Lists one argument, with the dtype that `Loops` gives its type. The argument must outlive the
/// call.
template <class Loops, class Argument>
void add_argument(Call& call, const Argument& argument, Position position) {
  const auto set_dtype = [](Operand& operand, DType dtype) {
    operand.stored = operand.type.dtype = dtype;
  };
  if constexpr (is_any_view<Argument>) {
    call.add(argument, position);
  } else if constexpr (TypedView<Argument>) {
    set_dtype(call.add(argument, position), Loops::template dtype<ValueOf<Argument>>);
  } else if constexpr (is_lazy<Argument>) {
    // These strides only tell a result of run-time rank which order to take.
    const Order order = hints_of<Argument>.is_left() ? Order::column_major : Order::row_major;
    const Shape shape = argument.shape();
    set_dtype(call.add(make_array_ref(nullptr, sizeof(ValueOf<Argument>), shape,
                                      dense_strides(shape, order)),
                       lazy_operand(LazyAccess::leaves(argument).leaves[0].memory,
                                    LazyAccess::step(argument).view(), position)),
              Loops::template dtype<ValueOf<Argument>>);
  } else if constexpr (is_host_variable<Argument>) {
    using T = std::remove_pointer_t<decltype(argument.address)>;
    // g++ 13.3 can lose track of the address, and then takes the variable for unchanged.
    escape(argument.address);
    const Operand variable{
        .position = position, .access = access_to<Kokkos::HostSpace>, .is_variable = true};
    set_dtype(call.add(make_array_ref(argument.address, sizeof(T), {}, {}), variable),
              Loops::template dtype<T>);
  } else if constexpr (WeakScalar<Argument> || Builtin<ValueOf<Argument>>) {
    const Operand number = describe_number(argument, position);
    call.add(scalar_ref(nullptr, size_of(number.stored)), number);
  } else {
    // A `Typed` starts with its value.
    set_dtype(call.add(scalar_ref(&argument, sizeof(Argument)), {position}),
              Loops::template dtype<ValueOf<Argument>>);
  }
}

enum class Listing : std::uint8_t {
  all,
  arrays,  ///< the compiler has checked the scalars, and the kernel holds them
  target,  ///< all, but the first input is the target of `at`, and so the output
};

/// The Frame of a call whose arguments are C++ values, which must outlive it. It has room for
/// `Outputs` outputs, and for the leaves of lazy operands.
template <class Loops, class Args, std::size_t Outputs, Listing listing = Listing::all>
class TypedFrame
    : public Frame<Args::Inputs::size + MasksOf<Args>::size +
                   Args::template count<Option::initial> + Outputs +
                   (HasLazyOperands<Args> ? held_by<Joined<typename Args::Inputs, MasksOf<Args>>>
                                          : 0)> {
  static_assert(Args::Inputs::size + MasksOf<Args>::size + Outputs <= max_operands,
                "kufunc: a call has at most 64 operands.");

 public:
  TypedFrame(std::string_view call_name, const Args& args,
             Casting default_casting = Casting::same_kind)
      : TypedFrame::Frame(call_name, args.exec, read_options<Loops>(args, default_casting)) {
    add_inputs(args, std::make_index_sequence<Args::Inputs::size>{});
    if constexpr (Args::template has<Option::where>)
      list(args.template option<Option::where>()->mask, {Role::mask});
    if constexpr (Args::template has<Option::initial>)
      list(args.template option<Option::initial>()->value, {Role::initial});
    if constexpr (Args::template has<Option::out>)
      add_outputs(args.template option<Option::out>()->arrays);
    if constexpr (listing == Listing::target) list(args.template input<0>(), {Role::target});
  }

 private:
  template <class Argument>
  void list([[maybe_unused]] const Argument& argument, [[maybe_unused]] Position position) {
    if constexpr (listing != Listing::arrays || ArrayOperand<Argument>)
      add_argument<Loops>(*this, argument, position);
  }

  template <std::size_t... I>
  void add_inputs([[maybe_unused]] const Args& args, std::index_sequence<I...> /*inputs*/) {
    ((listing == Listing::target && I == 0 ? void()
                                           : list(args.template input<I>(), {Role::input, I})),
     ...);
  }

  template <std::size_t... O, class... Arrays>
  void add_outputs(const IndexedTuple<std::index_sequence<O...>, Arrays...>& given) {
    (list(get<O>(given), {Role::output, O}), ...);
  }
};

}  // namespace kufunc::detail
