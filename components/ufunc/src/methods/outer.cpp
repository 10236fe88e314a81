#include <kufunc/ufunc/detail/methods/outer.hpp>
#include <kufunc/views/detail/text.hpp>

namespace kufunc::detail {

void append_axes(std::string_view name, Shape& shape, Strides& strides, int count) {
  if (shape.rank() + count > max_rank) {
    throw ShapeError(concat(name, ".outer: the result would have ", shape.rank() + count,
                            " axes, and at most 8 are allowed"));
  }
  for (int axis = 0; axis < count; ++axis) {
    shape.push_back(1);
    strides.push_back(0);
  }
}

}  // namespace kufunc::detail
