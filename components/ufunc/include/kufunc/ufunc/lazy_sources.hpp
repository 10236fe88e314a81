#pragma once

#include <kufunc/types/result_type.hpp>
#include <kufunc/ufunc/detail/lazy/counting_nodes.hpp>
#include <kufunc/ufunc/detail/lazy/lazy_indexing.hpp>
#include <kufunc/ufunc/detail/lazy/lazy_step.hpp>

#include <cstdint>

// The lazy operands that are no ufunc's, and that read their operands in order.
namespace kufunc {
namespace detail {

template <class... In>
concept LazyInputs = ValidLazyArguments<LazyArguments<TypeList<>, In...>>;

template <class T>
concept RealNumber = std::floating_point<T> || std::same_as<T, float16>;

/// A number, or something that stands for an integer, such as an enumerator.
template <class T>
concept RangeBound = RealNumber<T> || std::convertible_to<T, std::int64_t>;

template <class T>
KOKKOS_FUNCTION std::int64_t range_bound(const T& bound, [[maybe_unused]] std::uint8_t position) {
  if constexpr (Integer<T>) {
    KOKKOS_IF_ON_HOST((adopt<std::int64_t>(bound, "arange", {Role::input, position});))
  }
  return static_cast<std::int64_t>(bound);
}

template <class T, class Node>
KOKKOS_FUNCTION auto make_range(const Name& name, std::int64_t count, const Node& node) {
  return make_lazy<TypeList<T>, ResultHints{.rank = 1}>(name, node,
                                                        counting_leaf(axis_values(count)));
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

/// `lazy` of a view or a strong scalar.
KUFUNC_TAKES_HOST_LAMBDAS
template <class Operand>
KOKKOS_FUNCTION auto wrap(const Operand& operand) {
  using T = ValueOf<Operand>;
  using Node = NodeFor<Operand, T>;
  return LazyAccess::make<Lazy<Node, TypeList<T>, hints_of<Operand>>>(
      Node::usage.held == 0 ? Name::of("scalar") : Name::of(""),
      [&](CollectorFor<Node, hints_of<Operand>>& collector) {
        return Binding<Operand>::template bind<T>(operand, {}, collector);
      });
}

KUFUNC_TAKES_HOST_LAMBDAS
template <class Condition, class First, class Second>
KOKKOS_FUNCTION auto make_where(const Condition& condition, const First& first,
                                const Second& second) {
  if constexpr (LazyInputs<Condition, First, Second>) {
    using T = decltype(chosen_type<First, Second>())::type;
    if constexpr (!std::is_void_v<T>) {
      using Node = WhereNode<T, NodeFor<Condition, bool>, NodeFor<First, T>, NodeFor<Second, T>>;
      using Collector = CollectorFor<Node, joint_hints<Condition, First, Second>>;
      return LazyAccess::make<Lazy<Node, TypeList<T>, joint_hints<Condition, First, Second>>>(
          Name::of("where"), [&](Collector& collector) {
            return Node{bind_step<Step, LoopTypes<T(bool, T, T)>>(
                Select<T>{}, tuple_of(&condition, &first, &second), collector)};
          });
    }
  }
}

}  // namespace detail

/// Wraps an operand so that C++ operators on it build lazy operands.
KUFUNC_TAKES_HOST_LAMBDAS
template <class Given>
KOKKOS_FUNCTION auto lazy(Given&& given) {
  using Operand = detail::LazyInputOf<Given>;
  if constexpr (detail::is_lazy<Operand> || detail::is_lazy_number<Operand>) {
    return given;
  } else if constexpr (detail::WeakScalar<Operand>) {
    return LazyNumber<Operand>{given};
  } else if constexpr (detail::LazyInputs<Operand>) {
    return detail::wrap(detail::as_lazy_input(static_cast<Given&&>(given)));
  }
}

/// NumPy's `arange`, as a lazy vector: of float64 if any argument is real, and else of int64.
template <detail::RangeBound Start, detail::RangeBound Stop, detail::RangeBound Step = int>
KOKKOS_FUNCTION auto arange(Start start, Stop stop, Step step = 1) {
  const auto name = detail::Name::of("arange");
  if constexpr (detail::RealNumber<Start> || detail::RealNumber<Stop> || detail::RealNumber<Step>) {
    const auto first = static_cast<double>(start);
    const auto stride = static_cast<double>(step);
    // NumPy steps by the distance between the first two elements, as they are rounded.
    return detail::make_range<double>(
        name, detail::count_range(first, static_cast<double>(stop), stride),
        detail::RealArangeNode{{}, first, detail::ieee::opaque(first + stride) - first});
  } else {
    const std::int64_t first = detail::range_bound(start, 0);
    const std::int64_t stride = detail::range_bound(step, 2);
    return detail::make_range<std::int64_t>(
        name, detail::count_range(first, detail::range_bound(stop, 1), stride),
        detail::ArangeNode{
            {}, static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(stride)});
  }
}

template <detail::RangeBound Stop>
KOKKOS_FUNCTION auto arange(Stop stop) {
  return arange(0, stop);
}

/// NumPy's `linspace`, as a lazy vector of float64 that has both ends exactly.
template <detail::RangeBound Start, detail::RangeBound Stop>
KOKKOS_FUNCTION auto linspace(Start start, Stop stop, detail::Int64Argument count) {
  if (count.get() < 0)
    KUFUNC_THROW_OR_ABORT(detail::throw_bad_range("linspace: the number of elements is negative"),
                          "linspace has a negative number of elements.");
  const auto first = static_cast<double>(start);
  const double distance = static_cast<double>(stop) - first;
  const std::int64_t last = count.get() > 1 ? count.get() - 1 : -1;
  const double intervals = last > 0 ? static_cast<double>(last) : 1;
  const bool underflows = distance / intervals == 0;
  return detail::make_range<double>(
      detail::Name::of("linspace"), count.get(),
      detail::LinspaceNode{{},
                           first,
                           static_cast<double>(stop),
                           underflows ? distance : distance / intervals,
                           underflows ? intervals : 1,
                           last});
}

/// `first` where the condition is true, and `second` elsewhere, in their common type. Only the one
/// that is chosen is evaluated, except that a host may compute built-ins in both.
template <class Condition, class First, class Second>
KOKKOS_FUNCTION auto where(Condition&& condition, First&& first, Second&& second) {
  return detail::make_where(detail::as_lazy_input(static_cast<Condition&&>(condition)),
                            detail::as_lazy_input(static_cast<First&&>(first)),
                            detail::as_lazy_input(static_cast<Second&&>(second)));
}

}  // namespace kufunc
