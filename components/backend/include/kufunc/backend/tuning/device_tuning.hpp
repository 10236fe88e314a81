#pragma once

#include <kufunc/backend/tuning/h100_tuning.hpp>

#include <cstddef>
#include <cstdint>

// Tables for other devices change only what their hardware demands.
namespace kufunc::detail {

/// AMD's GPUs for data centres, gfx90a and gfx942. Nothing here was measured.
struct AmdTuning : H100Tuning {
  static constexpr int warp_size = 64;

  struct Map : H100Tuning::Map {
    static constexpr int sector_bytes = 64;
  };

  struct Scan : H100Tuning::Scan {
    static constexpr std::size_t one_pass_run_bytes = 92;
  };

  struct Slices : H100Tuning::Slices {
    /// A compute unit has 64 KiB of scratch, which should hold two teams.
    static constexpr std::int64_t max_group_bytes = 31 << 10;
  };
};

/// A device with narrow warps and 32 KiB of scratch for a team, which is all that Kokkos promises
/// with SYCL. Nothing here was measured.
struct SmallDeviceTuning : H100Tuning {
  static constexpr int warp_size = 16;
  static constexpr std::int64_t resident_threads = std::int64_t{1} << 16;

  struct Map : H100Tuning::Map {
    static constexpr std::size_t max_level_0_bytes = 28 << 10;
  };

  struct Algorithms : H100Tuning::Algorithms {
    static constexpr int narrow_keys_per_thread = 5;
    static constexpr int wide_keys_per_thread = 3;
  };

  struct Scan : H100Tuning::Scan {
    static constexpr std::size_t max_run_bytes = 44;
    static constexpr std::size_t max_run = 11;
    static constexpr std::size_t one_pass_run_bytes = 92;
  };

  struct Scatter : H100Tuning::Scatter {
    static constexpr std::size_t table_bytes = 16 << 10;
    static constexpr std::size_t dense_table_bytes = table_bytes + 256;
  };

  struct Slices : H100Tuning::Slices {
    static constexpr std::int64_t max_group_bytes = 28 << 10;
  };

  struct Products : H100Tuning::Products {
    static constexpr std::int64_t tile_bytes = 27 << 10;
    static constexpr std::int64_t tile_side = 48;
    static constexpr std::int64_t small_tile_side = 32;
  };
};

/// The table for this build's device, which CMake chooses. A host uses it too, when the tests run
/// device kernels there.
#ifdef KUFUNC_DEVICE_TUNING
using DeviceTuning = KUFUNC_DEVICE_TUNING;
#else
using DeviceTuning = H100Tuning;
#endif

}  // namespace kufunc::detail
