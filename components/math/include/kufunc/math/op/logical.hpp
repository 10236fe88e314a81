#pragma once

#include <kufunc/math/op/bitwise.hpp>

// Any number but zero is true, NaN included. Nothing short-circuits, so that loops vectorise.
namespace kufunc::op {

struct logical_and : detail::ScalarFunction<logical_and> {
  template <detail::Number T>
  KOKKOS_FUNCTION static bool of(T a, T b) {
    return bitwise_and::of(detail::convert<bool>(a), detail::convert<bool>(b));
  }
};

struct logical_or : detail::ScalarFunction<logical_or> {
  template <detail::Number T>
  KOKKOS_FUNCTION static bool of(T a, T b) {
    return bitwise_or::of(detail::convert<bool>(a), detail::convert<bool>(b));
  }
};

struct logical_xor : detail::ScalarFunction<logical_xor> {
  template <detail::Number T>
  KOKKOS_FUNCTION static bool of(T a, T b) {
    return detail::convert<bool>(a) != detail::convert<bool>(b);
  }
};

struct logical_not : detail::ScalarFunction<logical_not> {
  template <detail::Number T>
  KOKKOS_FUNCTION static bool of(T x) {
    return !detail::convert<bool>(x);
  }
};

}  // namespace kufunc::op
