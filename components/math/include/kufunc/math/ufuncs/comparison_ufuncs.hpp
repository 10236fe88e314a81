#pragma once

#include <kufunc/math/detail/builtin.hpp>
#include <kufunc/math/detail/parameterised_ufunc.hpp>
#include <kufunc/math/op/closeness.hpp>
#include <kufunc/math/op/comparison.hpp>
#include <kufunc/math/op/logical.hpp>
#include <kufunc/math/parameters.hpp>

namespace kufunc {

KUFUNC_CONSTANT auto equal =
    detail::builtin<op::equal, detail::ComparisonLoops, detail::Rule::exact_literals>("equal");
KUFUNC_CONSTANT auto not_equal =
    detail::builtin<op::not_equal, detail::ComparisonLoops, detail::Rule::exact_literals>(
        "not_equal");
KUFUNC_CONSTANT auto less =
    detail::builtin<op::less, detail::ComparisonLoops, detail::Rule::exact_literals>("less");
KUFUNC_CONSTANT auto less_equal =
    detail::builtin<op::less_equal, detail::ComparisonLoops, detail::Rule::exact_literals>(
        "less_equal");
KUFUNC_CONSTANT auto greater =
    detail::builtin<op::greater, detail::ComparisonLoops, detail::Rule::exact_literals>("greater");
KUFUNC_CONSTANT auto greater_equal =
    detail::builtin<op::greater_equal, detail::ComparisonLoops, detail::Rule::exact_literals>(
        "greater_equal");
KUFUNC_CONSTANT
detail::ParameterisedUfunc<op::isclose, detail::ClosenessLoops, detail::Rule::integers_as_float64>
    isclose{"isclose"};

KUFUNC_CONSTANT auto maximum =
    detail::builtin<op::maximum, detail::BinaryAllLoops>("maximum", detail::Reorderable{});
KUFUNC_CONSTANT auto minimum =
    detail::builtin<op::minimum, detail::BinaryAllLoops>("minimum", detail::Reorderable{});
KUFUNC_CONSTANT auto fmax =
    detail::builtin<op::fmax, detail::BinaryAllLoops>("fmax", detail::Reorderable{});
KUFUNC_CONSTANT auto fmin =
    detail::builtin<op::fmin, detail::BinaryAllLoops>("fmin", detail::Reorderable{});
KUFUNC_CONSTANT auto clip =
    detail::builtin<op::clip, detail::ClipLoops, detail::Rule::clamps_bounds>("clip");

KUFUNC_CONSTANT auto logical_and =
    detail::builtin<op::logical_and, detail::LogicalLoops, detail::Rule::truth_values>(
        "logical_and", detail::identity(true));
KUFUNC_CONSTANT auto logical_or =
    detail::builtin<op::logical_or, detail::LogicalLoops, detail::Rule::truth_values>(
        "logical_or", detail::identity(false));
KUFUNC_CONSTANT auto logical_xor =
    detail::builtin<op::logical_xor, detail::LogicalLoops, detail::Rule::truth_values>(
        "logical_xor", detail::identity(false));
KUFUNC_CONSTANT auto logical_not =
    detail::builtin<op::logical_not, detail::PredicateAllLoops>("logical_not");

}  // namespace kufunc
