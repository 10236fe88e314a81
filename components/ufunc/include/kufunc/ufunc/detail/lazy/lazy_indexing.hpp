#pragma once

#include <kufunc/ufunc/detail/lazy/gather_nodes.hpp>
#include <kufunc/ufunc/lazy.hpp>
#include <kufunc/views/detail/indexing.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

namespace kufunc::detail {

/// Merges neighbouring axes of a reshape's tables wherever all of them allow it, which saves a
/// division for each element.
template <int Axes, class Set>
void merge_table_axes(AxisValues<Axes>& extents, Set& set) {
  const std::span tables(set.leaves, static_cast<std::size_t>(Set::held));
  for (int inner = Axes - 1; inner > 0; --inner) {
    const int outer = inner - 1;
    const auto continues = [&](const auto& leaf) {
      return leaf.table_axes[outer].stride == leaf.table_axes[inner].stride * extents[inner];
    };
    if (extents[outer] != 1 && !std::ranges::all_of(tables, continues)) continue;
    extents[outer] *= std::exchange(extents[inner], 1);
    for (auto& leaf : tables)
      leaf.table_axes[outer] = {extents[outer], std::exchange(leaf.table_axes[inner], {}).stride};
  }
}

/// An adaptor that is affine changes only the leaves, so a slice of an expression costs nothing.
template <class Node, class Values, ResultHints Hints>
struct Indexing<Lazy<Node, Values, Hints>> {
  using Source = Lazy<Node, Values, Hints>;
  static constexpr int rank = Hints.rank_or_any();

  KOKKOS_FUNCTION static Domain<rank> domain(const Source& x) {
    return {LazyAccess::leaves(x).extents};
  }

  template <AxisOrder order, int To>
  static constexpr ResultHints hints = Hints.adapted(To, order == AxisOrder::kept);

  template <AxisOrder order, int To>
  KOKKOS_FUNCTION static auto rearrange(const Source& x, const IndexMap<rank, To>& map) {
    return make_lazy<Values, hints<order, To>>(LazyAccess::step(x), LazyAccess::node(x),
                                               rearranged(LazyAccess::leaves(x), map));
  }

  template <AxisOrder order, int To>
  static auto reshape(const Source& x, const Shape& wanted, Order reading) {
    static_assert(Values::size == 1,
                  "kufunc: this takes a lazy operand with one result; pick one with .get<I>().");
    constexpr int count = rank == any_rank ? max_rank : std::max(rank, 1);
    AxisValues<count> axes(count, -1);
    UnravelledIndex<count> locator{{}, {count, 1}};
    for (int level = 0; level < x.rank(); ++level) {
      axes[level] = reading == Order::column_major ? x.rank() - 1 - level : level;
      locator.extents[level] = x.extent(axes[level]);
    }
    auto tables =
        rearranged(as_tables(LazyAccess::leaves(x), axes), IndexMap<rank, 0>(x.rank(), 0));
    if (element_count(wanted) > 0) merge_table_axes(locator.extents, tables);
    return make_lazy<Values, hints<order, To>>(
        Name::of("reshape"),
        GatherNode<decltype(locator), Node, true>{locator, LazyAccess::node(x)},
        counting_leaf(AxisValues<To>(wanted), reading), tables);
  }

  template <int Index>
  KOKKOS_FUNCTION static auto part(const Source& x) {
    using T = ValueOf<Source>;
    using Part = decltype(PartOf<Index>{}(std::declval<T>()));
    return make_step<LoopTypes<Part(T)>, Hints>(Index == 0 ? Name::of("real") : Name::of("imag"),
                                                PartOf<Index>{}, tuple_of(&x));
  }
};

}  // namespace kufunc::detail
