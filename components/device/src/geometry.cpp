#include <kufunc/core/errors.hpp>
#include <kufunc/core/shape.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/device/detail/geometry.hpp>

#include <algorithm>
#include <limits>

namespace kufunc::detail {
namespace {

/// CUDA's and HIP's limit for a block, kept on a host too so that a kernel stays portable.
constexpr int max_threads = 1024;

/// Kokkos refuses one more, although CUDA and HIP would take it.
constexpr int max_blocks = std::numeric_limits<int>::max() - 1;

/// A GPU gives a thread at most 512 KiB. This keeps a full block within Kokkos's scratch on a host.
constexpr std::int64_t max_bytes_per_thread = 16 << 10;

Shape as_shape(device::Size3 size) { return {size.x, size.y, size.z}; }

/// The count is a double, which cannot overflow. It is -1 if an extent is negative.
double count_of(device::Size3 size) {
  if (std::min({size.x, size.y, size.z}) < 0) return -1;
  return static_cast<double>(size.x) * static_cast<double>(size.y) * static_cast<double>(size.z);
}

}  // namespace

void check_launch(std::string_view name, const device::LaunchShape& shape, ScratchNeeds needs,
                  std::int64_t shared_limit) {
  if (count_of(shape.block) < 1 || count_of(shape.block) > max_threads) {
    throw ValueError(concat(name, ": a block has 1 to ", max_threads, " threads, and not ",
                            as_shape(shape.block)));
  }
  if (count_of(shape.grid) < 0 || count_of(shape.grid) > max_blocks) {
    throw ValueError(
        concat(name, ": a grid has 0 to 2^31 - 2 blocks, and not ", as_shape(shape.grid)));
  }
  if (shape.shared_bytes < 0 || shape.shared_bytes > shared_limit - needs.static_bytes) {
    throw ValueError(concat(name, ": the launch asks for ", needs.static_bytes,
                            " bytes of static and ", shape.shared_bytes,
                            " of dynamic shared memory, and a block has ", shared_limit));
  }
  if (needs.bytes_per_thread > max_bytes_per_thread) {
    throw ValueError(concat(name, ": each thread keeps ", needs.bytes_per_thread,
                            " bytes, and the limit is ", max_bytes_per_thread));
  }
}

void check_threads(std::string_view name, int threads, int limit) {
  if (threads <= limit) return;
  throw ValueError(concat(
      name, ": a block of ", threads,
      " threads is too large; with this kernel's registers and shared memory, the device takes ",
      limit));
}

void check_resident(std::string_view name, int blocks, int limit) {
  if (blocks <= limit) return;
  throw ValueError(concat(name, ": a cooperative launch of ", blocks, " blocks is too large; ",
                          limit, " can run at once"));
}

}  // namespace kufunc::detail
