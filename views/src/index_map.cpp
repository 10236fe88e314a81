#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/views/detail/index_map.hpp>

namespace kufunc::detail {

void throw_repeated_axis(const char* caller, int axis, const Shape& axes) {
  throw ValueError(concat(caller, ": axis ", axis, " is repeated in ", axes));
}

void throw_wrong_axis_count(const Shape& axes, const Shape& shape) {
  throw ValueError(concat("transpose: axes ", axes, " do not match shape ", shape));
}

void throw_zero_step(const char* caller) { throw ValueError(concat(caller, ": the step is 0")); }

void throw_index_outside(const char* caller, std::int64_t index, int axis, const IndexRange& range,
                         const Shape& shape) {
  throw IndexError(
      concat(caller, ": index ", index, " is out of bounds for axis ", axis,
             range.wraps() || range.extent == 0
                 ? concat(" of shape ", shape)
                 : concat(", whose indices run from ", range.first(), " to ", range.highest())));
}

void throw_too_many_indices(int count, const Shape& shape) {
  throw IndexError(concat("subview: ", count, " indices are too many for shape ", shape));
}

void throw_no_stretch(const Shape& from, const Shape& to) {
  throw ShapeError(concat("broadcast_to: shape ", from, " does not stretch to ", to));
}

void throw_not_squeezable(int axis, const Shape& shape) {
  throw ValueError(concat("squeeze: axis ", axis, " of shape ", shape, " does not have extent 1"));
}

void throw_bad_window(std::int64_t length, int axis, const Shape& shape) {
  throw ValueError(concat("sliding_window: a window of ", length, " does not fit axis ", axis,
                          " of shape ", shape));
}

}  // namespace kufunc::detail
