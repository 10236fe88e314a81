#pragma once

#include <cstdint>

namespace kufunc::detail {

/// The numbers that suit an NVIDIA H100, on which they were measured.
struct H100Tuning {
  static constexpr int warp_size = 32;
  /// The device runs this many threads at once. Numbers that fix the order of a sum use this one,
  /// so that all devices of a backend give the same bits; the others ask `resident_threads`.
  static constexpr std::int64_t resident_threads = std::int64_t{1} << 18;
};

/// The table for this build's device. A host uses it too, when the tests run device kernels there.
using DeviceTuning = H100Tuning;

}  // namespace kufunc::detail
