#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_arithmetic(BuiltinTable& table) {
  table.add(kufunc::add, kufunc::subtract, kufunc::multiply, kufunc::divide, kufunc::square,
            kufunc::reciprocal, kufunc::heaviside);
}

}  // namespace kufunc::detail
