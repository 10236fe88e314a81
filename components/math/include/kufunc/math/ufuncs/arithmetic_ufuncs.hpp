#pragma once

#include <kufunc/math/detail/builtin.hpp>
#include <kufunc/math/op/arithmetic.hpp>
#include <kufunc/math/op/division.hpp>

namespace kufunc {

KUFUNC_CONSTANT auto add =
    detail::builtin<op::add, detail::BinaryAllLoops, detail::Rule::widens_reductions>(
        "add", detail::identity(0));
KUFUNC_CONSTANT auto subtract =
    detail::builtin<op::subtract, detail::BinaryNumberLoops, detail::Rule::refuses_bool>(
        "subtract");
KUFUNC_CONSTANT auto multiply =
    detail::builtin<op::multiply, detail::BinaryAllLoops, detail::Rule::widens_reductions>(
        "multiply", detail::identity(1));
KUFUNC_CONSTANT auto divide =
    detail::builtin<op::divide, detail::BinaryInexactLoops, detail::Rule::integers_as_float64>(
        "divide");
KUFUNC_CONSTANT auto square = detail::builtin<op::square, detail::UnaryNumberLoops>("square");
KUFUNC_CONSTANT auto reciprocal =
    detail::builtin<op::reciprocal, detail::UnaryNumberLoops>("reciprocal");
KUFUNC_CONSTANT auto negative =
    detail::builtin<op::negative, detail::UnaryNumberLoops, detail::Rule::refuses_bool>("negative");
KUFUNC_CONSTANT auto positive =
    detail::builtin<op::positive, detail::UnaryNumberLoops, detail::Rule::refuses_bool>("positive");
KUFUNC_CONSTANT auto conjugate =
    detail::builtin<op::conjugate, detail::UnaryNumberLoops>("conjugate");
KUFUNC_CONSTANT auto absolute = detail::builtin<op::absolute, detail::AbsoluteLoops>("absolute");
KUFUNC_CONSTANT auto fabs = detail::builtin<op::fabs, detail::UnaryRealLoops>("fabs");
KUFUNC_CONSTANT auto sign =
    detail::builtin<op::sign, detail::UnaryNumberLoops, detail::Rule::refuses_bool>("sign");
KUFUNC_CONSTANT auto heaviside =
    detail::builtin<op::heaviside, detail::BinaryRealLoops>("heaviside");

KUFUNC_CONSTANT auto floor_divide =
    detail::builtin<op::floor_divide, detail::BinaryDivisibleLoops>("floor_divide");
KUFUNC_CONSTANT auto remainder =
    detail::builtin<op::remainder, detail::BinaryDivisibleLoops>("remainder");
KUFUNC_CONSTANT auto fmod = detail::builtin<op::fmod, detail::BinaryDivisibleLoops>("fmod");
KUFUNC_CONSTANT auto divmod = detail::builtin<op::divmod, detail::DivmodLoops>("divmod");
KUFUNC_CONSTANT auto gcd =
    detail::builtin<op::gcd, detail::BinaryIntegerLoops, detail::Rule::refuses_bool>(
        "gcd", detail::identity(0));
KUFUNC_CONSTANT auto lcm =
    detail::builtin<op::lcm, detail::BinaryIntegerLoops, detail::Rule::refuses_bool>("lcm");

}  // namespace kufunc
