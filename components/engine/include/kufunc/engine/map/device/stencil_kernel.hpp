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
#include <string>

namespace kufunc::detail {

/// The `stencil` strategy, for inputs that are one array shifted this way and that. A team takes a
/// brick of the plan, so that the neighbours which its threads share are read from their own cache.
/// A warp lies along x, and each thread steps along y.
template <Body B, class Inputs = B::Inputs, class Outputs = B::Outputs>
class StencilKernel;

template <Body B, std::size_t... I, class... In, std::size_t... O, class... Out>
class StencilKernel<B, IndexedTuple<std::index_sequence<I...>, In...>,
                    IndexedTuple<std::index_sequence<O...>, Out...>> {
  using Tuning = DeviceTuning::Map;
  static constexpr std::size_t input_count = sizeof...(In);
  static constexpr std::size_t operand_count = input_count + sizeof...(Out);
  static constexpr int steps = static_cast<int>(std::bit_floor(std::clamp<std::size_t>(
      Tuning::stencil_bytes_per_thread / element_sizes<typename B::Inputs>.sum, 1,
      Tuning::max_stencil_steps)));

 public:
  StencilKernel(const B& body, const Plan& plan)
      : sources_{{Source<In, TakesScalars<B>>(plan.operands[I])}...},
        targets_{{Target<Out>(plan.operands[input_count + O])}...},
        bricks_(arrange_bricks(plan, steps)),
        body_(body) {
    for (std::size_t i = 0; i < operand_count; ++i) {
      const Strides& own = plan.operands[i].strides;
      strides_[i] = {static_cast<Offset>(own[0]), static_cast<Offset>(own[1]),
                     static_cast<Offset>(own[plan.rank() - 1])};
    }
  }

  template <class Space>
  void launch(const Space& exec, const std::string& label) const {
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::uint32_t>,
                                       RegistersForTeams<Tuning::min_resident_stencil_teams>>;
    launch_kernel(label, *this, [&] { return Policy(exec, 0, bricks_.count * team_threads); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint32_t thread) const {
    constexpr std::uint32_t warp = DeviceTuning::warp_size;
    const std::uint32_t own_warp = thread % team_threads / warp;
    const bool is_deep = bricks_.depth > 1;
    std::uint32_t z = thread / team_threads;
    const std::uint32_t x = bricks_.along_x.split(z) * warp + thread % warp;
    const std::uint32_t y =
        bricks_.along_y.split(z) * bricks_.height + (is_deep ? 0 : own_warp * steps);
    z = z * bricks_.depth + (is_deep ? own_warp : 0);
    if (x >= bricks_.x_extent || y >= bricks_.y_extent || z >= bricks_.z_extent) return;

    const auto start = [&](std::size_t i) {
      return x * strides_[i][0] + y * strides_[i][1] + z * strides_[i][2];
    };
    // Steps beyond the last repeat it, so that no load waits for a branch.
    const auto last = static_cast<int>(bricks_.y_extent - 1 - y);
    const auto access = [&](std::size_t i, int k) {
      return ElementAccess{strides_[i][1], k == 0 ? 0 : Kokkos::min(k, last)};
    };
    const Sources sources{{starting_at(get<I>(sources_), start(I))}...};
    Kokkos::Array<Slot<typename B::Outputs>, steps> results;
    Kokkos::Array<bool, steps> is_wanted;
    KUFUNC_UNROLL
    for (int k = 0; k < steps; ++k) {
      const typename B::Inputs inputs{{get<I>(sources).at(access(I, k))}...};
      is_wanted[k] = (PureBody<B> || k <= last) && is_selected(body_, inputs);
      if (is_wanted[k]) results[k] = body_(inputs);
    }
    const Targets targets{{starting_at(get<O>(targets_), start(input_count + O))}...};
    KUFUNC_UNROLL
    for (int k = 0; k < steps; ++k) {
      if (k <= last && is_wanted[k])
        (get<O>(targets).store(access(input_count + O, k), get<O>(results[k].value)), ...);
    }
  }

 private:
  using Sources = Tuple<Source<In, TakesScalars<B>>...>;
  using Targets = Tuple<Target<Out>...>;

  Sources sources_;
  Targets targets_;
  Kokkos::Array<Offsets<3>, operand_count> strides_;  ///< with two axes, z is always 0
  Bricks bricks_;
  B body_;
};

}  // namespace kufunc::detail
