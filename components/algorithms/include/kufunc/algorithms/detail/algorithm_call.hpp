#pragma once

#include <kufunc/backend/workspace.hpp>
#include <kufunc/math/lazy_operators.hpp>
#include <kufunc/ufunc/concatenate.hpp>
#include <kufunc/ufunc/lazy_sources.hpp>

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

// An algorithm's own kernels see only dense arrays in the workspace. Elementwise calls fill those
// from the inputs and empty them into the outputs, and so deal with layouts, lazy operands, other
// memory and overlap.
namespace kufunc::detail {

template <class X>
concept StaticOperand = !is_any_view<X> && hints_of<X>.has_static_rank && value_count<X> == 1;

template <class... In, class... Out>
consteval bool check_static_operands(TypeList<In...> /*inputs*/, TypeList<Out...> /*outputs*/) {
  // clang-format off
  KUFUNC_REQUIRE((StaticOperand<In> && ...) && (StaticOperand<Out> && ...), "this function needs static types and ranks: give an AnyView both with .as<T, Rank>().")
  KUFUNC_REQUIRE((InputOperand<In> && ...), "an input must be a View, a type with ku::array_traits, or a copyable scalar with no destructor.")
  KUFUNC_REQUIRE(((WritableView<Out> || is_host_variable<Out>) && ...), "an output must be a View whose elements are not const.")
  return true;
  // clang-format on
}

template <Method method, class Args>
consteval bool check_algorithm() {
  constexpr Abilities adds{.is_reorderable = true, .is_summation = true};
  if constexpr (check_argument_order<Args>()) {
    if constexpr (LegalOptions<method, Args, adds>)
      return check_static_operands(Joined<typename Args::Inputs, MasksOf<Args>>{},
                                   OutputsOf<Args>{});
  }
  return false;
}

template <class Args, std::size_t I>
using InputAt = Args::Inputs::template At<I>;

/// Whether using an operand checks data, and so waits.
template <class X>
inline constexpr bool has_data_check = false;
template <class Node, class Values, ResultHints Hints>
inline constexpr bool has_data_check<Lazy<Node, Values, Hints>> = (Node::traits & checks_data) != 0;

/// The one axis that a call names, or else `usual`.
template <class Args>
std::int64_t named_axis([[maybe_unused]] const Args& args, std::int64_t usual) {
  if constexpr (Args::template has<Option::axis>) {
    static_assert(std::same_as<typename Args::template TypeOf<Option::axis>, AxisOption<1>>,
                  "kufunc: this function works along one axis.");
    return args.template option<Option::axis>()->axes[0];
  } else {
    return usual;
  }
}

/// An uninitialised array in an instance's workspace. Its views do not keep it alive.
template <class T, class Space>
class Temporary {
 public:
  template <int Rank>
  using View = StridedView<T, Rank, typename Space::memory_space>;

  Temporary(const Space& exec, std::int64_t size)
      : size_(size), memory_(&exec, size * std::int64_t{sizeof(T)}) {}

  T* data() const { return reinterpret_cast<T*>(memory_.data()); }
  View<1> vector() const { return {data(), {size_}, {1}}; }

  template <int Rank>
  View<Rank> view(const Shape& shape, const Strides& strides) const {
    return make_strided_view<Rank>(vector(), data(), shape, strides);
  }

 private:
  std::int64_t size_;
  Workspace memory_;
};

/// A variable in `out` is a view of one element.
template <class Output>
auto output_view(const Output& output) {
  if constexpr (is_host_variable<Output>) {
    return StridedView<std::remove_pointer_t<decltype(output.address)>, 0, Kokkos::HostSpace>(
        output.address, {}, {});
  } else {
    return output;
  }
}

/// Throws unless `output` can be written, and has this shape.
template <class V>
void check_output(std::string_view name, const V& output, const Shape& shape,
                  std::uint8_t position = 0) {
  check_joined_output(name, describe_array(output),
                      describe_operand(output, {Role::output, position}), shape);
}

/// The call's `out`, or else a new array in the layout and memory that the `Models` suggest.
template <class T, int Rank, class... Models, class Args>
auto destination(std::string_view name, const Args& args, const Shape& shape) {
  static_assert(OutputsOf<Args>::size <= 1, "kufunc: this function has one result.");
  if constexpr (Args::template has<Option::out>) {
    auto output = output_view(get<0>(args.template option<Option::out>()->arrays));
    check_output(name, output, shape);
    return output;
  } else {
    using Traits = ResultTraits<typename Args::Space, TypeList<Models...>>;
    return allocate_view<T, Rank, typename Traits::Layout, typename Traits::Memory>(*args.exec,
                                                                                    name, shape);
  }
}

/// What a call returns once it has filled its destination.
template <class Args, class V>
auto returned([[maybe_unused]] const V& result) {
  if constexpr (!Args::template has<Option::out>) return result;
}

/// Stores an operand as a call's result.
template <class... Models, class Args, class X>
auto deliver(std::string_view name, const Args& args, const X& x) {
  const auto result =
      destination<ValueOf<X>, static_rank<X>, Models...>(name, args, shape_of_operand(x));
  store(name, args, x, result);
  return returned<Args>(result);
}

/// The value of a rank-0 view, once the work before it has ended.
template <class Space, class V>
ValueOf<V> fetch(std::string_view name, const Space& exec, const V& cell) {
  ValueOf<V> value{};
  store(name, sort_arguments(exec), cell, output_view(HostVariable<ValueOf<V>>{&value}));
  return value;
}

/// A scalar or a short vector, for the host to check. Only one in a device's memory makes it wait.
template <class T, class Space, class X>
std::vector<T> on_host(std::string_view name, const Space& exec, const X& x) {
  std::vector<T> values(static_cast<std::size_t>(element_count(shape_of_operand(x))));
  const StridedView<T, 1, Kokkos::HostSpace> view(values.data(), {std::ssize(values)}, {1});
  if constexpr (!ArrayOperand<X>) {
    values[0] = convert<T>(value_of(x));
  } else if constexpr (hints_of<X>.has_device_arrays) {
    store(name, sort_arguments(exec), lazy(x).template astype<T>(), view);
  } else {
    store(name, sort_arguments(Kokkos::DefaultHostExecutionSpace{}), lazy(x).template astype<T>(),
          view);
  }
  return values;
}

/// A ufunc's method under an algorithm's name. A reduction takes all axes by default.
template <Method method, class Functor, class Listed, class ReductionTraits, class Args>
auto call_as(std::string_view name, const Ufunc<Functor, Listed, ReductionTraits>& ufunc,
             const Args& args) {
  return call_method < method, Listed,
         method == Method::reduce > ({ufunc.name(), name, ""}, UfuncAccess::functor(ufunc),
                                     UfuncAccess::assumed(ufunc), args);
}

/// A lazy step of one of the algorithms' own functors.
template <class Loop, class Functor, class... In>
auto step_of(std::string_view name, const Functor& functor, const In&... inputs) {
  return make_step<LoopTypes<Loop>, joint_hints<In...>>(Name(name), functor, tuple_of(&inputs...));
}

/// The base of the functors of such steps.
struct PureFunctor : UfuncTraits {
  static constexpr bool is_builtin = true;
  static constexpr bool ends_rounded = true;
};

/// The row-major number of each element of a shape.
template <int Rank>
auto numbered(const Shape& shape) {
  return make_lazy<TypeList<std::int64_t>, ResultHints{.rank = Rank}>(
      Name::of("arange"), ArangeNode{{}, 0, 1}, counting_leaf(AxisValues<Rank>(shape)));
}

/// Integers that the call which uses them checks to lie from 0 to `extent - 1`.
KUFUNC_TAKES_HOST_LAMBDAS
template <class X>
KOKKOS_FUNCTION auto checked_below(const Name& name, const X& x, std::int64_t extent) {
  using Node = CheckedIndex<NodeFor<X, IndexType<X>>, true>;
  return LazyAccess::make<Lazy<Node, TypeList<std::int64_t>, hints_of<X>>>(
      name, [&](CollectorFor<Node, hints_of<X>>& collector) {
        return Node{Binding<X>::template bind<IndexType<X>>(x, {}, collector),
                    IndexRange::from(0, extent), 0, DataFault::only_input};
      });
}

/// An argument that a call writes, although it is no option. A container must not become const.
template <class A>
decltype(auto) as_target(A& argument) {
  if constexpr (ForeignArray<std::remove_const_t<A>>) {
    return AtTarget<A>{&argument};
  } else {
    return static_cast<const A&>(argument);
  }
}

}  // namespace kufunc::detail
