#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/backend/memory.hpp>
#include <kufunc/backend/pool.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

// Temporaries and results, from the pool of an executor's own memory.
namespace kufunc::detail {

/// Uninitialised bytes that belong to one call while it launches its kernels, all on `exec`. It may
/// be destroyed while they still run.
class Workspace {
 public:
  /// With no bytes it does nothing. Tools see the label if the pool has to allocate.
  Workspace(Executor exec, std::int64_t bytes, std::string_view label = "kufunc::workspace")
      : lease_(bytes == 0 ? Pool::Lease() : take(exec, bytes, label)) {}

  std::byte* data() const { return lease_.data(); }

 private:
  static Pool::Lease take(Executor exec, std::int64_t bytes, std::string_view label);

  Pool::Lease lease_;
};

/// Uninitialised host memory that a device copies at full speed. Its transfers have to end before
/// the lease does.
Pool::Lease take_pinned_memory(std::int64_t bytes);

/// Uninitialised memory for `exec`'s next work, which any instance may use after that.
std::shared_ptr<void> take_result_memory(Executor exec, std::string_view label, std::int64_t count,
                                         std::int64_t element_size);

}  // namespace kufunc::detail
