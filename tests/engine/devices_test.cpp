// The launchers limit every kernel's bounds and scratch. These tests show that the largest launch
// which each allows fits every NVIDIA GPU from Volta on, as Kokkos judges that.
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/products/detail/device_tiles.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <stdexcept>

namespace kufunc::test {
namespace {

/// From the table of compute capabilities in CUDA's programming guide. All have 65536 registers,
/// and give a block 1024 threads and 48 KiB.
struct GpuModel {
  const char* name;
  int major;
  int threads;
  int shared_kib;
};

constexpr std::array<GpuModel, 9> gpu_models{{{"V100", 7, 2048, 96},
                                              {"T4", 7, 1024, 64},
                                              {"A100", 8, 2048, 164},
                                              {"A10", 8, 1536, 100},
                                              {"Orin", 8, 1536, 164},
                                              {"L40S", 8, 1536, 100},
                                              {"H100", 9, 2048, 228},
                                              {"B200", 10, 2048, 228},
                                              {"RTX 5090", 12, 1536, 100}}};

/// Whether Kokkos launches teams of `threads`, with a kernel that takes all the registers that its
/// bounds allow.
template <class Bounds>
bool kokkos_accepts(const GpuModel& gpu, int threads, std::size_t scratch) {
  constexpr int max_threads = Bounds::maxTperB;
  constexpr int blocks = std::max<int>(Bounds::minBperSM, 1);
  constexpr int registers = std::min(65536 / (max_threads * blocks), 256);
  constexpr int block_bytes = 48 << 10;
  // Kokkos keeps a word of static shared memory, and a double for each thread and two more.
  constexpr int static_bytes = 16;
  const auto dynamic_bytes = [&](int block) { return static_cast<int>(scratch) + 8 * (block + 2); };

  const int bytes = static_bytes + dynamic_bytes(threads);
  const bool fits = threads <= max_threads && bytes <= block_bytes &&
                    blocks * bytes <= gpu.shared_kib << 10 && blocks * threads <= gpu.threads &&
                    blocks * threads * registers <= 65536;
#ifdef KOKKOS_ENABLE_CUDA
  cudaDeviceProp properties{};
  properties.major = gpu.major;
  properties.warpSize = 32;
  properties.regsPerBlock = properties.regsPerMultiprocessor = 65536;
  properties.maxThreadsPerBlock = 1024;
  properties.maxThreadsPerMultiProcessor = gpu.threads;
  properties.maxBlocksPerMultiProcessor = 16;
  properties.sharedMemPerBlock = properties.sharedMemPerBlockOptin = block_bytes;
  properties.sharedMemPerMultiprocessor = static_cast<std::size_t>(gpu.shared_kib) << 10;
  cudaFuncAttributes attributes{};
  attributes.numRegs = registers;
  attributes.maxThreadsPerBlock = max_threads;
  attributes.sharedSizeBytes = static_bytes;
  attributes.maxDynamicSharedSizeBytes = block_bytes - static_bytes;
  const int largest_team =
      Kokkos::Impl::cuda_deduce_block_size(true, properties, attributes, dynamic_bytes, Bounds{});
  CHECK(fits == (threads <= largest_team));
#endif
  return fits;
}

template <unsigned TeamsAtOnce>
bool takes_largest_team_policy(const GpuModel& gpu) {
  using Policy = decltype(detail::team_policy<detail::max_level_0_bytes, TeamsAtOnce>(
      Kokkos::DefaultExecutionSpace{}, 1));
  return kokkos_accepts<typename Policy::launch_bounds>(gpu, detail::team_threads,
                                                        detail::max_padded_level_0_bytes);
}

TEST_CASE("the largest launch of each launcher fits every NVIDIA GPU") {
  for (const GpuModel& gpu : gpu_models) {
    CAPTURE(gpu.name);
    CHECK(takes_largest_team_policy<0>(gpu));
    CHECK(takes_largest_team_policy<1>(gpu));
    CHECK(takes_largest_team_policy<2>(gpu));
    CHECK(takes_largest_team_policy<3>(gpu));
    CHECK(takes_largest_team_policy<4>(gpu));
    // Groups of slices, whose teams are lowered to fit if they are larger.
    CHECK(kokkos_accepts<Kokkos::LaunchBounds<512, 1>>(
        gpu, 512, detail::DeviceTuning::Slices::max_group_bytes));
    // Bounds with more teams at once do not compile.
    STATIC_CHECK(!detail::SuitsEveryDevice<detail::RegistersForTeams<5>>);
  }
}

TEST_CASE("bounds that demand several blocks fail on the smaller GPUs, and are not allowed") {
  using Four = Kokkos::LaunchBounds<256, 4>;
  using Two = Kokkos::LaunchBounds<256, 2>;
  for (const GpuModel& gpu : gpu_models) {
    CAPTURE(gpu.name);
    CHECK(kokkos_accepts<Four>(gpu, 256, 32 << 10) == (gpu.shared_kib > 100));
    CHECK(kokkos_accepts<Two>(gpu, 256, 32 << 10) == (gpu.shared_kib > 64));
  }
  STATIC_CHECK(!detail::SuitsEveryDevice<Four>);
  STATIC_CHECK(!detail::SuitsEveryDevice<Two>);
}

TEST_CASE("a host too refuses scratch that a GPU's block would not hold") {
  const Kokkos::DefaultHostExecutionSpace exec;
  CHECK_NOTHROW(detail::team_policy<detail::max_level_0_bytes>(exec, 1));
  CHECK_THROWS_AS(detail::team_policy<1024>(exec, 1, 46 << 10), std::logic_error);
}

// A host lays these tiles out differently, so running them there does not show this.
TEST_CASE("the tiles of a product fit a GPU's block") {
  constexpr std::array<std::int64_t, 14> sides{1,  2,  3,  5,  8,  16,  17,
                                               33, 40, 63, 64, 65, 256, 4096};
  std::int64_t most_bytes = 0;
  int max_threads = 0;
  for (const std::int64_t size : {1, 2, 4, 8, 16}) {
    std::array<detail::PlanOperand, 3> operands{};
    for (detail::PlanOperand& operand : operands) {
      operand.element_size = size;
      operand.strides[0] = size;
    }
    detail::Plan plan{Shape{1000}, operands, 2};
    detail::Product product{};
    for (const std::int64_t rows : sides) {
      for (const std::int64_t depth : sides) {
        for (const std::int64_t columns : sides) {
          product.rows = rows;
          product.depth = depth;
          product.columns = columns;
          const detail::Tiling tiling = detail::choose_tiling(plan, product, true);
          most_bytes = std::max(most_bytes, tiling.elements * size);
          max_threads = std::max(max_threads, tiling.threads);
        }
      }
    }
  }
  CHECK(most_bytes <= std::int64_t{detail::max_level_0_bytes});
  CHECK(max_threads <= detail::team_threads);
}

}  // namespace
}  // namespace kufunc::test
