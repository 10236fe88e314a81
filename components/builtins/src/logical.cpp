#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_logical(BuiltinTable& table) {
  table.add(kufunc::logical_and, kufunc::logical_or, kufunc::logical_xor, kufunc::logical_not,
            kufunc::isnan, kufunc::isinf, kufunc::isfinite, kufunc::signbit);
}

}  // namespace kufunc::detail
