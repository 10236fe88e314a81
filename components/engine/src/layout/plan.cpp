#include <kufunc/core/collapse_axes.hpp>
#include <kufunc/engine/layout/plan.hpp>

#include <array>
#include <cstdlib>
#include <new>

namespace kufunc::detail {
namespace {

struct PlanAxis {
  std::int64_t extent;
  std::int64_t leading_stride;
  int origin;
};

/// Completes a plan whose operands have their data but no strides yet. It takes the axes of `shape`
/// in the order and direction of operand `leader`; `stride(i, axis)` is operand i's along them.
template <class Stride>
void arrange_axes(Plan& plan, const Shape& shape, std::size_t leader, const Stride& stride) {
  const std::size_t count = plan.operands.size();
  std::array<PlanAxis, max_rank> axes;
  std::size_t rank = 0;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    axes[rank++] = {shape[axis], stride(leader, axis), axis};
    if (stride(leader, axis) >= 0) continue;
    for (std::size_t i = 0; i < count; ++i)
      plan.operands[i].data += stride(i, axis) * (shape[axis] - 1);
  }

  const auto forward_stride = [&](std::size_t i, const PlanAxis& axis) {
    return axis.leading_stride < 0 ? -stride(i, axis.origin) : stride(i, axis.origin);
  };
  const auto key = [](const PlanAxis& axis) { return std::abs(axis.leading_stride); };
  const auto continues = [&](const PlanAxis& inner, const PlanAxis& outer) {
    for (std::size_t i = 0; i < count; ++i) {
      if (forward_stride(i, outer) != forward_stride(i, inner) * inner.extent) return false;
    }
    return true;
  };
  for (const PlanAxis& axis : collapse_axes(std::span(axes.data(), rank), key, continues)) {
    plan.extents.push_back(axis.extent);
    for (std::size_t i = 0; i < count; ++i)
      plan.operands[i].strides.push_back(forward_stride(i, axis));
  }

  if (rank > 0) return;
  plan.extents.push_back(1);
  for (PlanOperand& operand : plan.operands) operand.strides.push_back(0);
}

}  // namespace

int PlanOperand::fastest_axis() const {
  int fastest = 0;
  for (int axis = 1; axis < strides.rank(); ++axis) {
    if (strides[axis] == 0) continue;
    if (strides[fastest] == 0 || std::abs(strides[axis]) < std::abs(strides[fastest]))
      fastest = axis;
  }
  return fastest;
}

std::size_t Plan::first_duplicate(std::size_t i) const {
  const PlanOperand& own = operands[i];
  for (std::size_t earlier = 0; earlier < i && i < input_count; ++earlier) {
    const PlanOperand& other = operands[earlier];
    if (other.data == own.data && other.element_size == own.element_size &&
        other.strides == own.strides && other.is_address == own.is_address)
      return earlier;
  }
  return i;
}

std::int64_t Plan::bytes_of(const PlanOperand& operand) const {
  std::int64_t bytes = operand.element_size;
  for (int axis = 0; axis < rank(); ++axis) bytes *= operand.strides[axis] == 0 ? 1 : extents[axis];
  return bytes;
}

Plan make_plan(std::span<const ArrayRef> arrays, std::size_t input_count,
               std::span<PlanOperand> storage) {
  Plan plan{{}, storage.first(arrays.size()), input_count};
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    PlanOperand& operand = *new (&storage[i]) PlanOperand;
    operand.data = arrays[i].data;
    operand.element_size = arrays[i].element_size;
    operand.is_scalar = arrays[i].is_scalar;
    operand.is_address = arrays[i].is_address;
  }

  // An output cannot overlap itself, so the first one's strides order the axes completely.
  const Shape& shape = arrays[input_count].shape;
  arrange_axes(plan, shape, input_count, [&, rank = shape.rank()](std::size_t i, int axis) {
    return arrays[i].broadcast_stride(axis, rank);
  });
  return plan;
}

Plan led_by(std::size_t leader, const Plan& plan, std::span<PlanOperand> storage) {
  Plan led{{}, storage.first(plan.operands.size()), plan.input_count};
  for (std::size_t i = 0; i < plan.operands.size(); ++i)
    (new (&storage[i]) PlanOperand(plan.operands[i]))->strides = {};
  arrange_axes(led, plan.extents, leader,
               [&](std::size_t i, int axis) { return plan.operands[i].strides[axis]; });
  return led;
}

std::string_view to_string(Strategy strategy) {
  constexpr std::array<std::string_view, 7> names{"rows",    "buffered", "blocked", "packets",
                                                  "strided", "tiles",    "stencil"};
  return names[static_cast<std::size_t>(strategy)];
}

}  // namespace kufunc::detail
