#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/device_map.hpp>
#include <kufunc/engine/map/device/row_kernel.hpp>
#include <kufunc/engine/map/device/stencil_kernel.hpp>
#include <kufunc/engine/map/device/strided_kernel.hpp>
#include <kufunc/engine/map/device/tile_kernel.hpp>

#include <cstdint>
#include <string>

// The only device code that is compiled for each body.
namespace kufunc::detail {

/// Which kernels to compile for a body. The strided one handles any plan, so the others only add
/// speed, and each adds compile time.
enum class Kernels : std::uint8_t {
  all,
  compact,  ///< packets, and a strided kernel with less unrolling
  strided_only,
};

template <class Space, Kernels kernels, Body B>
struct CompiledKernels {
  static constexpr int width = kernels == Kernels::strided_only ? 1 : packet_width<B>;
  static constexpr bool has_tiles = kernels == Kernels::all && tile_area<B> > 0;
  static constexpr bool has_stencil =
      kernels == Kernels::all && B::Inputs::size >= DeviceTuning::Map::min_stencil_points;
  static constexpr int max_steps = kernels == Kernels::compact
                                       ? DeviceTuning::Map::max_elements_per_compact_thread
                                       : DeviceTuning::Map::max_elements_per_thread;

  static void launch(Executor executor, const std::string& label,
                     [[maybe_unused]] Strategy strategy, const Plan& plan, const void* erased) {
    const Space& exec = *std::get<const Space*>(executor);
    const B& body = *static_cast<const B*>(erased);
    if constexpr (width > 1) {
      if (strategy == Strategy::packets) return RowKernel<B, width>(body, plan).launch(exec, label);
    }
    if constexpr (has_tiles) {
      if (strategy == Strategy::tiles) return TileKernel<B>(body, plan).launch(exec, label);
    }
    if constexpr (has_stencil) {
      if (strategy == Strategy::stencil) return StencilKernel<B>(body, plan).launch(exec, label);
    }
    StridedKernel<B, max_steps>(body, plan).launch(exec, label);
  }
};

/// The kernels are plain Kokkos, so they also run, slowly, on a host space. Tests rely on that.
template <class Space, Kernels kernels = Kernels::all, Body B>
DeviceLoop make_device_loop(const B& body) {
  using Compiled = CompiledKernels<Space, kernels, B>;
  return {&Compiled::launch, &body, Compiled::width, Compiled::has_tiles, Compiled::has_stencil};
}

}  // namespace kufunc::detail
