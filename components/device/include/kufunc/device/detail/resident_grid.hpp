#pragma once

#include <kufunc/core/errors.hpp>
#include <kufunc/device/detail/block_kernel.hpp>

#include <Kokkos_Core.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <cooperative_groups.h>
#define KUFUNC_DETAIL_VENDOR(name) cuda##name
#elif defined(KOKKOS_ENABLE_HIP)
#include <hip/hip_cooperative_groups.h>
#define KUFUNC_DETAIL_VENDOR(name) hip##name
#endif

// A grid whose blocks all run at once. Kokkos cannot launch one, so this calls the vendor.
namespace kufunc::detail {

/// As much of a Kokkos team as a block needs to compile. On a device it makes its own barriers.
struct ResidentTeam {
  int rank;
  int size;
  int block;

  KOKKOS_FORCEINLINE_FUNCTION int team_rank() const { return rank; }
  KOKKOS_FORCEINLINE_FUNCTION int team_size() const { return size; }
  KOKKOS_FORCEINLINE_FUNCTION int league_rank() const { return block; }

  KOKKOS_FORCEINLINE_FUNCTION static void team_barrier() {}
  KOKKOS_FORCEINLINE_FUNCTION static void grid_barrier() {
    KOKKOS_IF_ON_DEVICE((cooperative_groups::this_grid().sync();))
  }
};

template <class Space, class Block, class Kernel>
class ResidentGrid;

#ifdef KUFUNC_DETAIL_VENDOR

template <class Block, class Kernel>
__global__ void run_resident(const Kernel kernel, const LaunchGeometry geometry) {
  extern __shared__ __align__(block_alignment) std::byte kufunc_resident[];
  const ResidentTeam team{static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x),
                          static_cast<int>(blockIdx.x)};
  ParametersOf<Kernel, Block>::call(kernel, Block(team, geometry), geometry, kufunc_resident);
}

template <class Space, class Block, class Kernel>
class ResidentGrid {
 public:
  ResidentGrid(const Space& exec, std::string_view name, const LaunchGeometry& geometry)
      : exec_(exec),
        name_(name),
        geometry_(geometry),
        bytes_(static_cast<std::size_t>(ParametersOf<Kernel, Block>::bytes(geometry, false))) {
    check(KUFUNC_DETAIL_VENDOR(SetDevice)(device_number()));
    KUFUNC_DETAIL_VENDOR(FuncAttributes) attributes{};
    check(KUFUNC_DETAIL_VENDOR(FuncGetAttributes)(&attributes, entry()));
    check_threads(name, geometry.block.count(), attributes.maxThreadsPerBlock);
    if (static_cast<int>(bytes_) > attributes.maxDynamicSharedSizeBytes) {
      check(KUFUNC_DETAIL_VENDOR(FuncSetAttribute)(
          entry(), KUFUNC_DETAIL_VENDOR(FuncAttributeMaxDynamicSharedMemorySize),
          static_cast<int>(bytes_)));
    }
  }

  int max_blocks() const {
    int each = 0;
    check(KUFUNC_DETAIL_VENDOR(OccupancyMaxActiveBlocksPerMultiprocessor)(
        &each, entry(), geometry_.block.count(), bytes_));
    return each * properties().multiProcessorCount;
  }

  void launch(const Kernel& kernel) {
    // Kokkos does this at each of its launches, for atomics on large types.
    prepare_locks();
    void* arguments[] = {const_cast<Kernel*>(&kernel), &geometry_};
    check(KUFUNC_DETAIL_VENDOR(LaunchCooperativeKernel)(
        entry(), dim3(static_cast<unsigned>(geometry_.grid.count())),
        dim3(static_cast<unsigned>(geometry_.block.count())), arguments,
        static_cast<unsigned>(bytes_), stream()));
  }

 private:
#ifdef KOKKOS_ENABLE_CUDA
  static void prepare_locks() { desul::ensure_cuda_lock_arrays_on_device(); }
  int device_number() const { return exec_.cuda_device(); }
  auto stream() const { return exec_.cuda_stream(); }
  const auto& properties() const { return exec_.cuda_device_prop(); }
#else
  static void prepare_locks() { desul::ensure_hip_lock_arrays_on_device(); }
  int device_number() const { return exec_.hip_device(); }
  auto stream() const { return exec_.hip_stream(); }
  const auto& properties() const { return exec_.hip_device_prop(); }
#endif

  static const void* entry() { return reinterpret_cast<const void*>(&run_resident<Block, Kernel>); }

  void check(KUFUNC_DETAIL_VENDOR(Error_t) status) const {
    if (status == KUFUNC_DETAIL_VENDOR(Success)) return;
    // Reading the error clears it, so that Kokkos does not blame its own next call.
    static_cast<void>(KUFUNC_DETAIL_VENDOR(GetLastError)());
    throw ValueError(concat(name_, ": the device refused a cooperative launch: ",
                            KUFUNC_DETAIL_VENDOR(GetErrorString)(status)));
  }

  const Space& exec_;
  std::string_view name_;
  LaunchGeometry geometry_;
  std::size_t bytes_;
};

#undef KUFUNC_DETAIL_VENDOR
#endif

}  // namespace kufunc::detail
