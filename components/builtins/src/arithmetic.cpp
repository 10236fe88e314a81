#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_arithmetic(BuiltinTable& table) {
  table.add(kufunc::subtract, kufunc::divide, kufunc::square, kufunc::reciprocal,
            kufunc::heaviside);
}

}  // namespace kufunc::detail
