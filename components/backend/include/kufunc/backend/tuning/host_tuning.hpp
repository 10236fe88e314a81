#pragma once

#include <cstdint>

namespace kufunc::detail {

/// The numbers that suit a server's processor. They were measured on an AMD EPYC and an Intel Xeon.
struct HostTuning {
  static constexpr std::int64_t cache_line = 64;
};

}  // namespace kufunc::detail
