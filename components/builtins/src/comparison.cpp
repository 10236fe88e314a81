#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_comparison(BuiltinTable& table) {
  table.add(kufunc::equal, kufunc::not_equal, kufunc::less, kufunc::less_equal, kufunc::greater,
            kufunc::greater_equal);
}

}  // namespace kufunc::detail
