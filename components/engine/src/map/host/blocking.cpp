#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/map/host/blocking.hpp>

#include <algorithm>

namespace kufunc::detail {
namespace {

/// Below this many bytes in a run, the loop's calls cost more than buffering this array would.
std::int64_t min_run_bytes(const PlanOperand& operand, int next_axis) {
  return operand.strides[next_axis] > 0 ? HostTuning::Map::min_run_bytes
                                        : HostTuning::Map::min_repeated_run_bytes;
}

bool is_amply_reused(const Plan& plan, const PlanOperand& operand) {
  const std::int64_t bytes = plan.bytes_of(operand);
  if (bytes * HostTuning::Map::ample_reuse <= element_count(plan.extents) * operand.element_size &&
      bytes <= HostTuning::Map::max_cached_bytes)
    return true;

  std::int64_t uses = 1;
  for (int axis = 0; axis < plan.rank() && operand.strides[axis] == 0; ++axis) {
    uses *= plan.extents[axis];
  }
  return uses >= HostTuning::Map::ample_reuse;
}

/// The smallest block that takes this many contiguous bytes of every array in that array's own
/// order.
Shape block_covering(const Plan& plan, std::int64_t contiguous) {
  Shape block = Shape::filled(plan.rank(), 1);
  for (const PlanOperand& operand : plan.operands) {
    if (is_amply_reused(plan, operand)) continue;
    std::int64_t wanted = ceil_div(contiguous, operand.element_size);
    for (const std::int64_t axis : axes_by_stride(operand.strides)) {
      if (operand.strides[axis] == 0) continue;
      block[axis] = std::max(block[axis], std::min(wanted, plan.extents[axis]));
      wanted = ceil_div(wanted, plan.extents[axis]);
    }
  }
  // Evening out the blocks avoids a sliver at the edge.
  for (int axis = 0; axis < plan.rank(); ++axis)
    block[axis] = even_part(plan.extents[axis], block[axis]);
  return block;
}

bool has_unit_stride_runs(const PlanOperand& operand, const Shape& block, int run_axes) {
  if (operand.is_address) return false;
  std::int64_t expected = operand.element_size;
  for (int axis = 0; axis < run_axes; ++axis) {
    if (block[axis] > 1 && operand.strides[axis] != expected) return false;
    expected *= block[axis];
  }
  return true;
}

bool repeats_along_runs(const PlanOperand& operand, const Shape& block, int run_axes) {
  return operand.strides[0] == 0 && run_axes == 1 && block[0] >= 2 * HostTuning::Map::repeat_length;
}

/// A run is as much of the block as is contiguous. Once it is long enough to repay a call, it grows
/// only if no further array then needs a buffer.
int count_run_axes(const Plan& plan, const Shape& block) {
  std::int64_t bytes = block[0] * plan.first_output().element_size;
  int axes = 1;
  for (; axes < plan.rank() && block[axes - 1] == plan.extents[axes - 1]; ++axes) {
    const auto stops_the_run = [&](const PlanOperand& operand) {
      if (bytes < min_run_bytes(operand, axes)) return false;
      return repeats_along_runs(operand, block, axes) ||
             (has_unit_stride_runs(operand, block, axes) &&
              !has_unit_stride_runs(operand, block, axes + 1));
    };
    if (std::ranges::any_of(plan.operands, stops_the_run)) break;
    bytes *= block[axes];
  }
  return axes;
}

Blocking describe_blocking(const Plan& plan, const Shape& block) {
  Blocking blocking{block, count_run_axes(plan, block)};
  for (int axis = 0; axis < plan.rank(); ++axis) {
    blocking.block_count *= ceil_div(plan.extents[axis], block[axis]);
  }
  for (std::size_t i = 0; i < plan.operands.size(); ++i) {
    const PlanOperand& operand = plan.operands[i];
    if (has_unit_stride_runs(operand, block, blocking.run_axes)) continue;
    const bool repeats = repeats_along_runs(operand, block, blocking.run_axes);
    (repeats ? blocking.repeated : blocking.buffered).insert(i);
    if (!repeats && i >= plan.input_count) blocking.buffers_output = true;
    if (!repeats && plan.first_duplicate(i) != i) blocking.shared.insert(i);
    blocking.strategy = std::max(blocking.strategy,
                                 is_transposed(operand) ? Strategy::blocked : Strategy::buffered);
  }
  return blocking;
}

/// A blocking must give the threads enough blocks to share, and its buffers must fit the stack.
struct BlockingLimits {
  std::int64_t min_blocks;
  bool is_masked;

  bool are_met(const Plan& plan, const Blocking& blocking) const {
    // A mask needs a flag for each element of a buffered output.
    const bool has_flags = is_masked && blocking.buffers_output;
    std::int64_t bytes = has_flags ? element_count(blocking.block) : 0;
    for (std::size_t i = 0; i < plan.operands.size(); ++i)
      bytes += blocking.buffer_size(i, plan.operands[i]);
    return bytes <= HostTuning::Map::buffer_bytes && blocking.block_count >= min_blocks;
  }
};

/// Doubles the block along an axis for as long as the buffers hold it.
Blocking widened(const Plan& plan, const Blocking& blocking, int axis, BlockingLimits limits) {
  if (blocking.block[axis] == plan.extents[axis]) return blocking;
  Shape block = blocking.block;
  block[axis] = std::min(2 * block[axis], plan.extents[axis]);
  const Blocking wider = describe_blocking(plan, block);
  return limits.are_met(plan, wider) ? widened(plan, wider, axis, limits) : blocking;
}

bool repeats_a_transposition(const Plan& plan, const Blocking& blocking, int axis) {
  for (std::size_t i = 0; i < plan.input_count; ++i) {
    const PlanOperand& operand = plan.operands[i];
    if (blocking.is_buffered(i) && is_transposed(operand) && operand.strides[axis] == 0)
      return true;
  }
  return false;
}

/// Spends what is left of the buffers: first on transposing less often, then on longer runs.
Blocking enlarged(const Plan& plan, Blocking blocking, BlockingLimits limits) {
  for (int axis = blocking.run_axes; axis < plan.rank(); ++axis) {
    if (repeats_a_transposition(plan, blocking, axis))
      blocking = widened(plan, blocking, axis, limits);
  }
  return blocking.strategy == Strategy::blocked ? widened(plan, blocking, 0, limits) : blocking;
}

/// The bytes that pass through buffers for each index. A transposition counts twice.
std::int64_t buffering_cost(const Plan& plan) {
  const Blocking blocking = choose_blocking(plan, 1, /*is_masked=*/false);
  std::int64_t cost = 0;
  for (std::size_t i = 0; i < plan.operands.size(); ++i) {
    const PlanOperand& operand = plan.operands[i];
    if (blocking.is_buffered(i) && !blocking.is_shared(i))
      cost += operand.element_size * (is_transposed(operand) ? 2 : 1);
  }
  return cost;
}

}  // namespace

Blocking choose_blocking(const Plan& plan, int threads, bool is_masked) {
  const BlockingLimits limits{threads == 1 ? 1 : threads * HostTuning::Map::blocks_per_thread,
                              is_masked};
  std::int64_t contiguous = HostTuning::Map::max_contiguous_bytes;
  while (true) {
    const Blocking blocking = describe_blocking(plan, block_covering(plan, contiguous));
    if (!blocking.buffered.empty() && contiguous > HostTuning::Map::max_buffered_contiguous_bytes) {
      contiguous = HostTuning::Map::max_buffered_contiguous_bytes;
      continue;
    }
    // The search ends with blocks of one element, which need a buffer only for addresses.
    if (contiguous == 1) return blocking;
    if (limits.are_met(plan, blocking)) return enlarged(plan, blocking, limits);
    contiguous = contiguous * 3 / 4;  // halving would quarter a transposed block
  }
}

Plan in_cheapest_order(const Plan& plan, std::span<PlanOperand> storage) {
  if (element_count(plan.extents) < HostTuning::Map::min_elements_to_reorder) return plan;
  std::size_t leader = plan.input_count;
  std::int64_t least = buffering_cost(plan);
  for (std::size_t i = 0; i < plan.input_count && least > 0; ++i) {
    const PlanOperand& input = plan.operands[i];
    if (input.is_address || std::ranges::count(input.strides, 0) > 0) continue;
    const std::int64_t cost = buffering_cost(led_by(i, plan, storage));
    if (cost >= least) continue;
    least = cost;
    leader = i;
  }
  return leader == plan.input_count ? plan : led_by(leader, plan, storage);
}

}  // namespace kufunc::detail
