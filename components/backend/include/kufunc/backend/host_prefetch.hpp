#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

KUFUNC_BEGIN_VECTOR_LOOPS

namespace kufunc::detail {

/// The values are `__builtin_prefetch`'s. A whole block would flood the first level; asking for the
/// second made buffered calls a third faster on an EPYC.
enum class CacheLevel : std::uint8_t { first = 3, second = 2 };

/// Asks for the byte `offset` past `base`. It need not exist, so the address is an integer.
template <CacheLevel level = CacheLevel::second>
[[gnu::always_inline]] inline void prefetch_line(const void* base, std::int64_t offset) {
  const auto address = reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(offset);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, static_cast<int>(level));
  // Without this, g++ finds that a caller which only prefetches has no effect, and drops it.
  asm volatile("");
}

template <CacheLevel level = CacheLevel::second>
void prefetch_bytes(const void* base, std::int64_t offset, std::int64_t bytes) {
  for (std::int64_t at = 0; at < bytes; at += HostTuning::cache_line)
    prefetch_line<level>(base, offset + at);
}

/// Prefetches for a loop that reads an array in order, and is now at these `count` elements.
template <class T>
void read_ahead(const T* now, std::int64_t count) {
  prefetch_bytes<CacheLevel::first>(now, HostTuning::Prefetch::distance,
                                    count * std::int64_t{sizeof(T)});
}

/// Calls `visit(i)` for `count` items of about `Bytes` each, in any order. Before each batch of
/// them it calls `prepare(first, batch)`, which is to read ahead.
template <std::size_t Bytes, class Prepare, class Visit>
void stream_through(std::int64_t count, const Prepare& prepare, const Visit& visit) {
  constexpr std::int64_t batch =
      std::max<std::int64_t>(HostTuning::Prefetch::batch_bytes / std::int64_t{Bytes}, 1);
  for (std::int64_t first = 0; first < count; first += batch) {
    prepare(first, batch);
    const std::int64_t last = std::min(first + batch, count);
    KUFUNC_INDEPENDENT_ITERATIONS
    for (std::int64_t i = first; i < last; ++i) visit(i);
  }
}

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
