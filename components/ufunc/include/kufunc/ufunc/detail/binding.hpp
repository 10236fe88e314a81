#pragma once

#include <kufunc/call/leaf_collector.hpp>
#include <kufunc/ufunc/detail/arguments.hpp>
#include <kufunc/ufunc/detail/expression.hpp>

#include <cstddef>
#include <utility>

// How each kind of operand enters a typed call: which node stands for it, and how many arrays it
// gives to the LeafCollector of a call in which anything is lazy.
namespace kufunc::detail {

/// Stands for the LeafCollector in a call without lazy operands, whose arrays are its leaves.
struct NoCollector {
  std::string_view call_name;

  template <class T, class Scalar>
  T scalar(const Scalar& given, Position position) const {
    return scalar_as<T>(given, call_name, position);
  }
  void add(const auto& /*view*/, Position /*position*/) const {}
};

template <class Operand>
struct Binding {
  static constexpr std::size_t held = 0;

  /// The node that stands for the operand in a loop that takes a `T` here.
  template <class T>
  using Node = Constant<T>;

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class T, class Sink>
  KOKKOS_FUNCTION static Constant<T> bind(const Operand& scalar, Position position, Sink& sink) {
    return {sink.template scalar<T>(scalar, position)};
  }
};

template <TypedView V>
struct Binding<V> {
  static constexpr std::size_t held = 1;

  template <class T>
  using Node = Leaf<ValueOf<V>>;

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class T, class Sink>
  KOKKOS_FUNCTION static Node<T> bind(const V& view, Position position, Sink& sink) {
    sink.add(view, position);
    return {};
  }
};

template <class Own, class Values, ResultHints Hints>
struct Binding<Lazy<Own, Values, Hints>> {
  static constexpr std::size_t held = Own::usage.held;

  template <class T>
  using Node = Own;

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class T, class Sink>
  KOKKOS_FUNCTION static const Own& bind(const Lazy<Own, Values, Hints>& lazy, Position position,
                                         Sink& sink) {
    sink.add(LazyAccess::leaves(lazy), &LazyAccess::step(lazy), position);
    return LazyAccess::node(lazy);
  }
};

template <class Operand, class T>
using NodeFor = Binding<Operand>::template Node<T>;

/// A scalar index keeps its sign, so that the largest uint64 does not pass for -1.
template <class Index>
using IndexType = std::conditional_t<std::is_signed_v<ValueOf<Index>>, std::int64_t, std::uint64_t>;

template <class Operands>
inline constexpr std::size_t held_by = 0;
template <class... Operands>
inline constexpr std::size_t held_by<TypeList<Operands...>> = (Binding<Operands>::held + ... + 0);

/// The node that applies one loop of a functor to the inputs. `Kind` is Step or LazyStep.
KUFUNC_TAKES_HOST_LAMBDAS
template <template <class...> class Kind, class Loop, class Functor, std::size_t... I, class... In,
          class Sink>
KOKKOS_FUNCTION auto bind_step(
    const Functor& functor,
    [[maybe_unused]] const IndexedTuple<std::index_sequence<I...>, const In*...>& inputs,
    [[maybe_unused]] Sink& sink) {
  using Types = Loop::Inputs;
  using Plain = Step<Functor, Loop, NodeFor<In, typename Types::template At<I>>...>;
  return Kind<Functor, Loop, NodeFor<In, typename Types::template At<I>>...>{
      Plain{{{{Binding<In>::template bind<typename Types::template At<I>>(
                under_rule<Functor, typename Types::template At<I>, I>(*get<I>(inputs)),
                {Role::input, I}, sink)}...}},
            {functor}}};
}

template <class Args, class Sink>
auto bind_mask([[maybe_unused]] const Args& args, [[maybe_unused]] Sink& sink) {
  if constexpr (Args::template has<Option::where>) {
    using Mask = MasksOf<Args>::template At<0>;
    return Binding<Mask>::template bind<bool>(args.template option<Option::where>()->mask,
                                              {Role::mask}, sink);
  } else {
    return Unmasked{};
  }
}

}  // namespace kufunc::detail
