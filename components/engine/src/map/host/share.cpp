#include <kufunc/backend/label.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/nesting.hpp>
#include <kufunc/backend/subnormals.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/core/integers.hpp>
#include <kufunc/engine/map/host/share.hpp>

#include <Kokkos_Core.hpp>

#include <string>

namespace kufunc::detail {
namespace {

struct ShareKernel {
  const Share* run;
  std::int64_t tasks;
  std::int64_t shares;
  std::byte* workspace;  ///< null if each thread's stack has room for its scratch
  std::int64_t scratch_bytes;
  bool keeps_subnormals = !flushes_subnormals();  ///< as the calling thread does

  void operator()(std::int64_t share) const {
    const KeepSubnormals keep(keeps_subnormals);
    alignas(HostTuning::cache_line) std::byte stack[HostTuning::Map::max_stack_scratch_bytes];
    (*run)(share_start(tasks, shares, share), share_start(tasks, shares, share + 1),
           workspace == nullptr ? stack : workspace + share * scratch_bytes);
  }
};

}  // namespace

int available_threads(Executor exec) {
  int threads = 1;
  with_instance(exec, [&](const auto& instance) {
    if (!is_nested(instance)) threads = instance.concurrency();
  });
  return threads;
}

void share_on_host(Executor exec, std::string_view name, const HostWork& work, const Share& run) {
  const std::int64_t bytes = round_up(work.scratch_bytes, HostTuning::cache_line);
  const bool fits_stack = bytes <= HostTuning::Map::max_stack_scratch_bytes;
  const bool is_small =
      work.tasks <= 1 || work.cost <= HostTuning::Map::max_serial_cost / work.tasks;
  std::int64_t shares = is_small ? 1 : std::min<std::int64_t>(available_threads(exec), work.tasks);
  if (!fits_stack) shares = std::clamp<std::int64_t>(max_total_scratch_bytes / bytes, 1, shares);

  const std::string label = kernel_label(name, work.step);
  const bool is_labelled = work.labels_scratch && !label.empty();
  const Workspace workspace(exec, fits_stack ? 0 : shares * bytes,
                            is_labelled ? std::string_view(label) : "kufunc::workspace");
  const ShareKernel kernel{&run, work.tasks, shares, workspace.data(), bytes};
  with_instance(exec, [&]<class Space>(const Space& instance) {
    if constexpr (RunsOnHost<Space>) {
      if (shares == 1) return run_as_kernel(instance, label, [&] { kernel(0); });
      using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
      launch_kernel(label, kernel, [&] { return Policy(instance, 0, shares); });
    }
  });
}

}  // namespace kufunc::detail
