#pragma once

#include <kufunc/math/detail/builtin.hpp>
#include <kufunc/math/op/exponential.hpp>
#include <kufunc/math/op/power.hpp>

namespace kufunc {

KUFUNC_CONSTANT auto power =
    detail::builtin<op::power, detail::BinaryNumberLoops, detail::Rule::checks_exponent>("power");
KUFUNC_CONSTANT auto float_power =
    detail::builtin<op::float_power, detail::FloatPowerLoops>("float_power");
KUFUNC_CONSTANT auto sqrt = detail::builtin<op::sqrt, detail::UnaryInexactLoops>("sqrt");
KUFUNC_CONSTANT auto cbrt = detail::builtin<op::cbrt, detail::UnaryRealLoops>("cbrt");
KUFUNC_CONSTANT auto hypot =
    detail::builtin<op::hypot, detail::BinaryRealLoops>("hypot", detail::identity(0));

KUFUNC_CONSTANT auto exp = detail::builtin<op::exp, detail::UnaryInexactLoops>("exp");
KUFUNC_CONSTANT auto exp2 = detail::builtin<op::exp2, detail::UnaryInexactLoops>("exp2");
KUFUNC_CONSTANT auto expm1 = detail::builtin<op::expm1, detail::UnaryInexactLoops>("expm1");
KUFUNC_CONSTANT auto log = detail::builtin<op::log, detail::UnaryInexactLoops>("log");
KUFUNC_CONSTANT auto log2 = detail::builtin<op::log2, detail::UnaryInexactLoops>("log2");
KUFUNC_CONSTANT auto log10 = detail::builtin<op::log10, detail::UnaryInexactLoops>("log10");
KUFUNC_CONSTANT auto log1p = detail::builtin<op::log1p, detail::UnaryInexactLoops>("log1p");
KUFUNC_CONSTANT auto logaddexp = detail::builtin<op::logaddexp, detail::BinaryRealLoops>(
    "logaddexp", detail::identity(-Kokkos::Experimental::infinity_v<double>));
KUFUNC_CONSTANT auto logaddexp2 = detail::builtin<op::logaddexp2, detail::BinaryRealLoops>(
    "logaddexp2", detail::identity(-Kokkos::Experimental::infinity_v<double>));

}  // namespace kufunc
