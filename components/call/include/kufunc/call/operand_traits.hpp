#pragma once

#include <kufunc/core/name.hpp>
#include <kufunc/types/detail/loop_types.hpp>
#include <kufunc/types/scalar.hpp>
#include <kufunc/views/detail/axis_values.hpp>

#include <algorithm>
#include <cstddef>

// What the C++ type of an operand, lazy or not, says about it.
namespace kufunc {
namespace detail {

/// What an operand tells a result that is allocated for it.
struct ResultHints {
  int rank = 0;  ///< 0 unless it is static
  bool has_static_rank = true;
  bool has_left = false;
  bool has_right = false;
  bool has_arrays = false;
  bool has_device_arrays = false;

  constexpr bool is_left() const { return has_left && !has_right; }

  /// Combines the hints of operands that broadcast together.
  friend constexpr ResultHints operator|(ResultHints a, ResultHints b) {
    const bool is_static = a.has_static_rank && b.has_static_rank;
    return {is_static ? std::max(a.rank, b.rank) : 0,
            is_static,
            a.has_left || b.has_left,
            a.has_right || b.has_right,
            a.has_arrays || b.has_arrays,
            a.has_device_arrays || b.has_device_arrays};
  }

  constexpr ResultHints with_rank(int other) const {
    ResultHints form = *this;
    form.rank = std::clamp(other, 0, max_rank);
    return form;
  }

  constexpr int rank_or_any() const { return has_static_rank ? rank : any_rank; }

  /// The hints of an adaptor's result, whose rank may be `any_rank`.
  constexpr ResultHints adapted(int other, bool keeps_order) const {
    ResultHints form = with_rank(other);
    form.has_static_rank = other != any_rank;
    if (!keeps_order || (form.has_static_rank && other < 2)) form.has_left = form.has_right = false;
    return form;
  }
};

}  // namespace detail

template <class Node, class Values, detail::ResultHints Hints>
class Lazy;

namespace detail {

template <class T>
inline constexpr bool is_lazy = false;
template <class Node, class Values, ResultHints Hints>
inline constexpr bool is_lazy<Lazy<Node, Values, Hints>> = true;

template <class Operands>
inline constexpr bool has_lazy = false;
template <class... Operands>
inline constexpr bool has_lazy<TypeList<Operands...>> = (is_lazy<Operands> || ...);

/// Anything with a shape.
template <class T>
concept ArrayOperand = ArrayView<T> || is_lazy<T>;

template <class Node, class First, class... Others, ResultHints Hints>
struct ValueTypeOf<Lazy<Node, TypeList<First, Others...>, Hints>> {
  using type = First;
};

/// Only a lazy operand can have more than one value at an index.
template <class Operand>
struct ValueListOf : std::type_identity<TypeList<ValueOf<Operand>>> {};
template <class Node, class Values, ResultHints Hints>
struct ValueListOf<Lazy<Node, Values, Hints>> : std::type_identity<Values> {};

template <class Operand>
inline constexpr std::size_t value_count = ValueListOf<Operand>::type::size;

/// A stand-in that chooses the same loop. Steps whose operands differ only in how they are computed
/// then share the compiler's work.
template <class Operand, std::size_t Value = 0>
using KindOf = std::conditional_t<WeakScalar<Operand>, ValueOf<Operand>,
                                  Typed<typename ValueListOf<Operand>::type::template At<Value>>>;

template <class Operand>
inline constexpr ResultHints hints_of{};
template <ArrayView V>
inline constexpr ResultHints hints_of<V> = [] {
  ResultHints form{0,
                   RankedView<V>,
                   is_column_major<V>,
                   MatrixIn<V, Kokkos::LayoutRight>,
                   true,
                   !std::same_as<typename V::memory_space, Kokkos::HostSpace>};
  if constexpr (RankedView<V>) form.rank = rank_of<V>;
  return form;
}();
template <class Node, class Values, ResultHints Hints>
inline constexpr ResultHints hints_of<Lazy<Node, Values, Hints>> = Hints;

/// The hints of operands that broadcast together.
template <class... Operands>
inline constexpr ResultHints joint_hints = (ResultHints{} | ... | hints_of<Operands>);

template <class Operand>
inline constexpr int static_rank = hints_of<Operand>.rank;

/// Lets kufunc's own code, and not users, make a lazy operand and take it apart.
struct LazyAccess {
  /// `bind(collector)` adds the operands' leaves, and gives the node.
  template <class Made, class Bind>
  KOKKOS_FUNCTION static Made make(const Name& step, const Bind& bind) {
    return Made(step, bind);
  }
  KOKKOS_FUNCTION static const auto& node(const auto& lazy) { return lazy.node_; }
  KOKKOS_FUNCTION static const auto& leaves(const auto& lazy) { return lazy.leaves_; }
  KOKKOS_FUNCTION static const Name& step(const auto& lazy) { return lazy.step_; }
};

}  // namespace detail
}  // namespace kufunc
