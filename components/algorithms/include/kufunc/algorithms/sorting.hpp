#pragma once

#include <kufunc/algorithms/detail/sort_rows.hpp>
#include <kufunc/algorithms/nonzero.hpp>
#include <kufunc/math/diff.hpp>
#include <kufunc/math/into.hpp>
#include <kufunc/ufunc/pad.hpp>

#include <cstdint>
#include <string_view>
#include <tuple>

// Every sort is stable, and puts NaN last.
namespace kufunc {
namespace detail {

template <class Args>
consteval bool check_sort() {
  if constexpr (check_algorithm<Method::sort, Args>()) {
    KUFUNC_REQUIRE((static_rank<InputAt<Args, 0>> > 0),
                   "this function needs arrays that have at least one axis.")
    return check_ordered<InputAt<Args, 0>>();
  }
  return false;
}

template <class T, class Args>
KOKKOS_FUNCTION KeyCoding<T> coding_for() {
  return {Args::template has<Option::descending> ? ~SortKey<T>{0} : 0};
}

template <class Args, class X, class T = ValueOf<X>>
SortedRows<SortKey<T>, typename Args::Space> sorted_rows(std::string_view name, const Args& args,
                                                         const RowLayout& layout, const X& x,
                                                         std::int64_t* order = nullptr) {
  return {name,        args,
          layout,      step_of<SortKey<T>(T)>(name, ToKey<T>{{}, coding_for<T, Args>()}, x),
          MayBeNan<T>, order};
}

template <class T, class Args, class Keys>
auto values_of(std::string_view name, const Keys& keys) {
  return step_of<T(SortKey<T>)>(name, FromKey<T>{{}, coding_for<T, Args>()}, keys);
}

template <bool GivesOrder, class Args>
auto sort_along_axis(std::string_view name, const Args& args) {
  using X = InputAt<Args, 0>;
  using T = ValueOf<X>;
  constexpr int rank = static_rank<X>;
  const X& x = args.template input<0>();
  const RowLayout layout(name, shape_of_operand(x), {named_axis(args, -1)});
  const auto result = destination<std::conditional_t<GivesOrder, std::int64_t, T>, rank, X>(
      name, args, layout.shape);
  if constexpr (GivesOrder) {
    using Index = ValueOf<std::remove_const_t<decltype(result)>>;
    if (!fits<Index>(layout.length - (layout.length > 0 ? 1 : 0)))
      throw OverflowError(
          concat(name, ": the output's type cannot hold indices up to ", layout.length - 1));
    const Temporary<std::int64_t, typename Args::Space> order(*args.exec,
                                                              element_count(layout.shape));
    const auto rows = sorted_rows(name, args, layout, x, order.data());
    store(name, args,
          lazy(order.template view<rank>(layout.shape, layout.strides)).template astype<Index>(),
          result);
  } else {
    const auto rows = sorted_rows(name, args, layout, x);
    store(name, args,
          values_of<T, Args>(name, rows.keys().template view<rank>(layout.shape, layout.strides)),
          result);
  }
  return returned<Args>(result);
}

/// Neighbours change places until all are in order, which needs no memory and keeps ties as they
/// are.
template <class Caller, class V, class Precedes>
KOKKOS_FUNCTION void sort_by_exchange([[maybe_unused]] const Caller& caller, const V& x,
                                      const Precedes& precedes) {
  const auto length = as_signed(x.extent(0));
  const auto exchange = [&](std::int64_t i) {
    const bool is_due = precedes(x(i), x(i - 1));
    if (is_due) Kokkos::kokkos_swap(x(i), x(i - 1));
    return is_due;
  };
  const auto insert_all = [&] {
    for (std::int64_t next = 1; next < length; ++next) {
      std::int64_t i = next;
      while (i > 0 && exchange(i)) --i;
    }
  };
  if constexpr (std::same_as<Caller, ThisThread>) {
    insert_all();
  } else if (caller.team_size() == 1) {
    caller.team_barrier();
    Kokkos::single(Kokkos::PerTeam(caller), insert_all);
  } else {
    for (std::int64_t round = 0; round < length; ++round) {
      caller.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamVectorRange(caller, (length - round % 2) / 2),
                           [&](std::int64_t pair) { exchange(2 * pair + 1 + round % 2); });
    }
  }
}

template <class Args>
auto unique_counts(const Args& args) {
  using X = InputAt<Args, 0>;
  const X& x = args.template input<0>();
  Shape axes;
  for (int axis = 0; axis < static_rank<X>; ++axis) axes.push_back(axis);
  const RowLayout layout("unique", shape_of_operand(x), axes);
  const auto rows = sorted_rows("unique", args, layout, x);
  const auto sorted = values_of<ValueOf<X>, Args>("unique", rows.keys().vector());

  // Each NaN differs from its neighbours, and so is a value of its own, as in NumPy's
  // unique_counts.
  const std::int64_t ends = layout.length == 0 ? 0 : 1;
  const auto is_edge = pad(slice(sorted, 0, 1, {}) != slice(sorted, 0, {}, -1), 0, 1, ends, true);
  return with_nonzero("unique", args, is_edge, [&](const auto& edges) {
    return std::tuple{
        deliver<X>("unique", args, gathered("unique", sorted, slice(edges, 0, {}, -1), 0)),
        deliver<X>("unique", args, diff(edges))};
  });
}

}  // namespace detail

/// Makes `sort` and `argsort` begin with the largest. Ties keep their order, and NaN stays last.
KUFUNC_CONSTANT detail::FlagOption<detail::Option::descending> descending{};

/// `sort([exec,] x, options...)` sorts along the last axis, or `axis(i)`. `out` may be the input.
template <class... Args>
auto sort(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        if constexpr (detail::check_sort<Sorted>())
          return detail::sort_along_axis<false>("sort", sorted);
      },
      args...);
}

/// The same for a short vector inside a kernel: its work grows with the square of the length.
template <detail::KernelCaller Caller, class... Args>
KOKKOS_FUNCTION void sort(const Caller& caller, const Args&... args) {
  const auto sorted = detail::sort_arguments(caller, args...);
  using Sorted = std::remove_const_t<decltype(sorted)>;
  if constexpr (detail::check_sort<Sorted>()) {
    constexpr bool is_vector = detail::static_rank<detail::InputAt<Sorted, 0>> == 1 &&
                               detail::OutputsOf<Sorted>::size == 1 &&
                               !Sorted::template has<detail::Option::axis>;
    static_assert(is_vector, "kufunc: inside a kernel, sort takes a vector, no axis, and ku::out.");
    if constexpr (is_vector) {
      const StridedView result(
          detail::get<0>(sorted.template option<detail::Option::out>()->arrays));
      using T = decltype(result)::value_type;
      into(caller, result) = sorted.template input<0>();
      detail::sort_by_exchange(caller, result, [](T a, T b) {
        if (!Sorted::template has<detail::Option::descending> || detail::is_nan(a) ||
            detail::is_nan(b))
          return detail::sorts_before(a, b);
        return detail::sorts_before(b, a);
      });
    }
  }
}

/// The int64 positions, from 0, that would sort `x`.
template <class... Args>
auto argsort(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        if constexpr (detail::check_sort<Sorted>())
          return detail::sort_along_axis<true>("argsort", sorted);
      },
      args...);
}

/// `unique([exec,] x)` gives a tuple of the sorted distinct values and their counts. It waits.
template <class... Args>
auto unique(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        if constexpr (detail::check_nonzero<Sorted>()) {
          if constexpr (detail::check_ordered<detail::InputAt<Sorted, 0>>())
            return detail::unique_counts(sorted);
        }
      },
      args...);
}

}  // namespace kufunc
