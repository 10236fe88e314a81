#pragma once

#include <kufunc/backend/capture.hpp>
#include <kufunc/views/detail/as_operand.hpp>

#include <concepts>
#include <string>
#include <type_traits>

// Keeps the two sides of a Kokkos::DualView in step with a call on `Space`.
namespace kufunc::detail {

/// Whether `Space` takes the device's side. Any other space reaches, or stages, the host's.
template <class Space, class Dual>
concept TakesDeviceSide = std::same_as<Space, typename Dual::t_dev::execution_space>;

template <class Space, DualArray Dual>
auto side_for(const Dual& dual) {
  if constexpr (TakesDeviceSide<Space, Dual>) {
    return dual.view_device();
  } else {
    return dual.view_host();
  }
}

[[noreturn]] void throw_stale_dual_view(const std::string& label);

/// Brings `Space`'s side up to date. An output needs that too, since a call may write only a part.
/// Copies of a DualView share their flags, and Kokkos's functions need one that is not const.
template <class Space, DualArray Dual>
void synchronise([[maybe_unused]] const Space& exec, const Dual& dual) {
  if (!(TakesDeviceSide<Space, Dual> ? dual.need_sync_device() : dual.need_sync_host())) return;
  if constexpr (std::is_const_v<typename Dual::t_dev::value_type>) {
    throw_stale_dual_view(dual.view_device().label());
  } else if constexpr (TakesDeviceSide<Space, Dual>) {
    refuse_capture(&exec, dual.view_device().label(),
                   "this DualView is out of date on the device; synchronise it first");
    Dual(dual).sync_device(exec);
  } else {
    refuse_any_capture(dual.view_device().label(),
                       "this DualView is out of date on the host; synchronise it first");
    // Any of the device's instances may have written it, so this has to fence them all.
    Dual(dual).sync_host();
  }
}

template <class Space, DualArray Dual>
void mark_modified(const Dual& dual) {
  if constexpr (TakesDeviceSide<Space, Dual>) {
    Dual(dual).modify_device();
  } else {
    Dual(dual).modify_host();
  }
}

}  // namespace kufunc::detail
