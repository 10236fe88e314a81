#pragma once

#include <kufunc/ufunc/lazy_sources.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

// Reading an operand at arrays of indices. A negative index counts from the end, but an OffsetView
// takes its own. The call that uses the result checks them, unless it is `unchecked`.
namespace kufunc {
namespace detail {

/// What `indices` gives.
template <class... Operands>
struct IndexOperands {
  Tuple<Operands...> operands;
};

template <class T>
inline constexpr bool are_index_operands = false;
template <class... Operands>
inline constexpr bool are_index_operands<IndexOperands<Operands...>> = true;

template <class Table, bool IsOnVector, class... Indices>
consteval bool check_take() {
  constexpr int rank = hints_of<Table>.rank_or_any();
  // clang-format off
  KUFUNC_REQUIRE(ArrayOperand<Table>, "take reads from a View or a lazy operand.")
  KUFUNC_REQUIRE((Integer<ValueOf<Indices>> && ...), "indices must be integers.")
  KUFUNC_REQUIRE(!IsOnVector || rank == 1, "take needs an axis, unless its View has just one.")
  KUFUNC_REQUIRE(sizeof...(Indices) > 0 && (rank == any_rank || int{sizeof...(Indices)} <= rank), "take needs at least one array of indices, and at most one for each axis.")
  return true;
  // clang-format on
}

template <class Table, bool IsOnVector, class... Indices>
concept Takeable = LazyInputs<Table, Indices...> && check_take<Table, IsOnVector, Indices...>();

[[noreturn]] void throw_misfit_indices(const Shape& table, const Shape& indices);

/// A gather from `Table` at some index operands, along consecutive axes.
template <class Table, class... Indices>
class Take {
  static constexpr int count = sizeof...(Indices);
  static constexpr int table_rank = Indexing<Table>::rank;
  static constexpr ResultHints index_hints = joint_hints<Indices...>;
  static constexpr int index_rank = index_hints.rank_or_any();
  static constexpr int rank =
      index_rank == any_rank ? any_rank : rank_plus<table_rank, index_rank - count>;
  static constexpr ResultHints hints = joint_hints<Table, Indices...>.with_rank(rank);
  static constexpr ResultHints hints_along_axis = joint_hints<Table, Indices...>;

  using Locator = IndexList<CheckedIndex<NodeFor<Indices, IndexType<Indices>>,
                                         Kokkos::Experimental::is_offset_view_v<Table>>...>;
  using Inner = NodeFor<Table, void>;
  using Node = GatherNode<Locator, Inner, table_rank == count>;

 public:
  template <std::size_t... I>
  KOKKOS_FUNCTION Take(const Name& name, const Table& table, std::int64_t axis,
                       std::index_sequence<I...> /*numbers*/, const Indices&... indices)
      : name_(name),
        domain_(domain_of(table)),
        first_(axis_of(name.c_str(), axis, domain_.rank())),
        node_{bind_indices<I...>(indices...), bind_table(table)} {}

  /// The indexed axes give way to those of the indices.
  KOKKOS_FUNCTION auto replacing_axes() const {
    const int added = indices_.extents.rank();
    const int whole = domain_.rank() - count + added;
    IndexMap<index_rank, rank> of_indices(added, whole);
    for (int axis = 0; axis < added; ++axis)
      of_indices.keep(first_ + axis, {indices_.extents}, axis);
    IndexMap<table_rank, rank> of_table(domain_.rank(), whole);
    for (int kept = 0; kept < domain_.rank() - count; ++kept) {
      const bool is_before = kept < first_;
      of_table.keep(is_before ? kept : kept + added, domain_, is_before ? kept : kept + count);
    }
    return make_lazy<TypeList<ValueOf<Table>>, hints>(
        name_, node_, rearranged(indices_, of_indices), rearranged(tables(), of_table));
  }

  /// The indices have the table's axes, and the others broadcast.
  KOKKOS_FUNCTION auto along_axis() const {
    bool fits = indices_.extents.rank() == domain_.rank();
    for (int axis = 0; fits && axis < domain_.rank(); ++axis) {
      const std::int64_t own = domain_.extents[axis];
      fits = axis == first_ || own == 1 || indices_.extents[axis] == 1 ||
             indices_.extents[axis] == own;
    }
    if (!fits) {
      KUFUNC_THROW_OR_ABORT(throw_misfit_indices(domain_.extents.shape(), indices_.extents.shape()),
                            "the indices of take_along_axis do not fit the array's other axes.");
    }
    return make_lazy<TypeList<ValueOf<Table>>, hints_along_axis>(name_, node_, indices_, tables());
  }

 private:
  template <std::size_t... I>
  KOKKOS_FUNCTION Locator bind_indices(const Indices&... indices) {
    static_cast<void>(axis_of(name_.c_str(), first_ + count - 1, domain_.rank()));
    CollectorFor<Locator, index_hints> collector(name_.c_str(), name_.size(), indices_);
    return {{{{{{Binding<Indices>::template bind<IndexType<Indices>>(indices, {Role::input, I + 1},
                                                                     collector),
                 domain_.indices(first_ + int{I}), first_ + int{I}}}...}}}};
  }

  KOKKOS_FUNCTION Inner bind_table(const Table& table) {
    CollectorFor<Inner, hints_of<Table>> collector(name_.c_str(), name_.size(), table_);
    return Binding<Table>::template bind<void>(table, {}, collector);
  }

  KOKKOS_FUNCTION auto tables() const {
    AxisValues<count> axes;
    for (int level = 0; level < count; ++level) axes[level] = first_ + level;
    return as_tables(table_, axes);
  }

  Name name_;
  Domain<table_rank> domain_;
  int first_;
  LeavesFor<Locator, index_hints> indices_;
  LeavesFor<Inner, hints_of<Table>> table_;
  Node node_;
};

template <bool IsOnVector, class Table, std::size_t... I, class... Indices>
KOKKOS_FUNCTION auto make_take(const Table& table,
                               const IndexedTuple<std::index_sequence<I...>, Indices...>& indices,
                               std::int64_t axis) {
  if constexpr (Takeable<Table, IsOnVector, Indices...>) {
    return Take<Table, Indices...>(Name::of("take"), table, axis, std::index_sequence<I...>{},
                                   get<I>(indices)...)
        .replacing_axes();
  }
}

}  // namespace detail

/// Several arrays of indices for `take`, which broadcast together.
KUFUNC_TAKES_HOST_LAMBDAS
template <class... Given>
KOKKOS_FUNCTION detail::IndexOperands<detail::LazyInputOf<Given>...> indices(Given&&... given) {
  return {{{detail::as_lazy_input(static_cast<Given&&>(given))}...}};
}

/// The elements at some indices along one axis, which gives way to the indices' own. With
/// `indices(i, j, ...)`, as many consecutive axes do.
KUFUNC_TAKES_HOST_LAMBDAS
template <class X, class Indices>
KOKKOS_FUNCTION auto take(X&& x, Indices&& index, detail::Int64Argument axis) {
  const auto& table = detail::as_lazy_input(static_cast<X&&>(x));
  if constexpr (detail::are_index_operands<std::remove_cvref_t<Indices>>) {
    return detail::make_take<false>(table, index.operands, axis.get());
  } else {
    return detail::make_take<false>(table, indices(static_cast<Indices&&>(index)).operands,
                                    axis.get());
  }
}

/// `vector[index]`, or with `indices(i, j, ...)` NumPy's `x[i, j, ...]`.
KUFUNC_TAKES_HOST_LAMBDAS
template <class X, class Indices>
KOKKOS_FUNCTION auto take(X&& x, Indices&& index) {
  const auto& table = detail::as_lazy_input(static_cast<X&&>(x));
  if constexpr (detail::are_index_operands<std::remove_cvref_t<Indices>>) {
    return detail::make_take<false>(table, index.operands, 0);
  } else {
    return detail::make_take<true>(table, indices(static_cast<Indices&&>(index)).operands, 0);
  }
}

/// For each place along the other axes, the elements at that place's own indices along `axis`, such
/// as those that `argmax` gives with `keepdims`.
KUFUNC_TAKES_HOST_LAMBDAS
template <class X, class Indices>
KOKKOS_FUNCTION auto take_along_axis(X&& x, Indices&& index, detail::Int64Argument axis) {
  using Table = detail::LazyInputOf<X>;
  using Index = detail::LazyInputOf<Indices>;
  if constexpr (detail::Takeable<Table, false, Index>) {
    return detail::Take<Table, Index>(detail::Name::of("take_along_axis"),
                                      detail::as_lazy_input(static_cast<X&&>(x)), axis.get(),
                                      std::index_sequence<0>{},
                                      detail::as_lazy_input(static_cast<Indices&&>(index)))
        .along_axis();
  }
}

}  // namespace kufunc
