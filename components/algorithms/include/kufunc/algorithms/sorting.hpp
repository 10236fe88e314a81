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

/// The rows of `result` itself, if a sort of `x` can write them, and otherwise null.
template <class T, class Space, class V, class X>
T* writable_rows(const V& result, const RowLayout& layout, const X& x) {
  T* const rows = own_rows<T, Space>(result, layout);
  const auto* const input = own_rows<const SortedAs<ValueOf<X>>, Space>(x, layout);
  if (rows == nullptr || input == nullptr) return rows;
  return may_read(x, describe_array(result)) ? nullptr : rows;
}

template <class Args, class X, class V>
void store_sorted(std::string_view name, const Args& args, const RowLayout& layout, const X& x,
                  const V& result) {
  using T = SortedAs<ValueOf<X>>;
  using Space = Args::Space;
  constexpr bool descends = Args::template has<Option::descending>;
  T* direct = own_rows<T, Space>(result, layout);
  if (direct != own_rows<const T, Space>(x, layout))
    direct = writable_rows<T, Space>(result, layout, x);
  const DenseRows<T, Space> rows(name, args, layout, x, direct == nullptr);
  if (direct != nullptr) return rows.sort_into(direct, descends);
  rows.sort_into(rows.memory().data(), descends);
  store(name, args, lazy(rows.template room<static_rank<X>>()).template astype<ValueOf<X>>(),
        result);
}

template <class Args, class X, class V>
void store_order(std::string_view name, const Args& args, const RowLayout& layout, const X& x,
                 const V& result) {
  using Space = Args::Space;
  constexpr bool descends = Args::template has<Option::descending>;
  if (!fits<ValueOf<V>>(layout.length - (layout.length > 0 ? 1 : 0)))
    throw OverflowError(
        concat(name, ": the output's type cannot hold indices up to ", layout.length - 1));
  const DenseRows<SortedAs<ValueOf<X>>, Space> rows(name, args, layout, x);
  if (auto* const direct = writable_rows<std::int64_t, Space>(result, layout, x))
    return rows.write_order(direct, descends);
  const Temporary<std::int64_t, Space> order(*args.exec, element_count(layout.shape));
  rows.write_order(order.data(), descends);
  store(name, args,
        lazy(order.template view<static_rank<X>>(layout.shape, layout.strides))
            .template astype<ValueOf<V>>(),
        result);
}

template <bool GivesOrder, class Args>
auto sort_along_axis(std::string_view name, const Args& args) {
  using X = InputAt<Args, 0>;
  using Result = std::conditional_t<GivesOrder, std::int64_t, ValueOf<X>>;
  const X& x = args.template input<0>();
  const RowLayout layout(name, shape_of_operand(x), {named_axis(args, -1)});
  const auto result = destination<Result, static_rank<X>, X>(name, args, layout.shape);
  if constexpr (GivesOrder) {
    store_order(name, args, layout, x, result);
  } else {
    store_sorted(name, args, layout, x, result);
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
  const RowLayout layout(shape_of_operand(x));
  const DenseRows<SortedAs<ValueOf<X>>, typename Args::Space> rows("unique", args, layout, x, true);
  rows.sort_into(rows.memory().data());
  const auto sorted = lazy(rows.memory().vector()).template astype<ValueOf<X>>();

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
