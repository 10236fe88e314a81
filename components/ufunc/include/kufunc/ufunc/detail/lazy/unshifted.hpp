#pragma once

#include <kufunc/call/shifted_boxes.hpp>
#include <kufunc/ufunc/detail/lazy/gather_nodes.hpp>

#include <cstddef>
#include <utility>

// Takes the gathers of `roll` and `pad` out of a tree, for the boxes in which they are slices. As
// for `attach`, a node's arrays start at `Held`, and the gathers above it have taken `Level` axes.
namespace kufunc::detail {

struct Unshifter {
  AxisShift* next;    ///< where to describe the next gather that is taken out
  OperandSet inputs;  ///< the leaves that the new tree loads

  template <std::size_t Held, int Level, class Node>
  auto unshifted(const Node& node) {
    if constexpr ((Node::traits & has_shifts) != 0) {
      return rebuilt<Held, Level>(node);
    } else {
      inputs.insert_from(Held, Node::usage.loaded);
      return node;
    }
  }

 private:
  /// The fill lies outside every such box.
  template <std::size_t Held, int Level, class T, class Gather>
  auto rebuilt(const FilledNode<T, Gather>& filled) {
    return rebuilt<Held, Level>(static_cast<const Gather&>(filled));
  }

  template <std::size_t Held, int Level, class Inner, bool IsWhole, class Tables, class Numbers>
  auto rebuilt(const GatherNode<ShiftedIndex, Inner, IsWhole, Tables, Numbers>& gather) {
    const ShiftedIndex& index = gather.locator;
    *next++ = {Held, Inner::usage.held, Level, index.shift, index.extent, index.wraps()};
    return unshifted<Held + 1, Level + 1>(gather.inner);
  }

  template <std::size_t Held, int Level, class Functor, class Loop, class... Nodes>
  auto rebuilt(const LazyStep<Functor, Loop, Nodes...>& step) {
    return [&]<class... New>(const Branches<New...>& branches) {
      return LazyStep<Functor, Loop, New...>{{branches, step.function}};
    }(each<Held, Level>(step, std::index_sequence_for<Nodes...>{}));
  }

  template <std::size_t Held, int Level, class T, class... Nodes>
  auto rebuilt(const WhereNode<T, Nodes...>& where) {
    return []<class... New>(const Branches<New...>& branches) {
      return WhereNode<T, New...>{{branches, {}}};
    }(each<Held, Level>(where, std::index_sequence_for<Nodes...>{}));
  }

  template <std::size_t Held, int Level, std::size_t Index, class Whole>
  auto rebuilt(const ResultNode<Index, Whole>& result) {
    auto whole = unshifted<Held, Level>(result.whole);
    return ResultNode<Index, decltype(whole)>{whole};
  }

  template <std::size_t Held, int Level, class... Nodes, std::size_t... I>
  auto each(const Branches<Nodes...>& parent, std::index_sequence<I...> /*branches*/) {
    using Parent = Branches<Nodes...>;
    return Branches<decltype(unshifted<Held + Parent::template held_offset<I>, Level>(
        get<I>(parent.nodes)))...>{
        {{unshifted<Held + Parent::template held_offset<I>, Level>(get<I>(parent.nodes))}...}};
  }
};

}  // namespace kufunc::detail
