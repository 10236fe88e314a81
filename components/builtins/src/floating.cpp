#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_floating(BuiltinTable& table) {
  table.add(kufunc::floor, kufunc::ceil, kufunc::trunc, kufunc::rint, kufunc::modf,
            kufunc::copysign, kufunc::nextafter, kufunc::spacing, kufunc::frexp, kufunc::ldexp);
}

}  // namespace kufunc::detail
