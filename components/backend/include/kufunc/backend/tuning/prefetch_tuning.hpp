#pragma once

#include <cstdint>

namespace kufunc::detail {

struct HostPrefetchTuning {
  /// A loop prefetches this many bytes ahead of where it reads. The processor's own prefetch stops
  /// at every page; on an EPYC, this distance made a sum a quarter faster.
  static constexpr std::int64_t distance = 2048;
  /// A streaming loop handles this many bytes between two rounds of prefetches, which leaves its
  /// inner loop long enough to vectorise.
  static constexpr std::int64_t batch_bytes = 512;
};

}  // namespace kufunc::detail
