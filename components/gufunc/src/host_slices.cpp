#include <kufunc/engine/detail/label.hpp>
#include <kufunc/gufunc/detail/cores.hpp>
#include <kufunc/gufunc/detail/slices/group_kernel.hpp>
#include <kufunc/gufunc/detail/slices/host_slices.hpp>

#include <algorithm>
#include <array>

namespace kufunc::detail {
namespace {

/// A quarter of the elementwise engine's threshold, since a gufunc does more with each element.
constexpr std::int64_t most_cost_for_one_thread = 2048;

/// To the group kernel, each thread's share is one slice.
struct Shares {
  const ShareFunction* run;
  std::int64_t tasks;
  std::int64_t count;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& /*team*/, [[maybe_unused]] const Group& group) const {
    KOKKOS_IF_ON_HOST((run_share(group);))
  }

  void run_share(const Group& group) const {
    const auto start = [&](std::int64_t share) {
      return tasks / count * share + std::min(tasks % count, share);
    };
    (*run)(start(group.first), start(group.first + 1), group.scratch);
  }
};

template <class Space>
void launch_shares(const Space& exec, const std::string& label, const HostWork& work,
                   const ShareFunction& run) {
  const bool is_small = work.tasks == 1 || work.cost <= most_cost_for_one_thread / work.tasks;
  if (is_small && work.scratch_bytes == 0)
    return run_as_kernel(exec, label, [&] { run(0, work.tasks, nullptr); });

  const std::int64_t shares = std::min<std::int64_t>(exec.concurrency(), work.tasks);
  const Grouping grouping =
      choose_grouping(scratch_limits<Space>(), {.scratch_bytes = work.scratch_bytes}, shares);
  launch_groups(exec, label, grouping, {1, 1}, Shares{&run, work.tasks, shares});
}

}  // namespace

void share_on_host(const SliceCall& call, const HostWork& work, const ShareFunction& run) {
  with_instance(call.exec, [&]<class Space>(const Space& exec) {
    if constexpr (RunsOnHost<Space>)
      launch_shares(exec, kernel_label(call.name, work.step), work, run);
  });
}

void for_each_run(const Plan& plan, std::int64_t first, std::int64_t last,
                  const RunFunction& visit) {
  Shape index;
  for (std::int64_t rest = first; const std::int64_t extent : plan.extents) {
    index.push_back(rest % extent);
    rest /= extent;
  }
  std::array<std::byte*, max_cores> data;
  while (first < last) {
    for (std::size_t i = 0; i < plan.streams.size(); ++i) {
      data[i] = plan.streams[i].data;
      for (int axis = 0; axis < plan.rank(); ++axis)
        data[i] += index[axis] * plan.streams[i].strides[axis];
    }
    const std::int64_t count = std::min(plan.extents[0] - index[0], last - first);
    visit(data.data(), count);
    first += count;
    index[0] = 0;
    for (int axis = 1; axis < plan.rank() && ++index[axis] == plan.extents[axis]; ++axis)
      index[axis] = 0;
  }
}

}  // namespace kufunc::detail
