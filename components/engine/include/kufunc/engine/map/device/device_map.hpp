#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/engine/layout/plan.hpp>

#include <string>
#include <string_view>

namespace kufunc::detail {

/// A body's device kernels, with their types erased.
struct DeviceLoop {
  /// The plan must fit 32 bits, and the body must have a kernel for the strategy.
  void (*launch)(Executor exec, const std::string& label, Strategy strategy, const Plan& plan,
                 const void* body);
  const void* body;
  int packet_width;  ///< 1 if there is no packet kernel
  bool has_tiles;
  bool has_stencil;
};

/// Cuts a plan into launches, and picks a kernel for each. If `may_copy`, a loop without a tile
/// kernel gets large inputs whose layout disagrees transposed into a workspace, piece by piece.
void launch_on_device(Executor exec, std::string_view name, const Plan& plan,
                      const DeviceLoop& loop, bool may_copy);

}  // namespace kufunc::detail
