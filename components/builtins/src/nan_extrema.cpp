#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_nan_extrema(BuiltinTable& table) { table.add(kufunc::fmax, kufunc::fmin); }

}  // namespace kufunc::detail
