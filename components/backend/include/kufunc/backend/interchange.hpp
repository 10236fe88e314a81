#pragma once

#include <kufunc/backend/backend.hpp>

#include <concepts>
#include <cstdint>
#include <optional>

// How DLPack names this build's memories and streams.
namespace kufunc::detail {

/// These have the values of DLPack's `DLDeviceType`, whose header kufunc's libraries do not need.
enum class MemoryKind : std::uint8_t {
  unknown = 0,
  host = 1,
  cuda = 2,
  cuda_pinned = 3,
  hip = 10,
  hip_pinned = 11,
  cuda_managed = 13,
  sycl = 14,
};

template <class Memory>
consteval MemoryKind kind_of_memory() {
  using enum MemoryKind;
#if defined(KOKKOS_ENABLE_CUDA)
  if (std::same_as<Memory, Kokkos::CudaSpace>) return cuda;
  if (std::same_as<Memory, Kokkos::CudaUVMSpace>) return cuda_managed;
  if (std::same_as<Memory, Kokkos::CudaHostPinnedSpace>) return cuda_pinned;
#elif defined(KOKKOS_ENABLE_HIP)
  if (std::same_as<Memory, Kokkos::HIPSpace> || std::same_as<Memory, Kokkos::HIPManagedSpace>)
    return hip;
  if (std::same_as<Memory, Kokkos::HIPHostPinnedSpace>) return hip_pinned;
#elif defined(KOKKOS_ENABLE_SYCL)
  if (std::same_as<Memory, Kokkos::SYCLDeviceUSMSpace>) return sycl;
  if (std::same_as<Memory, Kokkos::SYCLSharedUSMSpace>) return sycl;
#endif
  return Kokkos::SpaceAccessibility<Kokkos::HostSpace, Memory>::accessible ? host : unknown;
}

constexpr bool is_host_memory(MemoryKind kind) {
  using enum MemoryKind;
  return kind == host || kind == cuda_pinned || kind == hip_pinned;
}

/// Whether memory of the kind `given` may pass for `wanted`.
constexpr bool serves_as(MemoryKind given, MemoryKind wanted) {
  using enum MemoryKind;
  if (given == cuda_managed && (wanted == host || wanted == cuda)) return true;
  return given == wanted || (wanted == host && is_host_memory(given));
}

constexpr bool is_on_one_gpu(MemoryKind kind) {
  return !is_host_memory(kind) && kind != MemoryKind::cuda_managed;
}

/// DLPack's number for the device of Kokkos's default instance.
int default_device_number();

/// The number of the GPU whose memory holds `address`, or else that one.
int device_number_of(const void* address);

/// The instance's stream, as `__dlpack__` takes it. There is none where DLPack has no such number.
std::optional<std::intptr_t> stream_number(const Kokkos::DefaultExecutionSpace& exec);

/// Makes a consumer's stream, by default the legacy one, wait for the instance's work so far.
void order_stream_after(const Kokkos::DefaultExecutionSpace& exec,
                        std::optional<std::intptr_t> stream);

/// Waits for every stream of every device.
void wait_for_devices();

}  // namespace kufunc::detail
