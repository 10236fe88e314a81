#pragma once

#include <kufunc/math/detail/builtin.hpp>
#include <kufunc/math/op/bitwise.hpp>

namespace kufunc {

KUFUNC_CONSTANT auto bitwise_and =
    detail::builtin<op::bitwise_and, detail::BinaryBitsLoops>("bitwise_and", detail::identity(-1));
KUFUNC_CONSTANT auto bitwise_or =
    detail::builtin<op::bitwise_or, detail::BinaryBitsLoops>("bitwise_or", detail::identity(0));
KUFUNC_CONSTANT auto bitwise_xor =
    detail::builtin<op::bitwise_xor, detail::BinaryBitsLoops>("bitwise_xor", detail::identity(0));
KUFUNC_CONSTANT auto invert = detail::builtin<op::invert, detail::UnaryBitsLoops>("invert");
KUFUNC_CONSTANT auto left_shift =
    detail::builtin<op::left_shift, detail::BinaryIntegerLoops>("left_shift");
KUFUNC_CONSTANT auto right_shift =
    detail::builtin<op::right_shift, detail::BinaryIntegerLoops>("right_shift");
KUFUNC_CONSTANT auto bitwise_count =
    detail::builtin<op::bitwise_count, detail::BitCountLoops>("bitwise_count");

}  // namespace kufunc
