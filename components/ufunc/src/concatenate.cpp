#include <kufunc/core/text.hpp>
#include <kufunc/ufunc/concatenate.hpp>

namespace kufunc::detail {

Shape joined_shape(std::string_view name, std::span<const Shape> parts, std::int64_t axis,
                   Joint joint) {
  const Shape& first = parts.front();
  const bool is_new = joint == Joint::new_axis;
  const int at = resolve_axis(name, axis, first.rank() + int{is_new});
  std::int64_t length = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Shape own = parts[i];
    if (!is_new && own.rank() == first.rank()) length += std::exchange(own[at], first[at]);
    if (own == first) continue;
    throw ShapeError(concat(name, ": argument ", i, " has shape ", parts[i],
                            ", which differs from ", first,
                            is_new ? "" : concat(" other than along axis ", at)));
  }
  Shape shape;
  for (int own = 0; own <= first.rank(); ++own) {
    if (own == at) shape.push_back(is_new ? std::ssize(parts) : length);
    if (own < first.rank() && (own != at || is_new)) shape.push_back(first[own]);
  }
  check_shape(name, shape);
  return shape;
}

void check_joined_output(std::string_view name, const ArrayRef& array, const Operand& output,
                         const Shape& shape) {
  Frame<1> frame(name, std::monostate{}, {});
  frame.add(array, output);
  if (array.shape != shape) throw_wrong_output_shape(frame, 0, shape);
  check_writable(frame, 0);
}

}  // namespace kufunc::detail
