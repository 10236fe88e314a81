#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/backend/pool.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

// Kokkos's memory operations, for compiled code that holds only an Executor. Each throws during a
// graph capture, unless its caller has done so earlier with a better reason.
namespace kufunc::detail {

/// An instance on the GPU whose memory holds `address`: the default one, unless the process uses
/// several GPUs.
Kokkos::DefaultExecutionSpace device_holding(const void* address);

/// Whether `address` is in a GPU's own memory. It is false if the backend cannot tell.
bool is_device_address(const void* address);

/// An address in the memory space of an executor.
struct Endpoint {
  Executor side;
  std::byte* data;
};

/// Copies bytes between host and device, after the work on the device's side.
void start_transfer(Endpoint from, Endpoint to, std::int64_t bytes);

/// Copies as `start_transfer` does, and fences the device. Many bytes pass through pinned buffers,
/// which it keeps for its next transfer.
class Transfers {
 public:
  /// Allocates what a transfer of this size needs.
  void reserve(std::int64_t bytes);
  void run(const std::string& label, Endpoint from, Endpoint to, std::int64_t bytes);

 private:
  std::optional<Pool::Lease> pinned_;
};

inline void transfer_bytes(const std::string& label, Endpoint from, Endpoint to,
                           std::int64_t bytes) {
  Transfers().run(label, from, to, bytes);
}

/// Fences the instance, unless the call is nested in one of its kernels.
void fence(Executor exec, const std::string& label);

}  // namespace kufunc::detail
