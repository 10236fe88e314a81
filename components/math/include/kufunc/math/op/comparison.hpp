#pragma once

#include <kufunc/math/detail/order.hpp>

// Signed and unsigned integers compare by value, and complex numbers by real part first.
namespace kufunc::op {

struct equal {
  template <class A, class B>
    requires detail::Comparable<A, B>
  KOKKOS_FUNCTION bool operator()(A a, B b) const {
    return detail::is_equal(a, b);
  }
};

struct not_equal {
  template <class A, class B>
    requires detail::Comparable<A, B>
  KOKKOS_FUNCTION bool operator()(A a, B b) const {
    return !detail::is_equal(a, b);
  }
};

struct less {
  template <class A, class B>
    requires detail::Comparable<A, B>
  KOKKOS_FUNCTION bool operator()(A a, B b) const {
    return detail::is_less(a, b);
  }
};

struct less_equal {
  template <class A, class B>
    requires detail::Comparable<A, B>
  KOKKOS_FUNCTION bool operator()(A a, B b) const {
    return detail::is_less_or_equal(a, b);
  }
};

struct greater {
  template <class A, class B>
    requires detail::Comparable<A, B>
  KOKKOS_FUNCTION bool operator()(A a, B b) const {
    return detail::is_less(b, a);
  }
};

struct greater_equal {
  template <class A, class B>
    requires detail::Comparable<A, B>
  KOKKOS_FUNCTION bool operator()(A a, B b) const {
    return detail::is_less_or_equal(b, a);
  }
};

/// Gives NaN if either input is NaN. Here and below, -0 is less than +0.
struct maximum : detail::ScalarFunction<maximum> {
  template <detail::Number T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return detail::extreme_of<true, false>(a, b);
  }
};

struct minimum : detail::ScalarFunction<minimum> {
  template <detail::Number T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return detail::extreme_of<false, false>(a, b);
  }
};

/// Gives NaN if any input is NaN, and `high` if the bounds are the wrong way round.
struct clip : detail::ScalarFunction<clip> {
  template <detail::Number T>
  KOKKOS_FUNCTION static T of(T x, T low, T high) {
    return minimum::of(maximum::of(x, low), high);
  }
};

/// Gives NaN only if both inputs are NaN.
struct fmax : detail::ScalarFunction<fmax> {
  template <detail::Number T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return detail::extreme_of<true, true>(a, b);
  }
};

struct fmin : detail::ScalarFunction<fmin> {
  template <detail::Number T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return detail::extreme_of<false, true>(a, b);
  }
};

}  // namespace kufunc::op
