#pragma once

#include <kufunc/math/detail/builtin.hpp>
#include <kufunc/math/detail/parameterised_ufunc.hpp>
#include <kufunc/math/op/floating.hpp>
#include <kufunc/math/op/rounding.hpp>
#include <kufunc/math/parameters.hpp>

namespace kufunc {

KUFUNC_CONSTANT auto floor = detail::builtin<op::floor, detail::UnaryOrderedLoops>("floor");
KUFUNC_CONSTANT auto ceil = detail::builtin<op::ceil, detail::UnaryOrderedLoops>("ceil");
KUFUNC_CONSTANT auto trunc = detail::builtin<op::trunc, detail::UnaryOrderedLoops>("trunc");
KUFUNC_CONSTANT auto rint = detail::builtin<op::rint, detail::UnaryInexactLoops>("rint");
KUFUNC_CONSTANT detail::ParameterisedUfunc<op::round, detail::RoundLoops> round{"round"};
KUFUNC_CONSTANT auto modf = detail::builtin<op::modf, detail::ModfLoops>("modf");

KUFUNC_CONSTANT auto isnan = detail::builtin<op::isnan, detail::PredicateAllLoops>("isnan");
KUFUNC_CONSTANT auto isinf = detail::builtin<op::isinf, detail::PredicateAllLoops>("isinf");
KUFUNC_CONSTANT auto isfinite =
    detail::builtin<op::isfinite, detail::PredicateAllLoops>("isfinite");
KUFUNC_CONSTANT auto signbit = detail::builtin<op::signbit, detail::PredicateRealLoops>("signbit");
KUFUNC_CONSTANT auto copysign = detail::builtin<op::copysign, detail::BinaryRealLoops>("copysign");
KUFUNC_CONSTANT auto nextafter =
    detail::builtin<op::nextafter, detail::BinaryRealLoops>("nextafter");
KUFUNC_CONSTANT auto spacing = detail::builtin<op::spacing, detail::UnaryRealLoops>("spacing");
KUFUNC_CONSTANT auto frexp = detail::builtin<op::frexp, detail::FrexpLoops>("frexp");
KUFUNC_CONSTANT auto ldexp = detail::builtin<op::ldexp, detail::LdexpLoops>("ldexp");

}  // namespace kufunc
