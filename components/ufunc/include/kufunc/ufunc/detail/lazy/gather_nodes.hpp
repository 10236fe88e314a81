#pragma once

#include <kufunc/core/index_range.hpp>
#include <kufunc/ufunc/detail/expression.hpp>
#include <kufunc/ufunc/detail/lazy/counting_nodes.hpp>
#include <kufunc/ufunc/detail/lazy/lazy_nodes.hpp>
#include <kufunc/views/detail/axis_values.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// The nodes that read an operand at indices which they compute: take, roll, pad and reshape.
namespace kufunc::detail {

/// An index along an axis, as a position from 0. `IsOffset` says that it is an OffsetView's.
template <class Index, bool IsOffset>
struct CheckedIndex {
  using Leaves = Index::Leaves;
  static constexpr LeafUsage usage = Index::usage.all_checked_if(true);
  static constexpr unsigned traits = Index::traits | check_for<Index> | is_observable;
  Index index;
  IndexRange range;
  int axis;
  int source = DataFault::unnamed;
  std::uint64_t last = static_cast<std::uint64_t>(range.extent > 0 ? range.extent - 1 : 0);

  /// The check computed the index apart, and a user's functor may now give another, or select one
  /// that the check skipped. So it is held within the axis.
  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t value(const Loaded& leaves) const {
    const std::uint64_t position = range.position_of<IsOffset>(
        static_cast<std::int64_t>(+index.template value<First>(leaves)));
    return static_cast<std::int64_t>(is_repeatable<Loaded> || position < last ? position : last);
  }

  template <std::size_t First, class Loaded, class Fault>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, Fault* fault) const {
    return check_node<First>(index, leaves, fault) &&
           check_range(+index.template value<First>(leaves), fault);
  }

  template <class Given, class Fault>
  KOKKOS_FORCEINLINE_FUNCTION bool check_range(Given given, Fault* fault) const {
    const auto as_int = static_cast<std::int64_t>(given);
    constexpr bool is_signed = std::is_signed_v<Given>;
    if (as_int <= range.highest() && as_int >= range.lowest() && (is_signed || as_int >= 0))
      return true;
    return fault->note(
        {is_signed ? DataFault::index : DataFault::unsigned_index, source, as_int, axis, range});
  }

  template <std::size_t Held, int Level, class Binding>
  KOKKOS_FUNCTION void attach(const Binding& binding) {
    attach_node<Held, Level>(index, binding);
    if constexpr (is_constant<Index>) check_range(index.constant, binding.fault);
  }
};

// A gather's *locator* is a node whose `results` are positions, one for each of its `axes`.

/// The locator of `take`.
template <class... Checked>
struct IndexList : TupleNode<Checked...> {
  static constexpr int axes = sizeof...(Checked);

  /// Lets an error name the array that the indices are for.
  KOKKOS_FUNCTION void name_source(int leaf) { name_each(leaf, this->nodes); }

  template <std::size_t... I>
  KOKKOS_FUNCTION static void name_each(int leaf,
                                        IndexedTuple<std::index_sequence<I...>, Checked...>& all) {
    ((get<I>(all).source = leaf), ...);
  }
};

/// The locator of `roll` and `pad`. Beyond its ends the axis repeats with some period, of which the
/// part after `extent` is a mirror image. Without a period, the ends themselves repeat.
struct ShiftedIndex : Counter {
  static constexpr int axes = 1;

  std::int64_t shift;
  std::int64_t extent;
  std::int64_t period;
  std::int64_t mirror;  ///< the sum of a position and its image

  bool wraps() const { return period == extent; }

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION bool is_inside(const Loaded& leaves) const {
    return static_cast<std::uint64_t>(count<First>(leaves) - shift) <
           static_cast<std::uint64_t>(extent);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t position_of(std::int64_t index) const {
    std::int64_t i = index - shift;
    if (static_cast<std::uint64_t>(i) < static_cast<std::uint64_t>(extent)) return i;
    if (period == 0) return i < 0 ? 0 : extent - 1;
    // A division is slow, and only padding that is wider than the array needs one.
    if (i < -period || i >= 2 * period) i %= period;
    if (i < 0) i += period;
    if (i >= period) i -= period;
    return i < extent ? i : mirror - i;
  }

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION Tuple<std::int64_t> results(const Loaded& leaves) const {
    return {{position_of(count<First>(leaves))}};
  }
};

/// The locator of `reshape`, which splits a flat index. Its first axis is the slowest.
template <int Axes>
struct UnravelledIndex : Counter {
  static constexpr int axes = Axes;

  AxisValues<Axes> extents;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION auto results(const Loaded& leaves) const {
    auto rest = static_cast<std::uint64_t>(count<First>(leaves));
    AxisValues<Axes> index;
    KUFUNC_UNROLL
    for (int axis = Axes - 1; axis > 0; --axis) {
      // Axes that have been merged leave these.
      if (extents[axis] == 1) continue;
      const auto extent = static_cast<std::uint64_t>(extents[axis]);
      index[axis] = as_signed(rest % extent);
      rest /= extent;
    }
    index[0] = as_signed(rest);
    return listed(index, std::make_integer_sequence<int, Axes>{});
  }

  template <int... I>
  KOKKOS_FORCEINLINE_FUNCTION static auto listed(const AxisValues<Axes>& index,
                                                 std::integer_sequence<int, I...> /*axes*/) {
    return tuple_of(index[I]...);
  }
};

/// Where a node's `N`th leaf is among all the arrays that it reads.
template <class Node, std::size_t N>
inline constexpr auto nth_loaded = [] {
  OperandSet rest = Node::usage.loaded;
  for (std::size_t n = N; n > 0; --n) rest.pop_front();
  return rest.pop_front();
}();

/// Evaluates `Inner` at the positions that `Locator` gives. Each of Inner's leaves is a table, and
/// the engine gives the address of its element at position 0. With `IsWhole` the tables have no
/// other axes, so those addresses are constants and the node holds them.
template <class Locator, class Inner, bool IsWhole, class Tables = Inner::Leaves,
          class Numbers = std::make_index_sequence<Tables::size>>
struct GatherNode;

template <class Locator, class Inner, bool IsWhole, class... T, std::size_t... J>
struct GatherNode<Locator, Inner, IsWhole, TypeList<T...>, std::index_sequence<J...>> {
  static constexpr int axes = Locator::axes;
  using Leaves = Joined<typename Locator::Leaves, Repeated<Address, IsWhole ? 0 : sizeof...(T)>>;
  static constexpr LeafUsage usage =
      (Locator::usage + LeafUsage{Inner::usage.held, IsWhole ? OperandSet{} : Inner::usage.loaded,
                                  Inner::usage.depth + axes})
          .all_checked_if((Inner::traits & checks_data) != 0);
  static constexpr unsigned traits =
      ((Locator::traits | Inner::traits | attaches) & ~unsigned{has_batches | has_shifts}) |
      (std::same_as<Locator, ShiftedIndex> ? has_shifts : 0);

  /// The arrays that a gather inside this one reads whole are not among its tables.
  template <std::size_t Table>
  static constexpr std::size_t held_at = Locator::usage.held + nth_loaded<Inner, Table>;

  struct Table {
    const std::byte* data;
    std::int64_t strides[static_cast<std::size_t>(axes)];
  };

  Locator locator;
  Inner inner;
  Table tables[std::max<std::size_t>(sizeof...(T), 1)]{};

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION auto value(const Loaded& leaves) const {
    const Tuple<T...> loaded = load<First>(leaves);
    if constexpr (is_repeatable<Loaded>) {
      return inner.template value<0>(Repeatable<Tuple<T...>>{loaded});
    } else {
      return inner.template value<0>(loaded);
    }
  }

  template <std::size_t First, class Loaded, class Fault>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, Fault* fault) const {
    if (!check_node<First>(locator, leaves, fault)) return false;
    if constexpr ((Inner::traits & checks_data) != 0) {
      return inner.template check<0>(load<First>(leaves), fault);
    } else {
      return true;
    }
  }

  template <std::size_t Held, int Level, class Binding>
  KOKKOS_FUNCTION void attach(const Binding& binding) {
    if constexpr (std::same_as<TypeList<Inner>, TypeList<Leaf<T>...>> &&
                  requires { locator.name_source(0); })
      locator.name_source(int{Held + held_at<0>});
    attach_node<Held, Level>(locator, binding);
    attach_node<Held + Locator::usage.held, Level + axes>(inner, binding);
    (attach_table(tables[J], binding.leaves[Held + held_at<J>], Level), ...);
  }

  template <class AnyLeaf>
  KOKKOS_FUNCTION static void attach_table(Table& table, const AnyLeaf& leaf, int level) {
    table.data = leaf.data;
    for (int axis = 0; axis < axes; ++axis)
      table.strides[axis] = leaf.table_axes[level + axis].stride;
  }

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION Tuple<T...> load(const Loaded& leaves) const {
    return load_at<First>(leaves, locator.template results<First>(leaves));
  }

  /// Where `load` finds the element of the first table.
  template <std::size_t First, class Loaded>
  const std::byte* source(const Loaded& leaves) const {
    return start<First, 0>(leaves) + offset(tables[0], locator.template results<First>(leaves));
  }

  template <std::size_t First, class Loaded, class Positions>
  KOKKOS_FORCEINLINE_FUNCTION Tuple<T...> load_at(
      [[maybe_unused]] const Loaded& leaves, [[maybe_unused]] const Positions& positions) const {
    return {{load_element<T>(start<First, J>(leaves) + offset(tables[J], positions))}...};
  }

  template <std::size_t First, std::size_t Number, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION const std::byte* start([[maybe_unused]] const Loaded& leaves) const {
    if constexpr (IsWhole) {
      return tables[Number].data;
    } else {
      return get<First + Locator::Leaves::size + Number>(leaves).pointer;
    }
  }

  template <std::size_t... A, class... Positions>
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t offset(
      const Table& table, const IndexedTuple<std::index_sequence<A...>, Positions...>& positions) {
    return ((get<A>(positions) * table.strides[A]) + ...);
  }
};

template <class Functor, class T, class Locator>
inline constexpr bool
    is_plain_gather<LazyStep<Functor, LoopTypes<T(T)>, GatherNode<Locator, Leaf<T>, false>>, T> =
        ufunc_traits<Functor>::is_copy && std::is_trivially_copyable_v<T>;

/// `pad` with a constant. `Gather` has a ShiftedIndex, and is evaluated only inside its axis.
template <class T, class Gather>
struct FilledNode : Gather {
  T fill;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION T value(const Loaded& leaves) const {
    return this->locator.template is_inside<First>(leaves) ? Gather::template value<First>(leaves)
                                                           : fill;
  }

  template <std::size_t First, class Loaded, class Fault>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, Fault* fault) const {
    return !this->locator.template is_inside<First>(leaves) ||
           Gather::template check<First>(leaves, fault);
  }
};

}  // namespace kufunc::detail
