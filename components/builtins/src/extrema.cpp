#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_extrema(BuiltinTable& table) { table.add(kufunc::maximum, kufunc::minimum); }

}  // namespace kufunc::detail
