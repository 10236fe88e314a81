#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>

namespace kufunc::detail {

/// Whether an instance's kernels are being recorded in a graph instead of run.
enum class CaptureState : std::uint8_t { none, active, invalidated };

/// A backend without graphs reports this. Tests set it, to follow a capture without a device.
inline thread_local CaptureState simulated_capture = CaptureState::none;

/// The answers that are right for any execution space. A specialisation of `Backend` derives from
/// this, and hides the members that it can improve on.
template <class Space>
struct PortableBackend {
  /// Whether a kernel has ended when its launch returns.
  static constexpr bool is_synchronous = false;

  /// Whether Kokkos may pass a large functor through one constant buffer for each device, which
  /// makes a launch wait for other streams, unless the policy asks it not to.
  static constexpr bool may_share_constant_buffer = true;

  /// From this size on, Kokkos passes a functor and its policy through a buffer of the instance's.
  static constexpr std::size_t max_argument_bytes = std::numeric_limits<std::size_t>::max();

  /// Whether `ResidentGrid` can launch blocks that all run at once.
  static constexpr bool has_resident_grid = false;

  /// Whether Kokkos has atomics, by locks, for a type that the hardware cannot swap.
  static constexpr bool has_locked_atomics = true;

  /// Whether the backend has the functions of vendor_sort.hpp.
  static constexpr bool has_radix_sort = false;

  /// No device of this backend has a larger `intrinsics::lane_count`.
  static constexpr int max_warp_size = 1;

  /// A number from 0 that tells this instance's device from the others.
  static int device(const Space& exec) {
    namespace tools = Kokkos::Tools::Experimental;
    return static_cast<int>(tools::identifier_from_devid(tools::device_id(exec)).device_id);
  }

  /// The `intrinsics::lane_count` of this instance's device.
  static int warp_size(const Space& /*exec*/) { return 1; }

  /// The size of the device's last level of cache, or 0 if it is not known.
  static std::int64_t cache_bytes(const Space& /*exec*/) { return 0; }

  /// Whether the calling thread is inside a kernel of this instance, so that a launch or a fence
  /// would wait for itself.
  static bool is_nested(const Space& /*exec*/) { return false; }

  static CaptureState capture_state(const Space& /*exec*/) { return simulated_capture; }

  /// Whether a fence of the whole device is known to invalidate a capture, on whichever instance.
  static bool is_any_capturing() { return simulated_capture != CaptureState::none; }
};

template <class Space>
struct Backend : PortableBackend<Space> {};

}  // namespace kufunc::detail
