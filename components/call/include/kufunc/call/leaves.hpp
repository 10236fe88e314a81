#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/call/counting.hpp>
#include <kufunc/call/operand.hpp>
#include <kufunc/core/operand_set.hpp>
#include <kufunc/engine/layout/address.hpp>
#include <kufunc/views/detail/indexing.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// The arrays that a lazy operand reads, with their element types erased. The code depends only on
// ranks and counts, so that steps share it and a long expression is quick to compile.
namespace kufunc::detail {

/// One call reads at most this many leaves, which leaves its kernel room for the outputs.
inline constexpr std::size_t max_leaves = max_kernel_arrays - 8;

/// The most axes along which nested gathers compute the indices into one leaf.
inline constexpr int max_table_axes = 16;

/// An axis along which a gather computes the index itself.
struct TableAxis {
  std::int64_t extent = 1;
  std::int64_t stride = 0;
};

struct LeafMemory {
  /// A device counts no owners, and assigning one there would keep a lazy operand out of registers.
  KOKKOS_FUNCTION void assign(const LeafMemory& other) {
    KOKKOS_IF_ON_HOST((owner = other.owner;))
    element_size = other.element_size;
    access = other.access;
    is_address = other.is_address;
  }

  Owner<Kokkos::HostSpace> owner;  ///< of memory in any space
  std::int64_t element_size = sizeof(Address);
  Access access{};
  bool is_address = true;  ///< it only counts; see `counting_origin`
};

/// An array that a lazy operand reads. One that is read by a gather is a *table*: some of its axes
/// are no longer the operand's.
template <int Rank, int Depth>
struct LazyLeaf {
  template <int OwnRank, int OwnDepth>
  KOKKOS_FUNCTION void assign(const LazyLeaf<OwnRank, OwnDepth>& other) {
    data = other.data;
    strides = {Rank == any_rank ? other.strides.rank() : Rank, 0};
    for (int axis = 0; axis < strides.rank(); ++axis)
      strides[axis] = other.strides.aligned(axis, strides.rank(), 0);
    for (int level = 0; level != OwnDepth; ++level) table_axes[level] = other.table_axes[level];
    depth = other.depth;
    memory.assign(other.memory);
  }

  const std::byte* data = nullptr;
  /// They count bytes, are 0 wherever the leaf is broadcast, and align with the operand's last
  /// axes.
  AxisValues<Rank> strides;
  /// The outermost gather's come first.
  TableAxis table_axes[static_cast<std::size_t>(std::max(Depth, 1))];
  int depth = 0;  ///< how many of those it has
  LeafMemory memory;
};

/// A leaf as compiled code takes it.
using CallLeaf = LazyLeaf<any_rank, max_table_axes>;

/// The shape of a lazy operand, and the arrays that it reads.
template <int Rank, int Depth, std::size_t Held>
struct LeafSet {
  static_assert(Depth <= max_table_axes,
                "kufunc: take, roll, pad and reshape may be nested along at most 16 axes in all.");
  static constexpr int held = static_cast<int>(Held);

  AxisValues<Rank> extents;
  LazyLeaf<Rank, Depth> leaves[std::max<std::size_t>(Held, 1)];
};

KUFUNC_TAKES_HOST_LAMBDAS
template <TypedView V>
KOKKOS_FUNCTION LeafSet<rank_or_any<V>, 0, 1> leaves_of_view(const V& view) {
  LeafSet<rank_or_any<V>, 0, 1> set{Indexing<V>::domain(view).extents, {}};
  auto& leaf = set.leaves[0];
  leaf.data = reinterpret_cast<const std::byte*>(view.data());
  leaf.strides = Indexing<V>::strides(view);
  for (int axis = 0; axis < set.extents.rank(); ++axis)
    leaf.strides[axis] *= set.extents[axis] > 1 ? as_signed(sizeof(ElementOf<V>)) : 0;
  KOKKOS_IF_ON_HOST((leaf.memory.owner = share<Kokkos::HostSpace>(owner_of(view));))
  leaf.memory.element_size = sizeof(ElementOf<V>);
  leaf.memory.access = {access_to<typename V::memory_space>.from_host,
                        access_to<typename V::memory_space>.from_device};
  leaf.memory.is_address = false;
  return set;
}

/// A leaf that counts through a shape.
template <int Rank>
KOKKOS_FUNCTION LeafSet<Rank, 0, 1> counting_leaf(const AxisValues<Rank>& extents,
                                                  Order order = Order::row_major) {
  LeafSet<Rank, 0, 1> set{extents, {}};
  set.leaves[0].data = counting_start();
  set.leaves[0].strides = {extents.rank(), 0};
  std::int64_t stride = extents.contains(0) ? 0 : 1;
  for (int i = 0; i < extents.rank(); ++i) {
    const int axis = order == Order::column_major ? i : extents.rank() - 1 - i;
    if (extents[axis] > 1) set.leaves[0].strides[axis] = stride;
    stride *= extents[axis];
  }
  return set;
}

/// The leaves of an adaptor's result.
template <int From, int Depth, std::size_t Held, int To>
KOKKOS_FUNCTION LeafSet<To, Depth, Held> rearranged(const LeafSet<From, Depth, Held>& set,
                                                    const IndexMap<From, To>& map) {
  LeafSet<To, Depth, Held> result{map.extents, {}};
  for (int i = 0; i != set.held; ++i) {
    const auto& old = set.leaves[i];
    auto& leaf = result.leaves[i];
    leaf.data = old.data == nullptr ? nullptr : old.data + map.offset(old.strides);
    leaf.strides = map.strides(old.strides);
    for (int axis = 0; axis < map.extents.rank(); ++axis) {
      if (map.extents[axis] <= 1) leaf.strides[axis] = 0;
    }
    for (int level = 0; level != Depth; ++level) leaf.table_axes[level] = old.table_axes[level];
    leaf.depth = old.depth;
    leaf.memory.assign(old.memory);
  }
  return result;
}

/// Makes the leaves tables along `axes`, which then have extent 1. An axis of -1 has that already.
template <int Rank, int Depth, std::size_t Held, int Count>
KOKKOS_FUNCTION LeafSet<Rank, Depth + Count, Held> as_tables(const LeafSet<Rank, Depth, Held>& set,
                                                             const AxisValues<Count>& axes) {
  LeafSet<Rank, Depth + Count, Held> result{set.extents, {}};
  for (int i = 0; i != set.held; ++i) {
    const auto& old = set.leaves[i];
    auto& leaf = result.leaves[i];
    leaf.data = old.data;
    leaf.strides = {set.extents.rank(), 0};
    for (int axis = 0; axis < set.extents.rank(); ++axis) {
      if (!axes.contains(axis))
        leaf.strides[axis] = old.strides.aligned(axis, set.extents.rank(), 0);
    }
    for (int level = 0; level != Count; ++level) {
      const auto axis = static_cast<int>(axes[level]);
      leaf.table_axes[level] = {set.extents.aligned(axis, set.extents.rank(), 1),
                                old.strides.aligned(axis, set.extents.rank(), 0)};
    }
    for (int level = 0; level != Depth; ++level)
      leaf.table_axes[Count + level] = old.table_axes[level];
    leaf.depth = old.depth + Count;
    leaf.memory.assign(old.memory);
  }
  for (int axis = 0; axis < set.extents.rank(); ++axis) {
    if (axes.contains(axis)) result.extents[axis] = 1;
  }
  return result;
}

}  // namespace kufunc::detail
