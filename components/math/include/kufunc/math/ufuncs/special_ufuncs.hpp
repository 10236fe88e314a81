#pragma once

#include <kufunc/math/detail/builtin.hpp>
#include <kufunc/math/op/special.hpp>

namespace kufunc {

KUFUNC_CONSTANT auto erf = detail::builtin<op::erf, detail::SpecialLoops>("erf");
KUFUNC_CONSTANT auto erfc = detail::builtin<op::erfc, detail::SpecialLoops>("erfc");
KUFUNC_CONSTANT auto gamma = detail::builtin<op::gamma, detail::SpecialLoops>("gamma");
KUFUNC_CONSTANT auto lgamma = detail::builtin<op::lgamma, detail::SpecialLoops>("lgamma");

}  // namespace kufunc
