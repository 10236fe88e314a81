#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/nesting.hpp>
#include <kufunc/backend/subnormals.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/layout/plan.hpp>
#include <kufunc/engine/map/host/share.hpp>

#include <Kokkos_Core.hpp>

#include <memory>

namespace kufunc::detail {
namespace {

/// A quarter of the threshold for elementwise work, which does less with each element.
constexpr std::int64_t max_cost_for_one_thread = 2048;

struct alignas(HostTuning::cache_line) ScratchLine {
  std::byte bytes[HostTuning::cache_line];
};

/// Enough that small calls stay off the heap.
constexpr std::int64_t lines_on_stack = 512;

struct ShareKernel {
  const Share* run;
  std::int64_t tasks;
  std::int64_t shares;
  ScratchLine* heap;  ///< null if the stack will do
  std::int64_t lines;
  bool keeps_subnormals = !flushes_subnormals();  ///< as the calling thread does

  void operator()(std::int64_t share) const {
    const KeepSubnormals keep(keeps_subnormals);
    ScratchLine stack[lines_on_stack];
    (*run)(share_start(tasks, shares, share), share_start(tasks, shares, share + 1),
           reinterpret_cast<std::byte*>(heap == nullptr ? stack : heap + share * lines));
  }
};

}  // namespace

void share_on_host(Executor exec, std::string_view name, const HostWork& work, const Share& run) {
  with_instance(exec, [&]<class Space>(const Space& instance) {
    if constexpr (RunsOnHost<Space>) {
      const bool stays_here = work.tasks == 1 ||
                              work.cost <= max_cost_for_one_thread / work.tasks ||
                              is_nested(instance);
      const std::int64_t shares =
          stays_here ? 1 : std::min<std::int64_t>(instance.concurrency(), work.tasks);
      const std::int64_t lines = ceil_div(work.scratch_bytes, HostTuning::cache_line);
      const auto heap = lines <= lines_on_stack ? nullptr
                                                : std::make_unique_for_overwrite<ScratchLine[]>(
                                                      static_cast<std::size_t>(shares * lines));
      const ShareKernel kernel{&run, work.tasks, shares, heap.get(), lines};
      const std::string label = kernel_label(name, work.step);
      if (stays_here) return run_as_kernel(instance, label, [&] { kernel(0); });
      const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>> all(instance, 0, shares);
      launch_kernel(label, all, kernel);
    }
  });
}

}  // namespace kufunc::detail
