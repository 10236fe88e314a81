#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_reducible(BuiltinTable& table) { table.add(kufunc::add, kufunc::multiply); }

}  // namespace kufunc::detail
