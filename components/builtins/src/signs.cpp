#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_signs(BuiltinTable& table) {
  table.add(kufunc::negative, kufunc::positive, kufunc::conjugate, kufunc::absolute, kufunc::fabs,
            kufunc::sign);
}

}  // namespace kufunc::detail
