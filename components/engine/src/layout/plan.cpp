#include <kufunc/engine/layout/plan.hpp>

#include <array>
#include <cstdlib>
#include <new>

namespace kufunc::detail {
namespace {

/// Whether one step along `axis` continues the plan's last axis, in every array.
bool continues_last_axis(const Plan& plan, std::span<const ArrayRef> arrays, int axis, int rank,
                         std::int64_t direction) {
  const int last = plan.rank() - 1;
  if (last < 0) return false;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const std::int64_t stride = direction * arrays[i].broadcast_stride(axis, rank);
    if (stride != plan.streams[i].strides[last] * plan.extents[last]) return false;
  }
  return true;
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

std::size_t Plan::first_twin(std::size_t i) const {
  const PlanOperand& own = streams[i];
  for (std::size_t earlier = 0; earlier < i && i < input_count; ++earlier) {
    const PlanOperand& other = streams[earlier];
    if (other.data == own.data && other.element_size == own.element_size &&
        other.strides == own.strides && other.is_address == own.is_address)
      return earlier;
  }
  return i;
}

Plan make_plan(std::span<const ArrayRef> arrays, std::size_t input_count,
               std::span<PlanOperand> storage) {
  Plan plan{{}, storage, input_count};
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    PlanOperand& stream = *new (&storage[i]) PlanOperand;
    stream.data = arrays[i].data;
    stream.element_size = arrays[i].element_size;
    stream.is_scalar = arrays[i].is_scalar;
    stream.is_address = arrays[i].is_address;
  }

  // An output cannot overlap itself, so the first one's strides order the axes completely.
  const ArrayRef& leader = arrays[input_count];
  const int rank = leader.shape.rank();
  for (const std::int64_t sorted : axes_by_stride(leader.strides)) {
    const auto axis = static_cast<int>(sorted);
    const std::int64_t extent = leader.shape[axis];
    if (extent == 1) continue;

    const std::int64_t direction = leader.strides[axis] < 0 ? -1 : 1;
    const bool merges = continues_last_axis(plan, arrays, axis, rank, direction);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      const std::int64_t stride = arrays[i].broadcast_stride(axis, rank);
      if (direction < 0) storage[i].data += stride * (extent - 1);
      if (!merges) storage[i].strides.push_back(direction * stride);
    }
    if (merges) {
      plan.extents[plan.rank() - 1] *= extent;
    } else {
      plan.extents.push_back(extent);
    }
  }

  if (plan.rank() == 0) {
    plan.extents.push_back(1);
    for (PlanOperand& stream : storage) stream.strides.push_back(0);
  }
  return plan;
}

std::string_view to_string(Strategy strategy) {
  constexpr std::array<std::string_view, 6> names{"rows",    "buffered", "blocked",
                                                  "packets", "strided",  "tiles"};
  return names[static_cast<std::size_t>(strategy)];
}

}  // namespace kufunc::detail
