#pragma once

#include <kufunc/types/scalar.hpp>
#include <kufunc/views/detail/view_concepts.hpp>

// Arithmetic on a View that is not lazy is a mistake, for which a compiler would list every
// operator that it knows. It finds these deleted ones instead, and names their template argument.
//
// They must change no valid program. Both parameters need a conversion and each operator is a
// template, so a user's own operator is always the better match. Since they are deleted, and not
// asserted against, a test of whether Views can be added still says no.
namespace kufunc {

// NOLINTNEXTLINE(readability-identifier-naming): compilers abridge a string, but not a name
struct Views_have_no_operators_so_write_ku_lazy_of_a_View_and_f_dot_lazy_for_a_call;

namespace detail {

struct BareView {
  template <ArrayView V>
  BareView(const V& view);
};

struct BareNumber {
  template <class T>
    requires WeakScalar<T> || is_typed<T>
  BareNumber(const T& number);
};

}  // namespace detail
}  // namespace kufunc

// Argument-dependent lookup comes here for a StridedView too, because of its memory space.
namespace Kokkos {

#define KUFUNC_DETAIL_REFUSE(symbol, ...)                                                       \
  template <                                                                                    \
      class Mistake =                                                                           \
          kufunc::Views_have_no_operators_so_write_ku_lazy_of_a_View_and_f_dot_lazy_for_a_call> \
  bool operator symbol(__VA_ARGS__) = delete;

#define KUFUNC_DETAIL_REFUSE_BINARY(symbol)                                          \
  KUFUNC_DETAIL_REFUSE(symbol, kufunc::detail::BareView, kufunc::detail::BareView)   \
  KUFUNC_DETAIL_REFUSE(symbol, kufunc::detail::BareView, kufunc::detail::BareNumber) \
  KUFUNC_DETAIL_REFUSE(symbol, kufunc::detail::BareNumber, kufunc::detail::BareView)

KUFUNC_DETAIL_REFUSE(-, kufunc::detail::BareView)
KUFUNC_DETAIL_REFUSE_BINARY(+)
KUFUNC_DETAIL_REFUSE_BINARY(-)
KUFUNC_DETAIL_REFUSE_BINARY(*)
KUFUNC_DETAIL_REFUSE_BINARY(/)
KUFUNC_DETAIL_REFUSE_BINARY(<)
KUFUNC_DETAIL_REFUSE_BINARY(<=)
KUFUNC_DETAIL_REFUSE_BINARY(>)
KUFUNC_DETAIL_REFUSE_BINARY(>=)

#undef KUFUNC_DETAIL_REFUSE
#undef KUFUNC_DETAIL_REFUSE_BINARY

}  // namespace Kokkos
