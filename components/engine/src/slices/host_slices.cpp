#include <kufunc/backend/label.hpp>
#include <kufunc/engine/slices/group_kernel.hpp>
#include <kufunc/engine/slices/host_slices.hpp>

#include <algorithm>

namespace kufunc::detail {
namespace {

/// To the group kernel, each thread's share is one slice.
struct SharesWithScratch {
  const Share* run;
  std::int64_t tasks;
  std::int64_t shares;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& /*team*/,
                                  [[maybe_unused]] const SliceGroup& group) const {
    KOKKOS_IF_ON_HOST(((*run)(share_start(tasks, shares, group.first),
                              share_start(tasks, shares, group.first + 1), group.scratch);))
  }
};

}  // namespace

void share_slices(const SliceCall& call, std::int64_t scratch_bytes, const Share& run) {
  const std::int64_t tasks = call.slice_count();
  // Teams only where there is scratch, because Kokkos allocates for an instance's first team.
  if (scratch_bytes == 0) {
    return share_on_host(call.exec, call.name, {"slices", tasks, call.elements_per_slice()}, run);
  }
  with_instance(call.exec, [&]<class Space>(const Space& exec) {
    if constexpr (RunsOnHost<Space>) {
      const std::int64_t shares = std::min<std::int64_t>(exec.concurrency(), tasks);
      const Grouping grouping =
          choose_grouping(scratch_limits<Space>(), {.scratch_bytes = scratch_bytes}, shares);
      launch_groups(exec, kernel_label(call.name, "slices"), grouping, {1, 1},
                    SharesWithScratch{&run, tasks, shares});
    }
  });
}

}  // namespace kufunc::detail
