#pragma once

#include <kufunc/algorithms/detail/sort_rows.hpp>
#include <kufunc/views/adaptors.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace kufunc {
namespace detail {

/// Throws ValueError for a quantile outside [0, 1].
void check_quantiles(std::span<const double> quantiles);

/// An element that takes no part gets the largest key, and a NaN that does gets the one before.
template <class T, bool SkipsNan>
struct ToRankedKey : PureFunctor {
  KOKKOS_FORCEINLINE_FUNCTION SortKey<T> operator()(T value, bool is_selected) const {
    constexpr auto absent = ~SortKey<T>{0};
    const SortKey<T> key = key_of_value(value);
    if (key == absent && !SkipsNan && is_selected) return absent - 1;
    return is_selected ? key : absent;
  }
};

/// One quantile of a sorted row of those keys, by NumPy's formulae.
template <class T, bool IsMedian>
struct RowQuantile : PureFunctor {
  static constexpr bool ends_rounded = false;

  const SortKey<T>* keys;
  std::int64_t length;
  double fraction;

  KOKKOS_FUNCTION double operator()(std::int64_t number) const {
    constexpr auto absent = ~SortKey<T>{0};
    const SortKey<T>* const row = keys + number * length;
    const std::int64_t count =
        length > 0 && row[length - 1] != absent
            ? length
            : count_leading(length, [&](std::int64_t i) { return row[i] != absent; });
    if (count == 0 || row[count - 1] == absent - 1) return not_a_number<double>();
    const auto at = [&](std::int64_t i) -> double {
      return value_of_key<T>(row[Kokkos::min(i, count - 1)]);
    };
    if constexpr (IsMedian) {
      return count % 2 == 1 ? at(count / 2) : (at(count / 2 - 1) + at(count / 2)) / 2;
    } else {
      const double position = unfused_product(static_cast<double>(count - 1), fraction);
      const auto below = static_cast<std::int64_t>(position);
      const double beyond = position - static_cast<double>(below);
      const double gap = at(below + 1) - at(below);
      return beyond < 0.5 ? at(below) + unfused_product(gap, beyond)
                          : at(below + 1) - unfused_product(gap, 1 - beyond);
    }
  }
};

template <class Args, std::size_t Inputs>
consteval bool check_quantile() {
  if constexpr (check_algorithm<Method::quantile, Args>()) {
    using Q = Joined<typename Args::Inputs, TypeList<double, double>>::template At<1>;
    using Axis = Args::template TypeOf<Option::axis>;
    // clang-format off
    KUFUNC_REQUIRE((Args::Inputs::size == Inputs && ArrayOperand<InputAt<Args, 0>> && static_rank<Q> <= 1), "median takes one array, and quantile an array and a scalar or a vector.")
    KUFUNC_REQUIRE((!std::same_as<Axis, AxisOption<run_time_count>>), "for median and quantile, name each axis, as in ku::axis(0, 2).")
    return check_ordered<InputAt<Args, 0>, Q>();
    // clang-format on
  }
  return false;
}

/// `Q` is the type of the operand that held the fractions.
template <bool IsMedian, class Q, class Args>
auto take_quantiles(std::string_view name, const Args& args, std::span<const double> fractions) {
  using X = InputAt<Args, 0>;
  using Axis = Args::template TypeOf<Option::axis>;
  constexpr bool names_axes = requires { requires Axis::count >= 0; };
  constexpr int rank = [] {
    if constexpr (names_axes && !Args::template has<Option::keepdims>)
      return std::max(static_rank<X> - Axis::count, 0);
    return Args::template has<Option::keepdims> ? static_rank<X> : 0;
  }();
  using Promoted = decltype(chosen_type<X, Q>())::type;
  using Result = std::conditional_t<MayBeNan<Promoted>, Promoted, double>;
  using T = std::conditional_t<MayBeNan<ValueOf<X>>, Widened<ValueOf<X>>, double>;

  const X& x = args.template input<0>();
  const RowLayout layout = [&] {
    if constexpr (names_axes) {
      return RowLayout(name, shape_of_operand(x), args.template option<Option::axis>()->axes);
    } else {
      return RowLayout(shape_of_operand(x));
    }
  }();
  const Shape& each = Args::template has<Option::keepdims> ? layout.kept_dims : layout.kept;
  Shape shape = static_rank<Q> == 0 ? Shape{} : Shape{fractions.size()};
  for (const std::int64_t extent : each) shape.push_back(extent);
  const auto result = destination<Result, rank + static_rank<Q>, X>(name, args, shape);

  const auto keys = [&](const auto& mask) {
    return step_of<SortKey<T>(T, bool)>(
        name, ToRankedKey<T, Args::template has<Option::skip_nan>>{}, x, mask);
  };
  const auto rows = [&] {
    using Rows = DenseRows<SortKey<T>, typename Args::Space>;
    if constexpr (Args::template has<Option::where>) {
      static_assert(BoolOperand<typename MasksOf<Args>::template At<0>>,
                    "kufunc: a mask must hold bool.");
      return Rows(name, args, layout, keys(args.template option<Option::where>()->mask));
    } else {
      return Rows(name, args, layout, keys(true));
    }
  }();
  rows.sort_into(rows.memory().data());
  for (std::size_t i = 0; i < fractions.size(); ++i) {
    const auto values = step_of<double(std::int64_t)>(
        name, RowQuantile<T, IsMedian>{{}, rows.memory().data(), layout.length, fractions[i]},
        numbered<rank>(each));
    if constexpr (static_rank<Q> == 0) {
      store(name, args, values, result);
    } else {
      store(name, args, values, select(StridedView(result), 0, i));
    }
  }
  return returned<Args>(result);
}

}  // namespace detail

/// `median([exec,] x, options...)` works over all axes by default. It is NaN for no elements.
template <class... Args>
auto median(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        if constexpr (detail::check_quantile<Sorted, 1>())
          return detail::take_quantiles<true, double>("median", sorted, std::array{0.5});
      },
      args...);
}

/// `quantile([exec,] x, q, options...)` interpolates linearly, as NumPy does by default. A vector
/// `q` gives the result a first axis. The host reads it, and so waits unless it is in host memory.
template <class... Args>
auto quantile(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        if constexpr (detail::check_quantile<Sorted, 2>()) {
          using Q = detail::InputAt<Sorted, 1>;
          const std::vector<double> fractions =
              detail::on_host<double>("quantile", *sorted.exec, sorted.template input<1>());
          detail::check_quantiles(fractions);
          return detail::take_quantiles<false, Q>("quantile", sorted, fractions);
        }
      },
      args...);
}

}  // namespace kufunc
