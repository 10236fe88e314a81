#pragma once

#include <kufunc/ufunc/detail/expression.hpp>
#include <kufunc/ufunc/detail/scalars.hpp>

#include <array>
#include <cstddef>
#include <numeric>
#include <utility>

// How each kind of operand enters a typed call: which arrays it reads, and which node stands for
// it.
namespace kufunc::detail {

template <class Operand>
struct Binding {
  using Leaves = TypeList<>;

  /// The node for a loop that takes a `T` here.
  template <class T, std::size_t FirstLeaf>
  using Node = Constant<T>;

  /// Leaves are added to the frame in order.
  template <class T, std::size_t FirstLeaf, class Frame>
  static Constant<T> bind(const Operand& scalar, Position position, Frame& frame) {
    return {scalar_as<T>(scalar, frame.call().name, position)};
  }
};

template <TypedView V>
struct Binding<V> {
  using Leaves = TypeList<ValueOf<V>>;

  template <class T, std::size_t FirstLeaf>
  using Node = Leaf<FirstLeaf>;

  template <class T, std::size_t FirstLeaf, class Frame>
  static Leaf<FirstLeaf> bind(const V& view, Position position, Frame& frame) {
    frame.add(view, position);
    return {};
  }
};

template <class Operands>
struct LeavesOfList;
template <class... Operands>
struct LeavesOfList<TypeList<Operands...>> {
  using type = Joined<typename Binding<Operands>::Leaves...>;
};

/// The element types of the arrays that a list of operands reads.
template <class Operands>
using LeavesOf = LeavesOfList<Operands>::type;

template <std::size_t Index, class... Operands>
consteval std::size_t leaves_before() {
  constexpr std::array counts{Binding<Operands>::Leaves::size...};
  return std::accumulate(counts.begin(), counts.begin() + Index, std::size_t{0});
}

/// The step that applies one loop of a functor to the inputs.
template <class Loop, class Functor, std::size_t... I, class... In, class Frame>
auto bind_step(const Functor& functor,
               [[maybe_unused]] const IndexedTuple<std::index_sequence<I...>, const In*...>& inputs,
               [[maybe_unused]] Frame& frame) {
  using Types = Loop::Inputs;
  return Step<Functor, Loop,
              typename Binding<In>::template Node<typename Types::template At<I>,
                                                  leaves_before<I, In...>()>...>{
      {functor},
      {{Binding<In>::template bind<typename Types::template At<I>, leaves_before<I, In...>()>(
          *get<I>(inputs), {Role::input, I}, frame)}...}};
}

}  // namespace kufunc::detail
