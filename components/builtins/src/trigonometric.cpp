#include <kufunc/math/ufuncs.hpp>

#include "table.hpp"

namespace kufunc::detail {

void add_trigonometric(BuiltinTable& table) {
  table.add(kufunc::sin, kufunc::cos, kufunc::tan, kufunc::arcsin, kufunc::arccos, kufunc::arctan,
            kufunc::arctan2, kufunc::deg2rad, kufunc::rad2deg, kufunc::radians, kufunc::degrees,
            kufunc::sinh, kufunc::cosh, kufunc::tanh, kufunc::arcsinh, kufunc::arccosh,
            kufunc::arctanh);
}

}  // namespace kufunc::detail
