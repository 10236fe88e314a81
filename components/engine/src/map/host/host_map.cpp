#include <kufunc/backend/label.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/nesting.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/map/host/host_map.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace kufunc::detail {
namespace {

/// Waking a thread team takes about 2 microseconds, as long as adding 8192 floats does. Narrower
/// elements count for less, since a vector holds more of them.
bool repays_threads(const Plan& plan) {
  constexpr std::int64_t floats_bytes = 3 * sizeof(float);
  std::int64_t bytes = 0;
  for (const PlanOperand& operand : plan.operands) bytes += operand.element_size;
  return element_count(plan.extents) * std::min(bytes, floats_bytes) > 8192 * floats_bytes;
}

/// Gives each thread one unbroken share of the blocks. It serves every body.
struct HostBlocksKernel {
  const Plan* plan;
  const Blocking* blocking;
  RunLoop loop;
  int threads;

  void operator()(int thread) const {
    const std::int64_t blocks = blocking->block_count;
    run_blocks(*plan, *blocking, loop, blocks * thread / threads, blocks * (thread + 1) / threads);
  }
};

void run_on_this_thread(const Plan& plan, RunLoop loop) {
  // The commonest small call of all is one run, and needs no blocks.
  if (plan.rank() == 1 && std::ranges::all_of(plan.operands, [](const PlanOperand& operand) {
        return operand.is_unit_stride();
      })) {
    std::array<std::byte*, max_operands> data;
    std::ranges::transform(plan.operands, data.begin(), &PlanOperand::data);
    return loop.function(loop.body, data.data(), nullptr, plan.extents[0]);
  }
  const Blocking blocking = choose_blocking(plan, 1, loop.masked);
  run_blocks(plan, blocking, loop, 0, blocking.block_count);
}

template <class Space>
void launch_blocks(const Space& exec, std::string_view name, const Plan& plan, RunLoop loop) {
  if (repays_threads(plan) && !is_nested(exec)) {
    const int threads = exec.concurrency();
    Uninitialized<PlanOperand, max_operands> operands;
    // A masked output leaves a buffer one element at a time.
    const Plan walk = loop.masked ? plan : in_cheapest_order(plan, operands.items);
    const Blocking blocking = choose_blocking(walk, threads, loop.masked);
    const Kokkos::RangePolicy<Space, Kokkos::IndexType<int>> policy(exec, 0, threads);
    launch_kernel(kernel_label(name, to_string(blocking.strategy)), policy,
                  HostBlocksKernel{&walk, &blocking, loop, threads});
  } else if (Kokkos::Tools::profileLibraryLoaded()) {
    run_as_kernel(exec,
                  kernel_label(name, to_string(choose_blocking(plan, 1, loop.masked).strategy)),
                  [&] { run_on_this_thread(plan, loop); });
  } else {
    run_on_this_thread(plan, loop);
  }
}

}  // namespace

void launch_on_host(Executor exec, std::string_view name, const Plan& plan, RunLoop loop) {
  with_instance(exec, [&]<class Space>(const Space& instance) {
    if constexpr (RunsOnHost<Space>) launch_blocks(instance, name, plan, loop);
  });
}

}  // namespace kufunc::detail
