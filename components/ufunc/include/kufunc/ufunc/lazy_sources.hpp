#pragma once

#include <kufunc/types/result_type.hpp>
#include <kufunc/ufunc/detail/lazy/lazy_step.hpp>

#include <cstdint>

// The lazy operands that are no ufunc's.
namespace kufunc {
namespace detail {

template <class... In>
concept LazyInputs = ValidLazyArguments<LazyArguments<TypeList<>, In...>>;

template <class Table, class Indices, bool NamesAxis>
consteval bool check_take() {
  // clang-format off
  KUFUNC_REQUIRE(ArrayView<Table>, "take reads from a View.")
  KUFUNC_REQUIRE(Integer<ValueOf<Indices>>, "indices must be integers.")
  KUFUNC_REQUIRE(NamesAxis || static_rank<Table> == 1, "take needs an axis, unless its View has just one.")
  return true;
  // clang-format on
}

template <class Table, class Indices, bool NamesAxis>
concept Takeable = LazyInputs<Table, Indices> && check_take<Table, Indices, NamesAxis>();

template <bool NamesAxis, class V, class Indices>
auto make_take(const V& table, const Indices& indices, std::int64_t axis) {
  if constexpr (Takeable<V, Indices, NamesAxis>) {
    using Index = NodeFor<Indices, IndexType<Indices>>;
    using IndexNode = CheckedIndex<Index, Kokkos::Experimental::is_offset_view_v<V>>;
    constexpr bool has_leaf = static_rank<V> != 1;
    using Node = std::conditional_t<has_leaf, TakeNode<ValueOf<V>, IndexNode, Leaf<Address>>,
                                    TakeNode<ValueOf<V>, IndexNode>>;
    constexpr ResultHints form =
        (hints_of<V> | hints_of<Indices>).with_rank(static_rank<V> - 1 + static_rank<Indices>);
    using Made = Lazy<Node, TypeList<ValueOf<V>>, Binding<Indices>::held + 1, form>;
    return LazyAccess::make<Made>("take", [&](LeafCollector& collector) {
      const Index index =
          Binding<Indices>::template bind<IndexType<Indices>>(indices, {Role::input, 1}, collector);
      const int own_axis = collector.add_table(table, axis, has_leaf);
      const IndexNode checked{
          index,
          index_range(first_index_finder<V>(), &table, own_axis, as_signed(table.extent(own_axis))),
          own_axis};
      if constexpr (has_leaf) {
        return Node{{{{checked}, {}}}};
      } else {
        return Node{{{{checked}}}};
      }
    });
  }
}

template <class T>
concept RealNumber = std::floating_point<T> || std::same_as<T, float16>;

/// A number, or something that stands for an integer, such as an enumerator.
template <class T>
concept RangeBound = RealNumber<T> || std::convertible_to<T, std::int64_t>;

template <class T>
std::int64_t range_bound(const T& bound, std::uint8_t position) {
  if constexpr (Integer<T>) {
    return adopt<std::int64_t>(bound, "arange", {Role::input, position});
  } else {
    return bound;
  }
}

template <class T, class Node>
auto make_range(std::int64_t count, const Node& node) {
  return LazyAccess::make<Lazy<Node, TypeList<T>, 1, ResultHints{.rank = 1}>>(
      "arange", [&](LeafCollector& collector) {
        LazyLeaf leaf;
        leaf.array = counting_array({count});
        collector.add({&leaf, 1}, leaf.array.shape, "arange", {});
        return node;
      });
}

/// The type of a choice between two operands.
template <class A, class B>
consteval auto chosen_type() {
  if constexpr (!WeakScalar<A> && !WeakScalar<B> && std::same_as<ValueOf<A>, ValueOf<B>>) {
    return std::type_identity<ValueOf<A>>{};
  } else if constexpr ((WeakScalar<A> || Builtin<ValueOf<A>>) &&
                       (WeakScalar<B> || Builtin<ValueOf<B>>)) {
    return std::type_identity<
        type_of<common_dtype(std::array{static_input_type<A>(), static_input_type<B>()})>>{};
  } else {
    static_assert(std::is_void_v<A>, "kufunc: the two choices of where have no common type.");
    return std::type_identity<void>{};
  }
}

}  // namespace detail

/// Wraps an operand so that C++ operators on it build lazy operands.
template <class Operand>
auto lazy(const Operand& operand) {
  if constexpr (detail::is_lazy<Operand> || detail::is_lazy_number<Operand>) {
    return operand;
  } else if constexpr (detail::WeakScalar<Operand>) {
    return LazyNumber<Operand>{operand};
  } else if constexpr (detail::LazyInputs<Operand>) {
    using T = detail::ValueOf<Operand>;
    using Bound = detail::Binding<Operand>;
    using Made = Lazy<detail::NodeFor<Operand, T>, detail::TypeList<T>, Bound::held,
                      detail::hints_of<Operand>>;
    return detail::LazyAccess::make<Made>(Bound::held == 0 ? "scalar" : "",
                                          [&](detail::LeafCollector& collector) {
                                            return Bound::template bind<T>(operand, {}, collector);
                                          });
  }
}

/// NumPy's `arange`, as a lazy vector: of float64 if any argument is real, and else of int64.
template <detail::RangeBound Start, detail::RangeBound Stop, detail::RangeBound Step = int>
auto arange(const Start& start, const Stop& stop, const Step& step = 1) {
  if constexpr (detail::RealNumber<Start> || detail::RealNumber<Stop> || detail::RealNumber<Step>) {
    const auto first = static_cast<double>(start);
    const auto stride = static_cast<double>(step);
    // NumPy steps by the distance between the first two elements, as they are rounded.
    return detail::make_range<double>(
        detail::count_range(first, static_cast<double>(stop), stride),
        detail::RealArangeNode{first, detail::ieee::opaque(first + stride) - first});
  } else {
    const std::int64_t first = detail::range_bound(start, 0);
    const std::int64_t stride = detail::range_bound(step, 2);
    return detail::make_range<std::int64_t>(
        detail::count_range(first, detail::range_bound(stop, 1), stride),
        detail::ArangeNode{static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(stride)});
  }
}

template <detail::RangeBound Stop>
auto arange(const Stop& stop) {
  return arange(0, stop);
}

/// The elements of a View at some indices along one axis, which gives way to the indices' own. A
/// negative index counts from the end, but an OffsetView takes its own. The call that uses it
/// checks them, unless it is `unchecked`.
template <class V, class Indices>
auto take(const V& view, const Indices& indices, detail::Int64Argument axis) {
  return detail::make_take<true>(view, indices, axis.get());
}
template <class V, class Indices>
auto take(const V& vector, const Indices& indices) {
  return detail::make_take<false>(vector, indices, 0);
}

/// `first` where the condition is true, and `second` elsewhere, in their common type. Only the one
/// that is chosen is evaluated, except that a host may compute built-ins in both.
template <class Condition, class First, class Second>
auto where(const Condition& condition, const First& first, const Second& second) {
  if constexpr (detail::LazyInputs<Condition, First, Second>) {
    using T = decltype(detail::chosen_type<First, Second>())::type;
    if constexpr (!std::is_void_v<T>) {
      using Node = detail::WhereNode<T, detail::NodeFor<Condition, bool>, detail::NodeFor<First, T>,
                                     detail::NodeFor<Second, T>>;
      using Made =
          Lazy<Node, detail::TypeList<T>,
               detail::held_by<detail::TypeList<Condition, First, Second>>,
               detail::hints_of<Condition> | detail::hints_of<First> | detail::hints_of<Second>>;
      return detail::LazyAccess::make<Made>("where", [&](detail::LeafCollector& collector) {
        return Node{detail::bind_step<detail::Step, detail::LoopTypes<T(bool, T, T)>>(
            detail::Select<T>{}, detail::tuple_of(&condition, &first, &second), collector)};
      });
    }
  }
}

/// As `ku::expand_dims`, such as to make `arange` a column.
template <class Node, class Values, std::size_t Held, detail::ResultHints Hints,
          std::integral... Axes>
auto expand_dims(const Lazy<Node, Values, Held, Hints>& operand, Axes... axes) {
  using Made = Lazy<Node, Values, Held, Hints.with_rank(Hints.rank + int{sizeof...(Axes)})>;
  return detail::LazyAccess::make<Made>(
      detail::LazyAccess::step(operand), [&](detail::LeafCollector& collector) {
        const Node node = detail::Binding<Lazy<Node, Values, Held, Hints>>::template bind<void>(
            operand, {}, collector);
        collector.expand({axes...});
        return node;
      });
}

}  // namespace kufunc
