#pragma once

#include <kufunc/backend/executor.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

// Kokkos's memory operations, for compiled code that holds only an Executor.
namespace kufunc::detail {

/// Temporary bytes in an executor's own memory space. Releasing a device's waits for it.
using Buffer = std::shared_ptr<std::byte>;

Buffer allocate_buffer(Executor exec, const std::string& label, std::int64_t bytes);

/// An instance on the GPU whose memory holds `address`: the default one, unless the process uses
/// several GPUs.
Kokkos::DefaultExecutionSpace device_holding(const void* address);

/// An address in the memory space of an executor.
struct Endpoint {
  Executor side;
  std::byte* data;
};

/// Copies bytes between host and device, after the work on the device's side.
void start_transfer(Endpoint from, Endpoint to, std::int64_t bytes);

/// The same, and waits.
void transfer_bytes(const std::string& label, Endpoint from, Endpoint to, std::int64_t bytes);

void fence(Executor exec, const std::string& label);

}  // namespace kufunc::detail
