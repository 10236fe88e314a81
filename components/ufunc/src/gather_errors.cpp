#include <kufunc/core/text.hpp>
#include <kufunc/ufunc/pad.hpp>
#include <kufunc/ufunc/take.hpp>

namespace kufunc::detail {

void throw_misfit_indices(const Shape& table, const Shape& indices) {
  throw ShapeError(concat("take_along_axis: indices of shape ", indices,
                          " need the rank of an array of shape ", table,
                          ", and must broadcast with it along its other axes"));
}

void throw_bad_padding(std::int64_t before, std::int64_t after) {
  throw ValueError(concat("pad: the widths ", before, " and ", after, " must be from 0 to 2^48"));
}

void throw_nothing_to_repeat(int axis, const Shape& shape) {
  throw ValueError(
      concat("pad: axis ", axis, " of shape ", shape, " is empty, so only a scalar can pad it"));
}

}  // namespace kufunc::detail
