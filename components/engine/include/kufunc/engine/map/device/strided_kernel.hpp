#pragma once

#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/engine/map/body.hpp>
#include <kufunc/engine/map/device/access.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>

namespace kufunc::detail {

/// The `strided` strategy, which handles any plan. A thread divides once to find its first element,
/// and then steps along one axis. It loads all its elements before it computes any.
template <Body B, class Inputs = B::Inputs, class Outputs = B::Outputs>
class StridedKernel;

template <Body B, std::size_t... I, class... In, std::size_t... O, class... Out>
class StridedKernel<B, IndexedTuple<std::index_sequence<I...>, In...>,
                    IndexedTuple<std::index_sequence<O...>, Out...>> {
  static constexpr std::size_t input_count = sizeof...(In);
  static constexpr std::size_t operand_count = input_count + sizeof...(Out);

  // As in packets, a thread moves about 96 bytes, in at most 16 calls of the body.
  static constexpr std::size_t bytes_per_step =
      element_sizes<typename B::Inputs>.sum + element_sizes<typename B::Outputs>.sum;
  static constexpr int max_steps =
      static_cast<int>(std::bit_floor(std::clamp<std::size_t>(96 / bytes_per_step, 1, 16)));

  /// So many neighbouring threads write one sector, and take turns to warm it.
  static constexpr int per_sector = static_cast<int>(
      std::max<std::size_t>(sector_bytes / element_sizes<typename B::Outputs>.widest, 1));

 public:
  StridedKernel(const B& body, const Plan& plan)
      : StridedKernel(body, plan, arrange_steps(plan, max_steps)) {}

  template <class Space>
  void launch(const Space& exec, const std::string& label) const {
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::uint32_t>,
                                       Kokkos::LaunchBounds<team_threads>>;
    launch_kernel(label, Policy(exec, 0, thread_count_), *this);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint32_t thread) const {
    const Start start = starts_.offsets(thread);
    const std::int32_t after =
        last_index_ - static_cast<std::int32_t>(start[std::size_t{operand_count}]);
    if (after < 0) return;
    auto steps = static_cast<std::uint32_t>(after);
    step_.split(steps);
    const int last = Kokkos::min(static_cast<int>(steps), last_step_);
    // Steps beyond the last repeat it, because a branch for each load would cost more than the
    // load.
    const auto spot = [&](std::size_t operand, int k) {
      return Spot{strides_[operand], Kokkos::min(k, last)};
    };

    // Warming comes first, or the compiler would let it wait for the loads.
    const Targets targets{{starting_at(get<O>(targets_), start[input_count + O])}...};
    KUFUNC_DO_NOT_UNROLL
    for (auto k = static_cast<int>(thread % per_sector); warms_ && k <= last; k += per_sector)
      (get<O>(targets).warm(spot(input_count + O, k)), ...);

    [[maybe_unused]] const Sources sources{{starting_at(get<I>(sources_), start[I])}...};
    Kokkos::Array<Slot<typename B::Inputs>, max_steps> loaded;
    KUFUNC_UNROLL
    for (int k = 0; k < max_steps; ++k)
      loaded[k] = typename B::Inputs{{get<I>(sources).at(spot(I, k))}...};

    KUFUNC_UNROLL
    for (int k = 0; k < max_steps; ++k) {
      if (k > last || !is_selected(body_, loaded[k].value)) continue;
      const typename B::Outputs outputs = body_(loaded[k].value);
      (get<O>(targets).store(Spot{strides_[input_count + O], k}, get<O>(outputs)), ...);
    }
  }

 private:
  using Sources = Tuple<Source<In, TakesScalars<B>>...>;
  using Targets = Tuple<Target<Out>...>;

  /// An offset in each operand, and then the index along the axis of the steps.
  using Start = Offsets<operand_count + 1>;

  StridedKernel(const B& body, const Plan& plan, const Stepping& stepping)
      : sources_{{Source<In, TakesScalars<B>>(plan.operands[I])}...},
        targets_{{Target<Out>(plan.operands[input_count + O])}...},
        last_index_(static_cast<std::int32_t>(plan.extents[stepping.axis] - 1)),
        step_(stepping.step),
        last_step_(static_cast<int>(stepping.count - 1)),
        warms_(writes_between_gaps(plan)),
        body_(body) {
    const auto strides_of = [&](int axis, std::int64_t step) {
      Start strides;
      for (std::size_t i = 0; i < operand_count; ++i)
        strides[i] = static_cast<Offset>(step * plan.operands[i].strides[axis]);
      strides[operand_count] = axis == stepping.axis ? static_cast<Offset>(step) : 0;
      return strides;
    };
    strides_ = strides_of(stepping.axis, stepping.step);
    for (const SubAxis& digit : std::span(stepping.digits).first(plan.extents.size() + 1)) {
      starts_.append_axis(digit.extent, strides_of(digit.axis, digit.step));
      thread_count_ *= static_cast<std::uint32_t>(digit.extent);
    }
  }

  Sources sources_;
  Targets targets_;
  Start strides_{};
  std::int32_t last_index_;
  Divider step_;
  int last_step_;
  bool warms_;
  std::uint32_t thread_count_ = 1;
  Indexer<operand_count + 1, Offset, max_rank + 1> starts_;
  B body_;
};

}  // namespace kufunc::detail
