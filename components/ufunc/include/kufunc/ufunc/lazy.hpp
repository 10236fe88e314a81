#pragma once

#include <kufunc/core/name.hpp>
#include <kufunc/ufunc/detail/binding.hpp>
#include <kufunc/ufunc/detail/lazy/lazy_nodes.hpp>

#include <cstddef>
#include <cstdint>
#include <tuple>

namespace kufunc {
namespace detail {

// A class, because g++ 12 crashes on aliases that read `Hints` themselves.
template <class Node, ResultHints Hints>
struct LazyStorage {
  using Leaves = LeafSet<Hints.rank_or_any(), Node::usage.depth, Node::usage.held>;
  using Collector = LeafCollector<Hints.rank_or_any(), Node::usage.depth>;
};

template <class Node, ResultHints Hints>
using LeavesFor = LazyStorage<Node, Hints>::Leaves;

template <class Node, ResultHints Hints>
using CollectorFor = LazyStorage<Node, Hints>::Collector;

/// One loop of a functor, applied to operands that have been checked.
KUFUNC_TAKES_HOST_LAMBDAS
template <class Loop, ResultHints Hints, class Functor, std::size_t... I, class... In>
KOKKOS_FUNCTION auto make_step(
    const Name& name, const Functor& functor,
    const IndexedTuple<std::index_sequence<I...>, const In*...>& inputs) {
  using Node = LazyStep<Functor, Loop, NodeFor<In, typename Loop::Inputs::template At<I>>...>;
  return LazyAccess::make<Lazy<Node, typename Loop::Outputs, Hints>>(
      name, [&](CollectorFor<Node, Hints>& collector) {
        return bind_step<LazyStep, Loop>(functor, inputs, collector);
      });
}

/// A lazy operand from its node, and from sets of leaves that broadcast together.
template <class Values, ResultHints Hints, class Node, class... Sets>
KOKKOS_FUNCTION auto make_lazy(const Name& name, const Node& node, const Sets&... sets) {
  return LazyAccess::make<Lazy<Node, Values, Hints>>(name,
                                                     [&](CollectorFor<Node, Hints>& collector) {
                                                       (collector.add(sets, &name, {}), ...);
                                                       return node;
                                                     });
}

}  // namespace detail

/// An array that is not stored, but computed inside the kernel that reads it. It shares ownership
/// of the Views that it is made from, and reads what they hold when it is used. Hold it as `auto`.
template <class Node, class Values, detail::ResultHints Hints>
class Lazy {
 public:
  Shape shape() const { return leaves_.extents.shape(); }
  KOKKOS_FUNCTION int rank() const { return leaves_.extents.rank(); }

  /// A negative axis counts from the end. As in Kokkos, an axis after the last has extent 1.
  KOKKOS_FUNCTION std::int64_t extent(detail::Int64Argument axis) const {
    return detail::along_axis("extent", &leaves_.extents[0], rank(), axis.get(), 1);
  }

  /// Converted to another element type, as under `casting::unsafe`.
  template <class T>
    requires(Values::size == 1)
  KOKKOS_FUNCTION auto astype() const {
    return detail::make_step<detail::LoopTypes<T(T)>, Hints>(
        detail::Name::of("astype"), detail::Unchanged{}, detail::tuple_of(this));
  }

  /// One of several results. Structured bindings give them too.
  template <std::size_t I>
    requires(Values::size > 1 && I < Values::size)
  KOKKOS_FUNCTION auto get() const {
    return detail::make_lazy<detail::TypeList<typename Values::template At<I>>, Hints>(
        step_, detail::ResultNode<I, Node>{node_}, leaves_);
  }

 private:
  friend detail::LazyAccess;

  template <class Bind>
  KOKKOS_FUNCTION Lazy(const detail::Name& step, const Bind& bind)
      : step_(step), node_(collect(step, bind)) {}

  template <class Bind>
  KOKKOS_FUNCTION Node collect(const detail::Name& step, const Bind& bind) {
    detail::CollectorFor<Node, Hints> collector(step.c_str(), step.size(), leaves_);
    return bind(collector);
  }

  detail::Name step_;  ///< empty for a mere array
  detail::LeavesFor<Node, Hints> leaves_;
  Node node_;
};

}  // namespace kufunc

template <class Node, class Values, kufunc::detail::ResultHints Hints>
  requires(Values::size > 1)
struct std::tuple_size<kufunc::Lazy<Node, Values, Hints>>
    : std::integral_constant<std::size_t, Values::size> {};

template <std::size_t I, class Node, class Values, kufunc::detail::ResultHints Hints>
struct std::tuple_element<I, kufunc::Lazy<Node, Values, Hints>> {
  using type = kufunc::Lazy<kufunc::detail::ResultNode<I, Node>,
                            kufunc::detail::TypeList<typename Values::template At<I>>, Hints>;
};
