#include "heap.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <new>

namespace kufunc::test::heap {
namespace {

constexpr std::size_t min_large_bytes = 1024;

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

/// Counts down to the first refusal, and is negative after it.
std::atomic<std::int64_t> allowance = unlimited;
std::atomic<std::int64_t> live = 0;

void* try_allocate(std::size_t bytes, std::align_val_t alignment = {}) noexcept {
  if (bytes >= min_large_bytes && allowance.fetch_sub(1, std::memory_order_relaxed) <= 0)
    return nullptr;
  void* memory = nullptr;
  const auto least = std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  if (posix_memalign(&memory, least, std::max<std::size_t>(bytes, 1)) != 0) return nullptr;
  // Relaxed, so that ThreadSanitizer does not take an allocation for synchronisation.
  live.fetch_add(1, std::memory_order_relaxed);
  return memory;
}

void* allocate(std::size_t bytes, std::align_val_t alignment = {}) {
  if (void* const memory = try_allocate(bytes, alignment)) return memory;
  throw std::bad_alloc();
}

// Not inlined, or g++ warns that `free` does not match `new`.
[[gnu::noinline]] void release(void* memory) noexcept {
  if (memory != nullptr) live.fetch_sub(1, std::memory_order_relaxed);
  std::free(memory);
}

}  // namespace

void refuse_after(std::int64_t large_allocations) { allowance = large_allocations; }
bool relent() { return allowance.exchange(unlimited) < 0; }
std::int64_t live_allocations() { return live; }

}  // namespace kufunc::test::heap

// A device has its own heap, and its compiler would take these for device functions.
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
// A sanitizer has its own of every form, so none may be left to forward to another.
// NOLINTBEGIN(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
// clang-format off
namespace heap = kufunc::test::heap;
using Alignment = std::align_val_t;
void* operator new(std::size_t n) { return heap::allocate(n); }
void* operator new[](std::size_t n) { return heap::allocate(n); }
void* operator new(std::size_t n, Alignment a) { return heap::allocate(n, a); }
void* operator new[](std::size_t n, Alignment a) { return heap::allocate(n, a); }
void* operator new(std::size_t n, const std::nothrow_t&) noexcept { return heap::try_allocate(n); }
void* operator new[](std::size_t n, const std::nothrow_t&) noexcept { return heap::try_allocate(n); }
void* operator new(std::size_t n, Alignment a, const std::nothrow_t&) noexcept { return heap::try_allocate(n, a); }
void operator delete(void* p) noexcept { heap::release(p); }
void operator delete[](void* p) noexcept { heap::release(p); }
void operator delete(void* p, std::size_t) noexcept { heap::release(p); }
void operator delete[](void* p, std::size_t) noexcept { heap::release(p); }
void operator delete(void* p, Alignment) noexcept { heap::release(p); }
void operator delete[](void* p, Alignment) noexcept { heap::release(p); }
void operator delete(void* p, std::size_t, Alignment) noexcept { heap::release(p); }
void operator delete[](void* p, std::size_t, Alignment) noexcept { heap::release(p); }
void operator delete(void* p, Alignment, const std::nothrow_t&) noexcept { heap::release(p); }
// clang-format on
// NOLINTEND(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
#endif
