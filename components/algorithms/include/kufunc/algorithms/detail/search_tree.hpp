#pragma once

#include <kufunc/algorithms/detail/sort_rows.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>

#include <cstdint>
#include <string_view>

// Many searches in one table first lay its ranks out level by level, after Eytzinger: node i has
// the children 2i and 2i + 1. The nodes that all searches pass then share a few cache lines, and a
// step compares two integers.
//
//   table [a b c d e]:   nodes [_ d b _ a c e _], in which _ is the largest rank
namespace kufunc::detail {

constexpr bool repays_tree(std::int64_t length, std::int64_t searches) {
  // A node's number has 32 bits.
  return length > 0 && length < std::int64_t{1} << 30 && searches >= 4 * length &&
         searches >= DeviceTuning::Algorithms::min_tree_searches;
}

template <class Key>
class SearchTree {
 public:
  /// `table` holds the bits of sorted values, in `exec`'s memory.
  SearchTree(Executor exec, std::string_view name, const Key* table, std::int64_t length,
             KeyCoding<Key> coding);

  const Key* nodes() const { return reinterpret_cast<const Key*>(memory_.data()); }
  int depth() const { return depth_; }

 private:
  int depth_;
  Workspace memory_;
};

template <class T, bool IsRight>
struct DescendTree : PureFunctor {
  const SortKey<T>* nodes;
  int depth;
  std::uint32_t length;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(T value) const {
    const SortKey<T> rank = coding_of<T>().rank_of(key_of_value(value));
    std::uint32_t node = 1;
    for (int level = 0; level < depth; ++level) {
      const bool goes_right = IsRight ? nodes[node] <= rank : nodes[node] < rank;
      node = 2 * node + (goes_right ? 1 : 0);
    }
    return Kokkos::min(node - (1U << depth), length);
  }
};

/// Looks each of `x` up in a vector, comparing in the type `T`. Returns `use(positions)`, of a lazy
/// operand.
template <class T, bool IsRight, class Args, class Table, class X, class Use>
auto with_tree_search(std::string_view name, const Args& args, const Table& table, const X& x,
                      const Use& use) {
  const RowLayout layout(shape_of_operand(table));
  const DenseRows<SortedAs<T>, typename Args::Space> entries(name, args, layout, table);
  const SearchTree<SortKey<T>> tree(args.exec, name, entries.bits(), layout.length, coding_of<T>());
  const DescendTree<T, IsRight> descend{
      {}, tree.nodes(), tree.depth(), static_cast<std::uint32_t>(layout.length)};
  return use(step_of<std::int64_t(T)>(name, descend, x));
}

}  // namespace kufunc::detail
