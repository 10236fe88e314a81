#pragma once

#include <Kokkos_Macros.hpp>

#include <concepts>
#include <cstdint>

namespace kufunc::device {

struct Dim3 {
  int x, y, z;
};

/// Made from one to three integers of any type; those left out are 1.
struct Size3 {
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Size3(X first, Y second = 1, Z third = 1)
      : x(static_cast<std::int64_t>(first)),
        y(static_cast<std::int64_t>(second)),
        z(static_cast<std::int64_t>(third)) {}

  std::int64_t x, y, z;
};

/// Numba's `kernel[grid, block, stream, shared_bytes]`, without the stream.
struct LaunchShape {
  template <std::integral Bytes = int>
  constexpr LaunchShape(Size3 blocks, Size3 threads, Bytes bytes = 0)
      : grid(blocks), block(threads), shared_bytes(static_cast<std::int64_t>(bytes)) {}

  Size3 grid;                 ///< up to 2^31 - 2 blocks
  Size3 block;                ///< 1 to 1024 threads
  std::int64_t shared_bytes;  ///< for dynamic shared arrays
};

}  // namespace kufunc::device
