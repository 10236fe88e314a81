#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/map/device/row_kernel.hpp>
#include <kufunc/engine/map/device/strided_kernel.hpp>
#include <kufunc/engine/map/device/tile_kernel.hpp>

#include <string_view>

namespace kufunc::detail {

/// Which kernels to compile for a body. The strided one handles any plan, and suffices where code
/// size matters more than speed.
enum class Kernels : std::uint8_t { all, strided_only };

template <Kernels kernels, class Space, Body B>
void launch_piece(const Space& exec, std::string_view name, const Plan& plan, const B& body) {
  constexpr int width = kernels == Kernels::all ? packet_width<B> : 1;
  constexpr int area = kernels == Kernels::all ? tile_area<B> : 0;
  const Strategy strategy = choose_device_strategy(plan, width, area);
  const std::string label = kernel_label(name, to_string(strategy));

  if constexpr (width > 1) {
    if (strategy == Strategy::packets) return RowKernel<B, width>(body, plan).launch(exec, label);
  }
  if constexpr (area > 0) {
    if (strategy == Strategy::tiles)
      return TileKernel<B>(body, plan, arrange_tiles(plan, area)).launch(exec, label);
  }
  StridedKernel<B>(body, plan).launch(exec, label);
}

/// The kernels are plain Kokkos, so they also run, slowly, on a host space. Tests rely on that.
template <Kernels kernels = Kernels::all, class Space, Body B>
void launch_on_device(const Space& exec, std::string_view name, const Plan& plan, const B& body) {
  if (fits_32_bits(plan) && !rereads_from_memory(plan))
    return launch_piece<kernels>(exec, name, plan, body);
  for_each_launch(plan, [&](const Plan& piece) { launch_piece<kernels>(exec, name, piece, body); });
}

}  // namespace kufunc::detail
