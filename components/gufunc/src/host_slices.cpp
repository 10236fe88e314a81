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

struct Shares {
  const ShareFunction* run;
  std::int64_t tasks;
  std::int64_t count;

  void operator()(std::int64_t share, std::byte* scratch = nullptr) const {
    const auto start = [&](std::int64_t i) {
      return tasks / count * i + std::min(tasks % count, i);
    };
    (*run)(start(share), start(share + 1), scratch);
  }
};

/// To the group kernel, each thread's share is one slice.
struct SharesWithScratch {
  Shares shares;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& /*team*/, [[maybe_unused]] const Group& group) const {
    KOKKOS_IF_ON_HOST((shares(group.first, group.scratch);))
  }
};

/// Teams only where there is scratch, because Kokkos allocates for an instance's first team.
template <class Space>
void launch_shares(const Space& exec, const std::string& label, const HostWork& work,
                   const ShareFunction& run) {
  const Shares shares{&run, work.tasks, std::min<std::int64_t>(exec.concurrency(), work.tasks)};
  if (work.scratch_bytes > 0) {
    const Demand demand{.scratch_bytes = work.scratch_bytes};
    launch_groups(exec, label, choose_grouping(scratch_limits<Space>(), demand, shares.count),
                  {1, 1}, SharesWithScratch{shares});
  } else if (work.tasks == 1 || work.cost <= most_cost_for_one_thread / work.tasks) {
    run_as_kernel(exec, label, [&] { run(0, work.tasks, nullptr); });
  } else {
    Kokkos::parallel_for(
        label, Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(exec, 0, shares.count),
        shares);
  }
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
