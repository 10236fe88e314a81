#include <kufunc/call/leaves.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/layout/address.hpp>
#include <kufunc/views/detail/strided_layout.hpp>

#include <algorithm>
#include <numeric>

namespace kufunc::detail {
namespace {

Shape with_axis_replaced(const Shape& shape, int axis, const Shape& others) {
  Shape result(std::span(shape.begin(), shape.begin() + axis));
  for (const std::int64_t extent : others) result.push_back(extent);
  for (int later = axis + 1; later < shape.rank(); ++later) result.push_back(shape[later]);
  return result;
}

}  // namespace

LazyLeaf::LazyLeaf() = default;
LazyLeaf::LazyLeaf(const LazyLeaf& other) = default;
LazyLeaf& LazyLeaf::operator=(const LazyLeaf& other) = default;
LazyLeaf::~LazyLeaf() = default;

ArrayRef counting_array(const Shape& shape, Order order) {
  const auto* const start =
      reinterpret_cast<const void*>(counting_origin);  // NOLINT(*-no-int-to-ptr)
  ArrayRef array = make_array_ref(start, 1, shape, dense_strides(shape, order));
  array.element_size = sizeof(Address);
  array.is_address = true;
  return array;
}

Operand operand_for(const LazyLeaf& leaf, Position position) {
  return {.position = position,
          .access = leaf.access,
          .view = &leaf.owner,
          .label_of = &view_label<decltype(leaf.owner)>};
}

void LeafCollector::broadcast(const Operand& operand, const Shape& shape) {
  if (!broadcast_into(shape_, shape)) throw_no_broadcast(name_, operand, shape, shape_);
  check_shape(name_, shape_);
}

void LeafCollector::add_next(Position position) {
  check_allocated(name_, next_->array, operand_for(*next_, position));
  broadcast(operand_for(*next_, position), next_->array.shape);
  ++next_;
}

void LeafCollector::add(std::span<const LazyLeaf> leaves, const Shape& shape, std::string_view step,
                        Position position) {
  broadcast(lazy_operand(leaves, step, position), shape);
  next_ = std::ranges::copy(leaves, next_).out;
}

Operand lazy_operand(std::span<const LazyLeaf> leaves, std::string_view step, Position position) {
  Operand operand = step.empty() ? operand_for(leaves.front(), position) : Operand{position};
  operand.is_lazy = true;
  operand.step = step;
  return operand;
}

void LeafCollector::expand(const Shape& new_axes) {
  // Strides that number the old axes from 1 show where each goes.
  StridedLayout numbered{shape_, shape_};
  std::iota(numbered.strides.begin(), numbered.strides.end(), 1);
  const StridedLayout moved = expanded(numbered, new_axes);
  const auto spread = [&](const Shape& own, std::int64_t filler) {
    Shape result;
    for (const std::int64_t number : moved.strides) {
      const auto axis = static_cast<int>(number - 1) - (shape_.rank() - own.rank());
      result.push_back(number == 0 || axis < 0 ? filler : own[axis]);
    }
    return result;
  };
  for (LazyLeaf& leaf : leaves()) {
    if (leaf.lookup.axis >= 0) {
      leaf.lookup.others = spread(leaf.lookup.others, -1);
    } else {
      leaf.array.shape = spread(leaf.array.shape, 1);
      leaf.array.strides = spread(leaf.array.strides, 0);
    }
  }
  shape_ = moved.shape;
}

void LeafCollector::append_axes(int count) {
  Shape longer = shape_;
  Strides unused = shape_;
  detail::append_axes(name_, longer, unused, count);
  Shape new_axes;
  for (int axis = shape_.rank(); axis < longer.rank(); ++axis) new_axes.push_back(axis);
  if (count > 0) expand(new_axes);
}

int LeafCollector::look_up_next(std::int64_t axis, bool has_leaf) {
  check_allocated(name_, next_->array, operand_for(*next_, {Role::input, 0}));
  const Shape& table = next_->array.shape;
  const int own_axis = resolve_axis(name_, axis, table.rank());
  const Shape indices = shape_;
  if (table.rank() - 1 + indices.rank() > max_rank)
    throw ShapeError(concat(name_, ": the result would have more than 8 axes"));
  append_axes(table.rank() - 1 - own_axis);
  shape_ = with_axis_replaced(table, own_axis, indices);
  check_shape(name_, shape_);
  Shape axes = table;
  std::iota(axes.begin(), axes.end(), 0);
  next_->lookup = {own_axis, with_axis_replaced(axes, own_axis, Shape::filled(indices.rank(), -1)),
                   has_leaf};
  ++next_;
  return own_axis;
}

}  // namespace kufunc::detail
