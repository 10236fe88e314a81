#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/backend/memory.hpp>

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// Uninitialised bytes that belong to one call while it launches its kernels. They are then kept
/// for a later call on the same instance, whose kernels run after those, so nothing has to wait.
class Workspace {
 public:
  /// With no bytes it does nothing.
  Workspace(Executor exec, std::int64_t bytes);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  std::byte* data() const { return block_.buffer.get(); }

  static void release(Executor exec);

  /// Tells apart instances whose kernels may still be running. It does not keep the instance, whose
  /// stream its owner may destroy.
  struct Queue {
    const void* stream = nullptr;
    std::uint32_t id = 0;
    friend bool operator==(const Queue&, const Queue&) = default;
  };
  struct Block {
    Queue queue;
    std::int64_t bytes = 0;
    Buffer buffer;
  };

 private:
  Block block_;
};

}  // namespace kufunc::detail
