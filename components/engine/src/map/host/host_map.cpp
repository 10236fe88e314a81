#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/operand_set.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/map/host/run_loop.hpp>
#include <kufunc/engine/map/host/share.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <variant>

#include "row_gather.hpp"

namespace kufunc::detail {
namespace {

/// Elements that are narrower than those of a float addition count for less, since a vector holds
/// more of them.
bool repays_threads(const Plan& plan) {
  constexpr std::int64_t floats_bytes = 3 * sizeof(float);
  std::int64_t bytes = 0;
  for (const PlanOperand& operand : plan.operands) bytes += operand.element_size;
  return element_count(plan.extents) * std::min(bytes, floats_bytes) >
         HostTuning::Map::max_serial_elements * floats_bytes;
}

void run_on_this_thread(const Plan& plan, RunLoop loop) {
  // The commonest small call of all is one run, and needs no blocks.
  if (plan.rank() == 1 && std::ranges::all_of(plan.operands, [](const PlanOperand& operand) {
        return operand.is_unit_stride();
      })) {
    std::array<std::byte*, max_kernel_arrays> data;
    std::ranges::transform(plan.operands, data.begin(), &PlanOperand::data);
    return loop.function(loop.body, data.data(), nullptr, plan.extents[0]);
  }
  const Blocking blocking = choose_blocking(plan, 1, loop.masked);
  run_blocks(plan, blocking, loop, 0, blocking.block_count);
}

void share_blocks(Executor exec, std::string_view name, const Plan& plan, RunLoop loop) {
  if (suits_row_gather(exec, plan, loop)) return gather_rows(exec, name, plan, loop);
  Uninitialized<PlanOperand, max_kernel_arrays> operands;
  // A masked output keeps the lead, because it would leave a buffer one element at a time.
  const Plan ordered = loop.masked ? plan : in_cheapest_order(plan, operands.items);
  const Blocking blocking = choose_blocking(ordered, available_threads(exec), loop.masked);
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
    run_blocks(ordered, blocking, loop, first, last);
  };
  share_on_host(exec, name,
                {to_string(blocking.strategy), blocking.block_count, element_count(blocking.block)},
                std::cref(share));
}

}  // namespace

void launch_on_host(Executor exec, std::string_view name, const Plan& plan, RunLoop loop) {
  if (std::holds_alternative<std::monostate>(exec)) return run_on_this_thread(plan, loop);
  if (repays_threads(plan)) return share_blocks(exec, name, plan, loop);
  if (Backend<Kokkos::DefaultHostExecutionSpace>::is_synchronous &&
      !Kokkos::Tools::profileLibraryLoaded())
    return run_on_this_thread(plan, loop);
  // A tool should see a small call as a kernel too, and an asynchronous backend needs its fence.
  const auto whole = [&](std::int64_t /*first*/, std::int64_t /*last*/, std::byte* /*scratch*/) {
    run_on_this_thread(plan, loop);
  };
  share_on_host(exec, name, {to_string(choose_blocking(plan, 1, loop.masked).strategy), 1, 0},
                std::cref(whole));
}

}  // namespace kufunc::detail
