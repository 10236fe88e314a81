#pragma once

#include <kufunc/math/detail/view_operators.hpp>
#include <kufunc/math/ufuncs.hpp>
#include <kufunc/ufunc/lazy_sources.hpp>

// C++ operators on lazy operands, each the `lazy` of one of NumPy's ufuncs. At least one side has
// to be lazy already, so they never apply to bare Views. `&&` and `||` evaluate both sides.
namespace kufunc {
namespace detail {

template <class T>
concept BuildsLazily = is_lazy<T> || is_lazy_number<T>;

template <class T>
concept JoinsLazily = ForeignArray<T> || InputOperand<std::remove_cvref_t<T>>;

template <class A, class B>
concept LazyPair = (BuildsLazily<std::remove_cvref_t<A>> || BuildsLazily<std::remove_cvref_t<B>>) &&
                   JoinsLazily<A> && JoinsLazily<B>;

/// As `ufunc.lazy(inputs...)`, without sorting the arguments, which takes the compiler longer.
template <class Functor, class Listed, class ReductionTraits, class... In>
KOKKOS_FUNCTION auto apply_lazily(const Ufunc<Functor, Listed, ReductionTraits>& ufunc,
                                  const In&... inputs) {
  return lazy_step<Listed, TypeList<>>(UfuncAccess::name(ufunc), UfuncAccess::functor(ufunc),
                                       Tuple<const In*...>{{&inputs}...});
}

}  // namespace detail

#define KUFUNC_DETAIL_UNARY(symbol, ufunc)           \
  template <detail::BuildsLazily A>                  \
  KOKKOS_FUNCTION auto operator symbol(const A& a) { \
    return detail::apply_lazily(ufunc, a);           \
  }

#define KUFUNC_DETAIL_BINARY(symbol, ufunc)                                        \
  template <class A, class B>                                                      \
    requires detail::LazyPair<A, B>                                                \
  KOKKOS_FUNCTION auto operator symbol(A&& a, B&& b) {                             \
    return detail::apply_lazily(ufunc, detail::as_lazy_input(static_cast<A&&>(a)), \
                                detail::as_lazy_input(static_cast<B&&>(b)));       \
  }

KUFUNC_DETAIL_UNARY(+, positive)
KUFUNC_DETAIL_UNARY(-, negative)
KUFUNC_DETAIL_UNARY(~, invert)
KUFUNC_DETAIL_UNARY(!, logical_not)

KUFUNC_DETAIL_BINARY(+, add)
KUFUNC_DETAIL_BINARY(-, subtract)
KUFUNC_DETAIL_BINARY(*, multiply)
KUFUNC_DETAIL_BINARY(/, divide)
KUFUNC_DETAIL_BINARY(%, remainder)
KUFUNC_DETAIL_BINARY(&, bitwise_and)
KUFUNC_DETAIL_BINARY(|, bitwise_or)
KUFUNC_DETAIL_BINARY(^, bitwise_xor)
KUFUNC_DETAIL_BINARY(<<, left_shift)
KUFUNC_DETAIL_BINARY(>>, right_shift)
KUFUNC_DETAIL_BINARY(==, equal)
KUFUNC_DETAIL_BINARY(!=, not_equal)
KUFUNC_DETAIL_BINARY(<, less)
KUFUNC_DETAIL_BINARY(<=, less_equal)
KUFUNC_DETAIL_BINARY(>, greater)
KUFUNC_DETAIL_BINARY(>=, greater_equal)
KUFUNC_DETAIL_BINARY(&&, logical_and)
KUFUNC_DETAIL_BINARY(||, logical_or)

#undef KUFUNC_DETAIL_UNARY
#undef KUFUNC_DETAIL_BINARY

}  // namespace kufunc
