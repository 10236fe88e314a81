#pragma once

#include <kufunc/math/ufuncs/arithmetic_ufuncs.hpp>
#include <kufunc/math/ufuncs/bitwise_ufuncs.hpp>
#include <kufunc/math/ufuncs/comparison_ufuncs.hpp>
#include <kufunc/math/ufuncs/exponential_ufuncs.hpp>
#include <kufunc/math/ufuncs/floating_ufuncs.hpp>
#include <kufunc/math/ufuncs/special_ufuncs.hpp>
#include <kufunc/math/ufuncs/trigonometric_ufuncs.hpp>

// NumPy's second names.
namespace kufunc {

KUFUNC_CONSTANT auto abs = absolute;
KUFUNC_CONSTANT auto acos = arccos;
KUFUNC_CONSTANT auto acosh = arccosh;
KUFUNC_CONSTANT auto asin = arcsin;
KUFUNC_CONSTANT auto asinh = arcsinh;
KUFUNC_CONSTANT auto atan = arctan;
KUFUNC_CONSTANT auto atan2 = arctan2;
KUFUNC_CONSTANT auto atanh = arctanh;
KUFUNC_CONSTANT auto bitwise_invert = invert;
KUFUNC_CONSTANT auto bitwise_left_shift = left_shift;
KUFUNC_CONSTANT auto bitwise_not = invert;
KUFUNC_CONSTANT auto bitwise_right_shift = right_shift;
KUFUNC_CONSTANT auto conj = conjugate;
KUFUNC_CONSTANT auto mod = remainder;
KUFUNC_CONSTANT auto pow = power;
KUFUNC_CONSTANT auto true_divide = divide;

}  // namespace kufunc
