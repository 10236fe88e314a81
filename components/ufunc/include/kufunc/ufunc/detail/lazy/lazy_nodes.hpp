#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/call/leaves.hpp>
#include <kufunc/engine/layout/address.hpp>
#include <kufunc/scalars/ieee.hpp>
#include <kufunc/ufunc/detail/nodes.hpp>

#include <cstdint>
#include <utility>

// The nodes that only a lazy operand has. They may have two more functions. In a kernel,
// `check<First>(leaves, fault)` says whether their value may be computed. On the host before that,
// `attach(attachment)` takes, in order, the staged arrays that `take` reads, and checks constants.
namespace kufunc::detail {

template <std::size_t First, class Node, class Loaded>
KOKKOS_FORCEINLINE_FUNCTION bool check_node([[maybe_unused]] const Node& node,
                                            [[maybe_unused]] const Loaded& leaves,
                                            [[maybe_unused]] DataFault* fault) {
  if constexpr ((Node::traits & checks_data) != 0) {
    return node.template check<First>(leaves, fault);
  } else {
    return true;
  }
}

template <class Node>
void attach_node([[maybe_unused]] Node& node, [[maybe_unused]] TableBinding& attachment) {
  if constexpr ((Node::traits & attaches) != 0) node.attach(attachment);
}

template <std::size_t First, std::size_t I, class... Nodes, class Loaded>
KOKKOS_FORCEINLINE_FUNCTION bool check_branch(const Branches<Nodes...>& parent,
                                              const Loaded& leaves, DataFault* fault) {
  return check_node<First + Branches<Nodes...>::template offset<I>>(get<I>(parent.nodes), leaves,
                                                                    fault);
}

template <std::size_t First, class... Nodes, class Loaded, std::size_t... I>
KOKKOS_FORCEINLINE_FUNCTION bool check_branches(const Branches<Nodes...>& parent,
                                                const Loaded& leaves, DataFault* fault,
                                                std::index_sequence<I...> /*branches*/) {
  return (check_branch<First, I>(parent, leaves, fault) && ...);
}

template <std::size_t... I, class... Nodes>
void attach_each(IndexedTuple<std::index_sequence<I...>, Nodes...>& nodes,
                 TableBinding& attachment) {
  (attach_node(get<I>(nodes), attachment), ...);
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

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, DataFault* fault) const {
    if (!check_branches<First>(*this, leaves, fault, std::index_sequence_for<Nodes...>{}))
      return false;
    if constexpr (exponent_check == checks_data) {
      const auto exponent =
          convert<typename Loop::Inputs::template At<1>>(this->template branch<First, 1>(leaves));
      if (exponent < 0) return fault->note({DataFault::exponent, 0, exponent});
    }
    return true;
  }

  void attach(TableBinding& attachment) {
    attach_each(this->nodes, attachment);
    if constexpr (exponent_check == attaches) {
      const auto exponent = get<1>(this->nodes).constant;
      if (exponent < 0 && attachment.checks_exponents)
        attachment.fault.note({DataFault::exponent, 0, exponent});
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
  static constexpr unsigned traits = Whole::traits;

  Whole whole;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION auto value(const Loaded& leaves) const {
    return get<Index>(whole.template results<First>(leaves));
  }
  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, DataFault* fault) const {
    return whole.template check<First>(leaves, fault);
  }
  void attach(TableBinding& attachment) { whole.attach(attachment); }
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
  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, DataFault* fault) const {
    return check_branches<First>(*this, leaves, fault, std::index_sequence_for<Nodes...>{});
  }
  void attach(TableBinding& attachment) { attach_each(this->nodes, attachment); }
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

template <class T>
struct Select {
  KOKKOS_FORCEINLINE_FUNCTION T operator()(bool takes_first, T first, T second) const {
    return takes_first ? first : second;
  }
};

/// Evaluates only the branch that is chosen, unless no one could tell.
template <class T, class... Nodes>
struct WhereNode : Step<Select<T>, LoopTypes<T(bool, T, T)>, Nodes...> {
  using Base = Step<Select<T>, LoopTypes<T(bool, T, T)>, Nodes...>;
  static constexpr bool is_guarded = (Base::traits & is_observable) != 0;
  static constexpr unsigned traits =
      is_guarded ? Base::traits & ~unsigned{has_batches} : Base::traits;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION T value(const Loaded& leaves) const {
    // A host vectorises a loop only if it computes both.
    KOKKOS_IF_ON_HOST(
        (if constexpr (!is_guarded) return get<0>(this->template results<First>(leaves));))
    return takes_first<First>(leaves) ? convert<T>(this->template branch<First, 1>(leaves))
                                      : convert<T>(this->template branch<First, 2>(leaves));
  }

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, DataFault* fault) const {
    return check_branch<First, 0>(*this, leaves, fault) &&
           (takes_first<First>(leaves) ? check_branch<First, 1>(*this, leaves, fault)
                                       : check_branch<First, 2>(*this, leaves, fault));
  }

  void attach(TableBinding& attachment) { attach_each(this->nodes, attachment); }

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION bool takes_first(const Loaded& leaves) const {
    return convert<bool>(this->template branch<First, 0>(leaves));
  }
};

/// `arange`, from a leaf whose addresses count up from `counting_origin`.
struct ArangeNode {
  using Leaves = TypeList<Address>;
  static constexpr unsigned traits = 0;

  std::uint64_t start;
  std::uint64_t step;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t value(const Loaded& leaves) const {
    return static_cast<std::int64_t>(
        start +
        step * (reinterpret_cast<std::uintptr_t>(get<First>(leaves).pointer) - counting_origin));
  }
};

/// `arange` of reals, by NumPy's formula.
struct RealArangeNode {
  using Leaves = ArangeNode::Leaves;
  static constexpr unsigned traits = 0;
  double start;
  double step;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION double value(const Loaded& leaves) const {
    const std::int64_t i = ArangeNode{0, 1}.value<First>(leaves);
    // The first is exact even for a start of -0, or an infinite step.
    return i == 0 ? start : start + unfused_product(static_cast<double>(i), step);
  }
};

/// An index along an axis, as a position from 0. `IsOffset` says that it is an OffsetView's.
template <class Index, bool IsOffset>
struct CheckedIndex {
  using Leaves = Index::Leaves;
  static constexpr unsigned traits = Index::traits | check_for<Index>;
  Index index;
  IndexRange range;
  int axis;
  int source = 0;  ///< see DataFault
  std::uint64_t last = static_cast<std::uint64_t>(range.extent > 0 ? range.extent - 1 : 0);

  /// The check computed the index apart, and a user's functor may now give another, or select one
  /// that the check skipped. So it is held within the axis.
  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t value(const Loaded& leaves) const {
    const std::uint64_t position = range.position_of<IsOffset>(
        static_cast<std::int64_t>(+index.template value<First>(leaves)));
    return static_cast<std::int64_t>(is_repeatable<Loaded> || position < last ? position : last);
  }

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, DataFault* fault) const {
    return check_node<First>(index, leaves, fault) &&
           check_range(+index.template value<First>(leaves), fault);
  }

  template <class Given>
  KOKKOS_FORCEINLINE_FUNCTION bool check_range(Given given, DataFault* fault) const {
    const auto as_int = static_cast<std::int64_t>(given);
    constexpr bool is_signed = std::is_signed_v<Given>;
    if (as_int <= range.highest() && as_int >= range.lowest() && (is_signed || as_int >= 0))
      return true;
    return fault->note(
        {is_signed ? DataFault::index : DataFault::unsigned_index, source, as_int, axis, range});
  }

  void attach(TableBinding& attachment) {
    attach_node(index, attachment);
    if constexpr (is_constant<Index>) check_range(index.constant, &attachment.fault);
  }
};

/// `take`. If its table has other axes, a last leaf has the address of each element with index 0.
template <class T, class IndexNode, class... Start>
struct TakeNode : Branches<IndexNode, Start...> {
  static constexpr unsigned traits = IndexNode::traits | attaches | is_observable;

  const std::byte* data = nullptr;
  std::int64_t stride = 0;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION T value(const Loaded& leaves) const {
    const std::byte* start = data;
    if constexpr (sizeof...(Start) > 0) start = this->template branch<First, 1>(leaves).pointer;
    return load_element<T>(start + this->template branch<First, 0>(leaves) * stride);
  }

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, DataFault* fault) const {
    return check_branch<First, 0>(*this, leaves, fault);
  }

  void attach(TableBinding& attachment) {
    // Tables within the index come first, and a constant index has none.
    IndexNode& index = get<0>(this->nodes);
    index.source = attachment.tables->leaf;
    index.attach(attachment);
    const StagedTable& own = *attachment.tables++;
    index.source = own.leaf;
    data = own.data;
    stride = own.stride;
  }
};

}  // namespace kufunc::detail
