#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/slices/grouping.hpp>

#include <algorithm>
#include <cstdlib>

namespace kufunc::detail {
namespace {

/// Rounds down to whole warps if that loses little, or else to a multiple of 4, which keeps the
/// groups of an aligned array aligned.
std::int64_t round_group_size(std::int64_t slices) {
  constexpr std::int64_t warp = DeviceTuning::warp_size;
  const std::int64_t step = slices % warp <= slices / 8 && slices >= warp ? warp : 4;
  return slices < step ? slices : slices / step * step;
}

}  // namespace

std::int64_t ScratchPacker::add(std::int64_t count, std::size_t size, std::size_t alignment) {
  word_ = std::max(word_, as_signed(alignment));
  const std::int64_t offset = round_up(bytes_, as_signed(alignment));
  bytes_ = offset + count * as_signed(size);
  return offset;
}

std::int64_t ScratchPacker::pitch() const {
  return bytes_ == 0 ? 0 : (ceil_div(bytes_, word_) | 1) * word_;
}

Grouping choose_grouping(const ScratchLimits& limits, const ScratchRequest& request,
                         std::int64_t slice_count) {
  const std::int64_t wanted = std::min(request.max_slices, slice_count);
  const auto fitting = [&](std::int64_t room, std::int64_t bytes) {
    return bytes * wanted <= room ? wanted : round_group_size(room / bytes);
  };

  ScratchHome home = ScratchHome::level_0;
  std::int64_t size = fitting(limits.level_0, request.staged_bytes + request.scratch_bytes);
  if (size < std::min(wanted, request.min_slices)) {
    home = request.scratch_bytes <= limits.level_1 ? ScratchHome::level_1 : ScratchHome::workspace;
    size = std::min(fitting(limits.level_0, request.staged_bytes),
                    std::max<std::int64_t>(fitting(limits.level_1, request.scratch_bytes), 1));
  }

  const std::int64_t scratch_bytes = round_up(size * request.scratch_bytes, scratch_boundary);
  std::int64_t teams = ceil_div(slice_count, size);
  if (home != ScratchHome::level_0) {
    teams = std::clamp<std::int64_t>(max_total_scratch_bytes / scratch_bytes, 1, teams);
  }
  return {static_cast<std::uint32_t>(slice_count),
          static_cast<std::uint32_t>(size),
          static_cast<std::uint32_t>(teams),
          home,
          round_up(size * request.staged_bytes, scratch_boundary),
          scratch_bytes};
}

bool slices_interleave(const PlanOperand& operand, const SliceLayout& layout) {
  constexpr std::int64_t sector = DeviceTuning::Map::sector_bytes;
  const std::int64_t between = std::abs(operand.strides[operand.fastest_axis()]);
  for (int axis = 0; axis < layout.extents.rank(); ++axis) {
    if (layout.extents[axis] > 1 && layout.strides[axis] * operand.element_size < sector)
      return false;
  }
  return layout.size() > 1 && between > 0 && between < sector;
}

TeamStaging choose_team_staging(const SliceCall& call, std::int64_t threads, std::int64_t room) {
  using Tuning = DeviceTuning::Slices;
  TeamStaging staging;
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < call.layouts.size(); ++i) {
    const PlanOperand& operand = call.plan.operands[i];
    const SliceLayout& layout = call.layouts[i];
    const std::int64_t own = skewed_pitch(layout, operand.element_size) * operand.element_size;
    // Slices that neighbours share stay in the cache.
    if (layout.size() <= 1 || operand.strides[0] == 0 ||
        (i < call.plan.input_count && own > Tuning::max_staged_input_bytes))
      continue;
    staging.operands |= std::uint64_t{1} << i;
    bytes += own;
    if (slices_interleave(operand, layout))
      staging.slices =
          std::max(staging.slices, Tuning::min_staged_run_bytes / operand.element_size);
  }
  room = std::min(room, threads * Tuning::max_staged_bytes_per_thread);
  if (bytes == 0 || bytes * staging.slices > room) return {};
  const std::int64_t teams = ceil_div(DeviceTuning::resident_threads, threads);
  const std::int64_t wanted =
      std::min(std::min(room, Tuning::team_group_bytes) / bytes, call.slice_count() / teams);
  staging.slices = std::max(staging.slices, std::int64_t{1} << floor_log2(wanted));
  return staging;
}

bool is_uncoalesced(const Plan& plan, const PlanOperand& operand, const SliceLayout& layout) {
  if (layout.size() <= 1) return false;
  std::int64_t closest = max_elements;
  for (int axis = 0; axis < layout.extents.rank(); ++axis) {
    if (layout.extents[axis] > 1) closest = std::min(closest, layout.strides[axis]);
  }
  // Count the neighbours that share a slice, or whose slices interleave.
  std::int64_t run = 1;
  for (int axis = 0; axis < plan.rank(); ++axis) {
    if (std::abs(operand.strides[axis]) >= closest * operand.element_size)
      return run < DeviceTuning::Slices::min_coalesced_run;
    run *= plan.extents[axis];
  }
  return false;
}

}  // namespace kufunc::detail
