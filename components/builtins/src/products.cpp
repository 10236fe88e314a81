#include <kufunc/products/products.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_products(BuiltinTable& table) {
  table.add_gufuncs(kufunc::matmul, kufunc::matvec, kufunc::vecmat, kufunc::vecdot);
}

}  // namespace kufunc::detail
