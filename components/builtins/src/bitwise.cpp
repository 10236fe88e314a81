#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_bitwise(BuiltinTable& table) {
  table.add(kufunc::bitwise_and, kufunc::bitwise_or, kufunc::bitwise_xor, kufunc::invert,
            kufunc::left_shift, kufunc::right_shift, kufunc::bitwise_count);
}

}  // namespace kufunc::detail
