#pragma once

#include <kufunc/core/divider.hpp>
#include <kufunc/device/launch_shape.hpp>

#include <cstdint>
#include <string_view>

namespace kufunc::detail {

template <class Parameter>
struct KernelParameter;

/// A three-dimensional extent, which maps a league rank or a team rank to its coordinates.
class Box {
 public:
  explicit Box(device::Size3 size) : x_(size.x), y_(size.y), z_(static_cast<int>(size.z)) {}

  KOKKOS_FORCEINLINE_FUNCTION device::Dim3 size() const {
    return {static_cast<int>(x_.divisor()), static_cast<int>(y_.divisor()), z_};
  }
  KOKKOS_FORCEINLINE_FUNCTION int count() const { return size().x * size().y * z_; }

  KOKKOS_FORCEINLINE_FUNCTION device::Dim3 locate(int rank) const {
    auto rest = static_cast<std::uint32_t>(rank);
    const auto x = static_cast<int>(x_.split(rest));
    const auto y = static_cast<int>(y_.split(rest));
    return {x, y, static_cast<int>(rest)};
  }

 private:
  Divider x_;
  Divider y_;
  int z_;
};

struct LaunchGeometry {
  Box grid;
  Box block;
  int static_bytes;
  int dynamic_bytes;
};

/// What a kernel's parameters need of a block's scratch.
struct ScratchNeeds {
  std::int64_t static_bytes = 0;
  std::int64_t bytes_per_thread = 0;  ///< only on a host
};

/// Throws ValueError for what no launch may ask, and for more than `shared_limit` bytes.
void check_launch(std::string_view name, const device::LaunchShape& shape, ScratchNeeds needs,
                  std::int64_t shared_limit);

/// Throws ValueError if the kernel can have only fewer threads in a block, or blocks in a grid.
void check_threads(std::string_view name, int threads, int limit);
void check_resident(std::string_view name, int blocks, int limit);

}  // namespace kufunc::detail
