#pragma once

#include <kufunc/math/reductions.hpp>
#include <kufunc/math/ufuncs.hpp>
#include <kufunc/ufunc/detail/store.hpp>
#include <kufunc/ufunc/lazy_sources.hpp>

// Comparisons of whole arrays. Each gives a bool, and so waits for its instance.
namespace kufunc {
namespace detail {

template <class Args>
consteval bool check_allclose() {
  using enum Option;
  // clang-format off
  KUFUNC_REQUIRE(Args::Inputs::size == 2 && Args::given.is_within({rtol, atol, equal_nan}), "allclose takes two inputs, and only the options rtol, atol and equal_nan.")
  return true;
  // clang-format on
}

template <class Args>
consteval bool check_array_equal() {
  // clang-format off
  KUFUNC_REQUIRE(Args::Inputs::size == 2 && Args::given.is_within({Option::equal_nan}), "array_equal takes two inputs, and only the option equal_nan.")
  return true;
  // clang-format on
}

template <class Args>
concept AllcloseArguments =
    check_argument_order<Args>() && check_allclose<Args>() && ValidOperands<Args>;

template <class Args>
concept ArrayEqualArguments =
    check_argument_order<Args>() && check_array_equal<Args>() && ValidOperands<Args>;

/// A ufunc's result, which is stored only if run-time types keep it from being lazy.
template <class Space, class Function, class... Args>
auto lazily_if_typed([[maybe_unused]] const Space& exec, const Function& ufunc,
                     const Args&... args) {
  if constexpr (has_any_view<TypeList<Args...>>) {
    return ufunc(exec, args...);
  } else {
    return ufunc.lazy(args...);
  }
}

template <class Space, class Flags>
bool holds_everywhere(const char* name, const Space& exec, const Flags& flags) {
  bool holds = false;
  reduce_all(name, kufunc::logical_and, exec, flags, kufunc::out(holds));
  return holds;
}

template <class Space, class Inputs, class... Options>
bool all_are_close(const Arguments<Space, Inputs, TypeList<Options...>>& args) {
  return holds_everywhere(
      "allclose", *args.exec,
      lazily_if_typed(*args.exec, kufunc::isclose, args.template input<0>(),
                      args.template input<1>(), *args.template option<option_of<Options>>()...));
}

template <bool NanIsEqual, class Space, class A, class B>
bool all_are_equal(const Space& exec, const A& a, const B& b) {
  if (shape_of_operand(a) != shape_of_operand(b)) return false;
  const auto same = lazily_if_typed(exec, kufunc::equal, a, b);
  if constexpr (!NanIsEqual) {
    return holds_everywhere("array_equal", exec, same);
  } else if constexpr (has_any_view<TypeList<A, B>>) {
    const auto nans = kufunc::logical_and(exec, kufunc::isnan(exec, a), kufunc::isnan(exec, b));
    return holds_everywhere("array_equal", exec, kufunc::logical_or(exec, same, nans));
  } else {
    const auto nans = kufunc::logical_and.lazy(kufunc::isnan.lazy(a), kufunc::isnan.lazy(b));
    return holds_everywhere("array_equal", exec, kufunc::logical_or.lazy(same, nans));
  }
}

}  // namespace detail

/// `allclose([exec,] a, b, options...)` says whether `isclose` holds everywhere. The inputs
/// broadcast, and the options are `rtol`, `atol` and `equal_nan`.
template <class... Args>
[[nodiscard]] bool allclose(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>([[maybe_unused]] const Sorted& sorted) {
        if constexpr (detail::AllcloseArguments<Sorted>) {
          return detail::all_are_close(sorted);
        } else {
          return false;
        }
      },
      args...);
}

/// `array_equal([exec,] a, b[, equal_nan])` says whether the two have the same shape and equal
/// elements. Their types may differ.
template <class... Args>
[[nodiscard]] bool array_equal(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>([[maybe_unused]] const Sorted& sorted) {
        if constexpr (detail::ArrayEqualArguments<Sorted>) {
          return detail::all_are_equal<Sorted::template has<detail::Option::equal_nan>>(
              *sorted.exec, sorted.template input<0>(), sorted.template input<1>());
        } else {
          return false;
        }
      },
      args...);
}

}  // namespace kufunc
