#pragma once

#include <kufunc/math/ufuncs.hpp>
#include <kufunc/products.hpp>

namespace kufunc::detail {

/// Calls `visitor` with every built-in ufunc as its arguments.
template <class Visitor>
void with_builtin_ufuncs(const Visitor& visitor) {
  namespace ku = kufunc;
  visitor(ku::absolute, ku::add, ku::arccos, ku::arccosh, ku::arcsin, ku::arcsinh, ku::arctan,
          ku::arctan2, ku::arctanh, ku::bitwise_and, ku::bitwise_count, ku::bitwise_or,
          ku::bitwise_xor, ku::cbrt, ku::ceil, ku::clip, ku::conjugate, ku::copysign, ku::cos,
          ku::cosh, ku::deg2rad, ku::degrees, ku::divide, ku::divmod, ku::equal, ku::erf, ku::erfc,
          ku::exp, ku::exp2, ku::expm1, ku::fabs, ku::float_power, ku::floor, ku::floor_divide,
          ku::fmax, ku::fmin, ku::fmod, ku::frexp, ku::gamma, ku::gcd, ku::greater,
          ku::greater_equal, ku::heaviside, ku::hypot, ku::invert, ku::isclose, ku::isfinite,
          ku::isinf, ku::isnan, ku::lcm, ku::ldexp, ku::left_shift, ku::less, ku::less_equal,
          ku::lgamma, ku::log, ku::log10, ku::log1p, ku::log2, ku::logaddexp, ku::logaddexp2,
          ku::logical_and, ku::logical_not, ku::logical_or, ku::logical_xor, ku::maximum,
          ku::minimum, ku::modf, ku::multiply, ku::negative, ku::nextafter, ku::not_equal,
          ku::positive, ku::power, ku::rad2deg, ku::radians, ku::reciprocal, ku::remainder,
          ku::right_shift, ku::rint, ku::round, ku::sign, ku::signbit, ku::sin, ku::sinh,
          ku::spacing, ku::sqrt, ku::square, ku::subtract, ku::tan, ku::tanh, ku::trunc);
}

template <class Visitor>
void with_builtin_products(const Visitor& visitor) {
  visitor(kufunc::matmul, kufunc::matvec, kufunc::vecdot, kufunc::vecmat);
}

}  // namespace kufunc::detail
