#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_exponential(BuiltinTable& table) {
  table.add(kufunc::power, kufunc::float_power, kufunc::sqrt, kufunc::cbrt, kufunc::hypot,
            kufunc::exp, kufunc::exp2, kufunc::expm1, kufunc::log, kufunc::log2, kufunc::log10,
            kufunc::log1p, kufunc::logaddexp, kufunc::logaddexp2);
}

}  // namespace kufunc::detail
