#pragma once

#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/operand_set.hpp>
#include <kufunc/engine/layout/plan.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// The processor's own prefetch runs on into the gaps between short rows, and loses its way when a
// stencil reads one array at several places.
namespace kufunc::detail {

struct RowPrefetch {
  std::int64_t ahead = 0;  ///< in rows; 0 if the plan needs no help
  OperandSet operands;
};

/// Whether another input has brought this one's elements into the cache just before.
inline bool trails_another(const Plan& plan, const PlanOperand& input) {
  const std::int64_t reach = HostTuning::Prefetch::max_stencil_width * input.strides[-1];
  return std::ranges::any_of(plan.inputs(), [&](const PlanOperand& other) {
    const std::int64_t lead =
        reinterpret_cast<std::intptr_t>(other.data) - reinterpret_cast<std::intptr_t>(input.data);
    return lead > 0 && lead <= reach && other.strides == input.strides;
  });
}

/// It is for a plan whose arrays need no buffers.
inline RowPrefetch choose_row_prefetch(const Plan& plan) {
  using Tuning = HostTuning::Prefetch;
  const std::int64_t element_size = plan.first_output().element_size;
  const std::int64_t row_bytes = plan.extents[0] * element_size;
  if (plan.rank() == 1 || row_bytes > Tuning::row_distance ||
      element_count(plan.extents) * element_size < Tuning::min_gapped_bytes)
    return {};

  RowPrefetch prefetch{ceil_div(Tuning::row_distance, row_bytes), {}};
  bool needs_help = false;
  for (std::size_t i = 0; i < plan.operands.size(); ++i) {
    const PlanOperand& operand = plan.operands[i];
    if (operand.strides[1] < 0) return {};
    if (!operand.is_unit_stride() || operand.strides[1] == 0) continue;
    const std::int64_t gap = operand.strides[1] - plan.extents[0] * operand.element_size;
    const bool trails = i < plan.input_count && trails_another(plan, operand);
    if (!trails) prefetch.operands.insert(i);
    needs_help = needs_help || trails || gap > HostTuning::cache_line;
  }
  return needs_help ? prefetch : RowPrefetch{};
}

}  // namespace kufunc::detail
