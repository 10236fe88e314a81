#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/call/data_check.hpp>
#include <kufunc/scalars/ieee.hpp>
#include <kufunc/ufunc/detail/nodes.hpp>

#include <cstdint>
#include <utility>

// The nodes that only a lazy operand has. They may have two more functions. In a kernel,
// `check<First>(leaves, fault)` says whether their value may be computed. Once before that,
// `attach<Held, Level>(binding)` finds their tables and checks their constants: the node's arrays
// start at `Held`, and the gathers above it have taken `Level` table axes of each.
namespace kufunc::detail {

template <std::size_t First, class Node, class Loaded, class Fault>
KOKKOS_FORCEINLINE_FUNCTION bool check_node([[maybe_unused]] const Node& node,
                                            [[maybe_unused]] const Loaded& leaves,
                                            [[maybe_unused]] Fault* fault) {
  if constexpr ((Node::traits & checks_data) != 0) {
    return node.template check<First>(leaves, fault);
  } else {
    return true;
  }
}

/// What `attach` is given. `Fault` has DataFault's `note`.
template <class Leaf, class Fault>
struct TableBinding {
  const Leaf* leaves;
  bool checks_exponents;
  Fault* fault;
};

template <std::size_t Held, int Level, class Node, class Binding>
KOKKOS_FUNCTION void attach_node([[maybe_unused]] Node& node,
                                 [[maybe_unused]] const Binding& binding) {
  if constexpr ((Node::traits & attaches) != 0) node.template attach<Held, Level>(binding);
}

template <std::size_t First, std::size_t I, class... Nodes, class Loaded, class Fault>
KOKKOS_FORCEINLINE_FUNCTION bool check_branch(const Branches<Nodes...>& parent,
                                              const Loaded& leaves, Fault* fault) {
  return check_node<First + Branches<Nodes...>::template offset<I>>(get<I>(parent.nodes), leaves,
                                                                    fault);
}

template <std::size_t First, class... Nodes, class Loaded, class Fault, std::size_t... I>
KOKKOS_FORCEINLINE_FUNCTION bool check_branches(const Branches<Nodes...>& parent,
                                                const Loaded& leaves, Fault* fault,
                                                std::index_sequence<I...> /*branches*/) {
  return (check_branch<First, I>(parent, leaves, fault) && ...);
}

template <std::size_t Held, int Level, class Parent, std::size_t... I, class... Nodes,
          class Binding>
KOKKOS_FUNCTION void attach_each(IndexedTuple<std::index_sequence<I...>, Nodes...>& nodes,
                                 const Binding& binding) {
  (attach_node<Held + Parent::template held_offset<I>, Level>(get<I>(nodes), binding), ...);
}

template <std::size_t Held, int Level, class... Nodes, class Binding>
KOKKOS_FUNCTION void attach_branches(Branches<Nodes...>& parent, const Binding& binding) {
  attach_each<Held, Level, Branches<Nodes...>>(parent.nodes, binding);
}

/// Says how the last of some nodes is checked: a constant on the host, and any other in a kernel.
template <class... Nodes>
inline constexpr unsigned check_for =
    is_constant<typename TypeList<void, Nodes...>::template At<sizeof...(Nodes)>> ? attaches
                                                                                  : checks_data;

/// A Step whose results are rounded as if they were stored.
template <class Functor, class Loop, class... Nodes>
struct LazyStep : Step<Functor, Loop, Nodes...> {
  using Base = Step<Functor, Loop, Nodes...>;
  static constexpr unsigned exponent_check =
      ChecksExponent<Functor, Loop> ? check_for<Nodes...> : 0;
  static constexpr unsigned traits =
      Base::traits | exponent_check |
      (ufunc_traits<Functor>::is_builtin ? 0 : is_observable | may_vary);
  static constexpr LeafUsage usage = Base::usage.all_checked_if(exponent_check == checks_data);

  /// Adding this changes no number, but takes up the one addition that a last product could be
  /// merged with. It is a member so that the compiler cannot see its value.
  float negative_zero = -0.F;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION auto results(const Loaded& leaves) const {
    return rounded(Base::template results<First>(leaves));
  }

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION auto value(const Loaded& leaves) const {
    return get<0>(results<First>(leaves));
  }

  template <std::size_t First, class Loaded, class Fault>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, Fault* fault) const {
    if (!check_branches<First>(*this, leaves, fault, std::index_sequence_for<Nodes...>{}))
      return false;
    if constexpr (exponent_check == checks_data) {
      const auto exponent =
          convert<typename Loop::Inputs::template At<1>>(this->template branch<First, 1>(leaves));
      if (exponent < 0) return fault->note({DataFault::exponent, 0, exponent});
    }
    return true;
  }

  template <std::size_t Held, int Level, class Binding>
  KOKKOS_FUNCTION void attach(const Binding& binding) {
    attach_branches<Held, Level>(*this, binding);
    if constexpr (exponent_check == attaches) {
      const auto exponent = get<1>(this->nodes).constant;
      if (exponent < 0 && binding.checks_exponents)
        binding.fault->note({DataFault::exponent, 0, exponent});
    }
  }

  template <std::size_t... O, class... Out>
  KOKKOS_FORCEINLINE_FUNCTION Tuple<Out...> rounded(
      IndexedTuple<std::index_sequence<O...>, Out...> all) const {
    if constexpr (has_fast_math || (may_contract && !ufunc_traits<Functor>::ends_rounded))
      (round_off(get<O>(all)), ...);
    return all;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void round_off([[maybe_unused]] T& x) const {
    if constexpr (ieee::ByBits<T>) {
      // Fast math would regroup that addition too.
      x = ieee::hidden_by(Kokkos::bit_cast<std::uint32_t>(negative_zero) << 1, x);
    } else if constexpr (std::floating_point<T>) {
      x = x + negative_zero;
    } else if constexpr (Complex<T>) {
      round_off(x.real());
      round_off(x.imag());
    }
  }
};

/// One of a step's several results.
template <std::size_t Index, class Whole>
struct ResultNode {
  using Leaves = Whole::Leaves;
  static constexpr LeafUsage usage = Whole::usage;
  static constexpr unsigned traits = Whole::traits;

  Whole whole;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION auto value(const Loaded& leaves) const {
    return get<Index>(whole.template results<First>(leaves));
  }
  template <std::size_t First, class Loaded, class Fault>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, Fault* fault) const {
    return whole.template check<First>(leaves, fault);
  }
  template <std::size_t Held, int Level, class Binding>
  KOKKOS_FUNCTION void attach(const Binding& binding) {
    whole.template attach<Held, Level>(binding);
  }
};

/// The values of some nodes, as the results of a root.
template <class... Nodes>
struct TupleNode : Branches<Nodes...> {
  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION auto results(const Loaded& leaves) const {
    return each<First>(leaves, std::index_sequence_for<Nodes...>{});
  }
  template <std::size_t First, class Loaded, std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION auto each(const Loaded& leaves,
                                        std::index_sequence<I...> /*nodes*/) const {
    return tuple_of(this->template branch<First, I>(leaves)...);
  }
  template <std::size_t First, class Loaded, class Fault>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, Fault* fault) const {
    return check_branches<First>(*this, leaves, fault, std::index_sequence_for<Nodes...>{});
  }
  template <std::size_t Held, int Level, class Binding>
  KOKKOS_FUNCTION void attach(const Binding& binding) {
    attach_branches<Held, Level>(*this, binding);
  }
};

/// The identity function. A step of it only converts, and so turns any node into a root.
struct Unchanged : UfuncTraits {
  static constexpr bool is_builtin = true;
  static constexpr bool ends_rounded = true;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const T& value) const {
    return value;
  }
};

/// The real part for an `Index` of 0, and the imaginary one for 1.
template <int Index>
struct PartOf : UfuncTraits {
  static constexpr bool is_builtin = true;
  static constexpr bool ends_rounded = true;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()([[maybe_unused]] const T& value) const {
    if constexpr (Complex<T>) {
      return Index == 0 ? value.real() : value.imag();
    } else {
      return Index == 0 ? value : T{};
    }
  }
};

template <class T>
struct Select : UfuncTraits {
  static constexpr bool is_builtin = true;

  KOKKOS_FORCEINLINE_FUNCTION T operator()(bool takes_first, T first, T second) const {
    return takes_first ? first : second;
  }
};

/// g++ moves arithmetic that only one choice needs under a branch, and then cannot vectorise the
/// loop, since that arithmetic may raise a flag. So a real is chosen with a mask of its bits.
template <class T>
  requires(!has_fast_math && (std::same_as<T, float> || std::same_as<T, double>))
struct Select<T> : UfuncTraits {
  static constexpr bool is_builtin = true;
  using Bits = ieee::Bits<T>;

  /// They are members so that the compiler cannot see their values, and reals because SSE2 chooses
  /// only between reals when it has compared two.
  T all_ones = Kokkos::bit_cast<T>(~Bits{0});
  T all_zeros = 0;

  KOKKOS_FORCEINLINE_FUNCTION T operator()(bool takes_first, T first, T second) const {
    // Reading only the chosen member would be a branch again.
    const T ones = all_ones;
    const T zeros = all_zeros;
    const auto mask = Kokkos::bit_cast<Bits>(takes_first ? ones : zeros);
    return Kokkos::bit_cast<T>((Kokkos::bit_cast<Bits>(first) & mask) |
                               (Kokkos::bit_cast<Bits>(second) & ~mask));
  }
};

/// Evaluates only the branch that is chosen, unless no one could tell.
template <class T, class... Nodes>
struct WhereNode : Step<Select<T>, LoopTypes<T(bool, T, T)>, Nodes...> {
  using Base = Step<Select<T>, LoopTypes<T(bool, T, T)>, Nodes...>;
  static constexpr bool is_guarded = (Base::traits & is_observable) != 0;
  static constexpr unsigned traits =
      is_guarded ? Base::traits & ~unsigned{has_batches} : Base::traits;
  static constexpr LeafUsage usage = Base::usage.all_checked_if((traits & checks_data) != 0);

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION T value(const Loaded& leaves) const {
    // A host vectorises a loop only if it computes both.
    KOKKOS_IF_ON_HOST(
        (if constexpr (!is_guarded) return get<0>(this->template results<First>(leaves));))
    // On a device, a branch around mere arithmetic would hold all its operands in registers.
    KOKKOS_IF_ON_DEVICE((if constexpr (!is_guarded && (traits & has_batches) == 0) return get<0>(
                             this->template results<First>(leaves));))
    return takes_first<First>(leaves) ? convert<T>(this->template branch<First, 1>(leaves))
                                      : convert<T>(this->template branch<First, 2>(leaves));
  }

  template <std::size_t First, class Loaded, class Fault>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, Fault* fault) const {
    return check_branch<First, 0>(*this, leaves, fault) &&
           (takes_first<First>(leaves) ? check_branch<First, 1>(*this, leaves, fault)
                                       : check_branch<First, 2>(*this, leaves, fault));
  }

  template <std::size_t Held, int Level, class Binding>
  KOKKOS_FUNCTION void attach(const Binding& binding) {
    attach_branches<Held, Level>(*this, binding);
  }

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION bool takes_first(const Loaded& leaves) const {
    return convert<bool>(this->template branch<First, 0>(leaves));
  }
};

}  // namespace kufunc::detail
