#pragma once

#include <kufunc/math/detail/builtin.hpp>
#include <kufunc/math/op/hyperbolic.hpp>
#include <kufunc/math/op/trigonometric.hpp>

namespace kufunc {

KUFUNC_CONSTANT auto sin = detail::builtin<op::sin, detail::UnaryInexactLoops>("sin");
KUFUNC_CONSTANT auto cos = detail::builtin<op::cos, detail::UnaryInexactLoops>("cos");
KUFUNC_CONSTANT auto tan = detail::builtin<op::tan, detail::UnaryInexactLoops>("tan");
KUFUNC_CONSTANT auto arcsin = detail::builtin<op::arcsin, detail::UnaryInexactLoops>("arcsin");
KUFUNC_CONSTANT auto arccos = detail::builtin<op::arccos, detail::UnaryInexactLoops>("arccos");
KUFUNC_CONSTANT auto arctan = detail::builtin<op::arctan, detail::UnaryInexactLoops>("arctan");
KUFUNC_CONSTANT auto arctan2 = detail::builtin<op::arctan2, detail::BinaryRealLoops>("arctan2");
KUFUNC_CONSTANT auto deg2rad = detail::builtin<op::deg2rad, detail::UnaryRealLoops>("deg2rad");
KUFUNC_CONSTANT auto rad2deg = detail::builtin<op::rad2deg, detail::UnaryRealLoops>("rad2deg");
KUFUNC_CONSTANT auto radians = detail::builtin<op::radians, detail::UnaryRealLoops>("radians");
KUFUNC_CONSTANT auto degrees = detail::builtin<op::degrees, detail::UnaryRealLoops>("degrees");

KUFUNC_CONSTANT auto sinh = detail::builtin<op::sinh, detail::UnaryInexactLoops>("sinh");
KUFUNC_CONSTANT auto cosh = detail::builtin<op::cosh, detail::UnaryInexactLoops>("cosh");
KUFUNC_CONSTANT auto tanh = detail::builtin<op::tanh, detail::UnaryInexactLoops>("tanh");
KUFUNC_CONSTANT auto arcsinh = detail::builtin<op::arcsinh, detail::UnaryInexactLoops>("arcsinh");
KUFUNC_CONSTANT auto arccosh = detail::builtin<op::arccosh, detail::UnaryInexactLoops>("arccosh");
KUFUNC_CONSTANT auto arctanh = detail::builtin<op::arctanh, detail::UnaryInexactLoops>("arctanh");

}  // namespace kufunc
