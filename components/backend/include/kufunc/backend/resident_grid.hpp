#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/capture.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <string_view>

// These are slow to compile, so only a source that makes cooperative launches includes this header.
#if defined(KOKKOS_ENABLE_CUDA)
#include <cooperative_groups.h>
#elif defined(KOKKOS_ENABLE_HIP)
#include <hip/hip_cooperative_groups.h>
#endif

// A grid whose blocks all run at once. Kokkos cannot launch one, so this calls the vendor. It is
// defined only for a space with `Backend<Space>::has_resident_grid`.
namespace kufunc::detail {

struct ResidentTeam;

template <class Space, class Functor>
class ResidentGrid;

#ifdef KUFUNC_DETAIL_RUNTIME

/// The part of a Kokkos team member's interface that a block needs.
struct ResidentTeam {
  int rank;
  int size;
  int block;

  KOKKOS_FORCEINLINE_FUNCTION int team_rank() const { return rank; }
  KOKKOS_FORCEINLINE_FUNCTION int team_size() const { return size; }
  KOKKOS_FORCEINLINE_FUNCTION int league_rank() const { return block; }

  KOKKOS_FORCEINLINE_FUNCTION static void team_barrier() { KOKKOS_IF_ON_DEVICE((__syncthreads();)) }
  /// Only the compiler's pass for the host names this. A device counts votes in its barrier.
  template <class Reducer>
  KOKKOS_FUNCTION static void team_reduce(const Reducer& /*reducer*/) {
    Kokkos::abort("kufunc: a resident grid does not run on a host.");
  }
  KOKKOS_FORCEINLINE_FUNCTION static void grid_barrier() {
    KOKKOS_IF_ON_DEVICE((cooperative_groups::this_grid().sync();))
  }
};

/// Calls `functor(team, shared)`, where `shared` is aligned to 64 bytes.
template <class Functor>
__global__ void run_resident(const Functor functor) {
  extern __shared__ __align__(64) std::byte kufunc_resident[];
  functor(ResidentTeam{static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x),
                       static_cast<int>(blockIdx.x)},
          kufunc_resident);
}

template <class Space, class Functor>
class ResidentGrid {
 public:
  ResidentGrid(const Space& exec, std::string_view name, int threads, std::size_t shared_bytes)
      : exec_(exec), name_(name), threads_(threads), bytes_(shared_bytes) {
    check(KUFUNC_DETAIL_RUNTIME(SetDevice)(Backend<Space>::device(exec)));
    KUFUNC_DETAIL_RUNTIME(FuncAttributes) attributes{};
    check(KUFUNC_DETAIL_RUNTIME(FuncGetAttributes)(&attributes, entry()));
    max_threads_ = attributes.maxThreadsPerBlock;
    if (static_cast<int>(bytes_) > attributes.maxDynamicSharedSizeBytes) {
      check(KUFUNC_DETAIL_RUNTIME(FuncSetAttribute)(
          entry(), KUFUNC_DETAIL_RUNTIME(FuncAttributeMaxDynamicSharedMemorySize),
          static_cast<int>(bytes_)));
    }
  }

  /// The largest block that the kernel's registers allow.
  int max_threads() const { return max_threads_; }

  int max_blocks() const {
    int each = 0;
    check(KUFUNC_DETAIL_RUNTIME(OccupancyMaxActiveBlocksPerMultiprocessor)(&each, entry(), threads_,
                                                                           bytes_));
    return each * Backend<Space>::properties(exec_).multiProcessorCount;
  }

  void launch(int blocks, Functor functor) const {
    const RelaxedCapture while_preparing;
    Backend<Space>::template prepare_locks<Functor>();
    void* arguments[] = {&functor};
    check(KUFUNC_DETAIL_RUNTIME(LaunchCooperativeKernel)(
        entry(), dim3(static_cast<unsigned>(blocks)), dim3(static_cast<unsigned>(threads_)),
        arguments, static_cast<unsigned>(bytes_), Backend<Space>::stream(exec_)));
  }

 private:
  static const void* entry() { return reinterpret_cast<const void*>(&run_resident<Functor>); }

  void check(KUFUNC_DETAIL_RUNTIME(Error_t) status) const {
    if (status == KUFUNC_DETAIL_RUNTIME(Success)) return;
    // Reading the error clears it, so that Kokkos does not blame its own next call.
    static_cast<void>(KUFUNC_DETAIL_RUNTIME(GetLastError)());
    throw ValueError(concat(name_, ": the device refused a cooperative launch: ",
                            KUFUNC_DETAIL_RUNTIME(GetErrorString)(status)));
  }

  const Space& exec_;
  std::string_view name_;
  int threads_;
  std::size_t bytes_;
  int max_threads_ = 0;
};

#endif

}  // namespace kufunc::detail
