#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_division(BuiltinTable& table) {
  table.add(kufunc::floor_divide, kufunc::remainder, kufunc::fmod, kufunc::divmod, kufunc::gcd,
            kufunc::lcm);
}

}  // namespace kufunc::detail
