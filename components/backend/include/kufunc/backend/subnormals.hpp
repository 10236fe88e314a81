#pragma once

#include <cstdint>

// A program that is linked with -ffast-math starts with the processor flushing subnormals to zero.
namespace kufunc::detail {

/// Whether the calling thread flushes them.
bool flushes_subnormals();

/// If `wanted`, the calling thread keeps subnormals while this lives.
class KeepSubnormals {
 public:
  explicit KeepSubnormals(bool wanted);
  ~KeepSubnormals();
  KeepSubnormals(const KeepSubnormals&) = delete;
  KeepSubnormals& operator=(const KeepSubnormals&) = delete;

 private:
  std::uint64_t cleared_;  ///< the bits of the control register that were set before
};

}  // namespace kufunc::detail
