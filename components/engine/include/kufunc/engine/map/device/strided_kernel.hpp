#pragma once

#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/body.hpp>
#include <kufunc/engine/map/device/access.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/map/device/team.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string>

namespace kufunc::detail {

/// What a strided kernel knows of a plan with N operands. It is the same for all bodies.
template <std::size_t N>
struct ThreadSteps {
  /// An offset in each operand, and then an index along the axis of the steps.
  using Move = Offsets<N + 1>;

  Move strides{};  ///< of one step
  std::int32_t last_index;
  Divider step;
  int last_step;
  bool prefetches_output;
  std::uint32_t thread_count = 1;
  Indexer<N + 1, Offset, max_rank + 1> starts;

  [[gnu::noinline]] ThreadSteps(const Plan& plan, int max_steps)
      : prefetches_output(writes_between_gaps(plan)) {
    const Stepping stepping = arrange_steps(plan, max_steps);
    const auto move_along = [&](int axis, std::int64_t distance) {
      Move move;
      for (std::size_t i = 0; i < N; ++i)
        move[i] = static_cast<Offset>(distance * plan.operands[i].strides[axis]);
      move[N] = axis == stepping.axis ? static_cast<Offset>(distance) : 0;
      return move;
    };
    strides = move_along(stepping.axis, stepping.step);
    last_index = static_cast<std::int32_t>(plan.extents[stepping.axis] - 1);
    step = Divider(stepping.step);
    last_step = static_cast<int>(stepping.count - 1);
    for (const SubAxis& sub_axis : std::span(stepping.sub_axes).first(plan.extents.size() + 1)) {
      starts.append_axis(sub_axis.extent, move_along(sub_axis.axis, sub_axis.step));
      thread_count *= static_cast<std::uint32_t>(sub_axis.extent);
    }
  }
};

/// The `strided` strategy, which handles any plan. A thread divides once to find its first element,
/// and then steps along one axis. It loads all its elements before it computes any.
template <Body B, int MaxSteps = DeviceTuning::Map::max_elements_per_thread,
          class Inputs = B::Inputs, class Outputs = B::Outputs>
class StridedKernel;

template <Body B, int MaxSteps, std::size_t... I, class... In, std::size_t... O, class... Out>
class StridedKernel<B, MaxSteps, IndexedTuple<std::index_sequence<I...>, In...>,
                    IndexedTuple<std::index_sequence<O...>, Out...>> {
  static constexpr std::size_t input_count = sizeof...(In);
  static constexpr std::size_t operand_count = input_count + sizeof...(Out);

  static constexpr std::size_t bytes_per_step =
      element_sizes<typename B::Inputs>.sum + element_sizes<typename B::Outputs>.sum;
  static constexpr int max_steps = static_cast<int>(std::bit_floor(
      std::clamp<std::size_t>(DeviceTuning::Map::bytes_per_thread / bytes_per_step, 1, MaxSteps)));

  /// This many neighbouring threads write one sector, and take turns to prefetch it.
  static constexpr int per_sector = static_cast<int>(std::max<std::size_t>(
      DeviceTuning::Map::sector_bytes / element_sizes<typename B::Outputs>.widest, 1));

 public:
  StridedKernel(const B& body, const Plan& plan)
      : sources_{{Source<In, TakesScalars<B>>(plan.operands[I])}...},
        targets_{{Target<Out>(plan.operands[input_count + O])}...},
        steps_(plan, max_steps),
        body_(body) {}

  template <class Space>
  void launch(const Space& exec, const std::string& label) const {
    launch_kernel(label, *this, [&] { return thread_policy(exec, steps_.thread_count); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint32_t thread) const {
    const auto start = steps_.starts.offsets(thread);
    const std::int32_t after =
        steps_.last_index - static_cast<std::int32_t>(start[std::size_t{operand_count}]);
    if (after < 0) return;
    auto steps = static_cast<std::uint32_t>(after);
    steps_.step.split(steps);
    const int last = Kokkos::min(static_cast<int>(steps), steps_.last_step);
    // Steps beyond the last repeat it, because a branch for each load would cost more than the
    // load.
    const auto access = [&](std::size_t operand, int k) {
      return ElementAccess{steps_.strides[operand], Kokkos::min(k, last)};
    };

    // Prefetching comes first, or the compiler would let it wait for the loads.
    const Targets targets{{starting_at(get<O>(targets_), start[input_count + O])}...};
    KUFUNC_DO_NOT_UNROLL
    for (auto k = static_cast<int>(thread % per_sector); steps_.prefetches_output && k <= last;
         k += per_sector)
      (get<O>(targets).prefetch_output(access(input_count + O, k)), ...);

    [[maybe_unused]] const Sources sources{{starting_at(get<I>(sources_), start[I])}...};
    Kokkos::Array<Slot<typename B::Inputs>, max_steps> loaded;
    KUFUNC_UNROLL
    for (int k = 0; k < max_steps; ++k)
      loaded[k] = typename B::Inputs{{get<I>(sources).at(access(I, k))}...};

    KUFUNC_UNROLL
    for (int k = 0; k < max_steps; ++k) {
      if (k > last || !is_selected(body_, loaded[k].value)) continue;
      const typename B::Outputs outputs = body_(loaded[k].value);
      (get<O>(targets).store(ElementAccess{steps_.strides[input_count + O], k}, get<O>(outputs)),
       ...);
    }
  }

 private:
  using Sources = Tuple<Source<In, TakesScalars<B>>...>;
  using Targets = Tuple<Target<Out>...>;

  Sources sources_;
  Targets targets_;
  ThreadSteps<operand_count> steps_;
  B body_;
};

}  // namespace kufunc::detail
