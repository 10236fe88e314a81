#include "row_gather.hpp"

#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/odometer.hpp>
#include <kufunc/core/operand_set.hpp>
#include <kufunc/engine/map/host/share.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "copy_plan.hpp"

namespace kufunc::detail {
namespace {

constexpr std::int64_t gathered_rows = HostTuning::Map::gathered_rows;

/// A short row is two moves of a fixed width, which may overlap.
void copy_listed_rows(const std::byte* const* sources, std::int64_t count, std::byte* target,
                      std::int64_t step, std::int64_t bytes) {
  constexpr std::int64_t widest = HostTuning::cache_line;
  const std::int64_t ahead = std::min(bytes, HostTuning::Prefetch::batch_bytes);
  for (std::int64_t i = 0; i < count; ++i) {
    prefetch_bytes(sources[i], 0, ahead - 1);
    prefetch_line(sources[i], ahead - 1);
  }
  with_power_of_two<1, widest>(bytes, [=]<std::int64_t Width>(Int64Constant<Width>) {
    for (std::int64_t i = 0; i < count; ++i) {
      std::byte* const row = target + i * step;
      if (Width == widest && bytes > 2 * Width) {
        std::memcpy(row, sources[i], static_cast<std::size_t>(bytes));
      } else {
        std::memcpy(row, sources[i], Width);
        std::memcpy(row + bytes - Width, sources[i] + bytes - Width, Width);
      }
    }
  });
}

void gather_range(const Plan& plan, RunLoop loop, std::int64_t first, std::int64_t last) {
  const PlanOperand& output = plan.first_output();
  std::array<std::byte*, max_kernel_arrays> starts;
  std::array<std::int64_t, max_kernel_arrays> steps;
  std::array<const std::byte*, gathered_rows> sources;
  while (first < last) {
    const Odometer row({plan.extents.begin() + 1, plan.extents.end()}, first);
    for (std::size_t i = 0; const PlanOperand& operand : plan.operands) {
      starts[i] = operand.data;
      for (int axis = 0; axis < row.rank(); ++axis)
        starts[i] += row[axis] * operand.strides[axis + 1];
      steps[i++] = operand.strides[1];
    }
    const std::int64_t count = std::min({gathered_rows, last - first, plan.extents[1] - row[0]});
    loop.list_sources(loop.body, starts.data(), steps.data(), count, sources.data());
    copy_listed_rows(sources.data(), count, starts[plan.input_count], output.strides[1],
                     plan.extents[0] * output.element_size);
    first += count;
  }
}

std::int64_t count_rows(const Plan& plan) { return element_count(plan.extents) / plan.extents[0]; }

}  // namespace

bool suits_row_gather(Executor exec, const Plan& plan, RunLoop loop) {
  if (loop.list_sources == nullptr || plan.rank() < 2) return false;
  const auto is_constant = [](const PlanOperand& index) { return index.strides[0] == 0; };
  const PlanOperand& output = plan.first_output();
  return output.is_unit_stride() && plan.inputs().back().strides[0] == output.element_size &&
         std::ranges::all_of(plan.inputs().first(plan.input_count - 1), is_constant) &&
         count_rows(plan) >= available_threads(exec);
}

void gather_rows(Executor exec, std::string_view name, const Plan& plan, RunLoop loop) {
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
    gather_range(plan, loop, first, last);
  };
  share_on_host(exec, name, {"gather", count_rows(plan), plan.extents[0]}, std::cref(share));
}

}  // namespace kufunc::detail
