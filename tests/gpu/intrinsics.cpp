// Instantiates every intrinsic, launch and call inside a kernel, for builds that compile for a
// device but cannot run there.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace intrinsics {

namespace ku = kufunc;
namespace device = ku::device;

KUFUNC_CONSTANT device::ConstantArray<double, 2> weights{{0.25, 0.75}};

template <class V>
KOKKOS_FUNCTION auto on_integers(const V& cells) {
  using namespace ku::atomic;
  return inc(cells, 0, 1) + dec(cells, 0, 1) + bit_and(cells, 0, 1) + bit_or(cells, 0, 1) +
         bit_xor(cells, 0, 1) + exch(cells, 0, 1) + compare_and_swap(cells, 0, 1) +
         ku::atomic::max(cells, -1, 1) + nanmin(cells, 0, 1);
}

template <class T>
KOKKOS_FUNCTION ku::warp::Mask in_warp(T x) {
  namespace warp = ku::warp;
  x = warp::shfl(x, 0) + warp::shfl_up(x, 1) + warp::shfl_down(x, 1) + warp::shfl_xor(x, 1);
  warp::sync();
  const bool vote = warp::all(x > 0) || warp::any(x > 1) || warp::eq(x > 2);
  return warp::ballot(vote) ^ warp::match_any(x) ^ warp::match_all(x).mask ^ warp::activemask() ^
         warp::lanemask_lt();
}

struct Everything {
  Kokkos::View<double**> reals;
  Kokkos::View<ku::float16*> halves;

  template <class Block>
  KOKKOS_FUNCTION void operator()(const Block& block, device::SharedArray<std::uint32_t, 4> narrow,
                                  device::DynamicSharedArray<std::uint64_t> wide,
                                  device::PerThread<double> kept) const {
    block.for_each_thread([&](const device::Thread& thread) {
      const auto bits = device::brev(on_integers(narrow)) + device::brev(on_integers(wide)) +
                        in_warp(1.F) + in_warp(1.);
      kept[thread] = device::popc(bits) + device::clz(bits) + device::ffs(bits) +
                     device::round(device::cbrt(weights(thread.index.x)), thread.rank);
      device::threadfence_block();
      device::threadfence();
      device::threadfence_system();
      device::nanosleep(100);
    });
    const bool are_all_set = block.syncthreads_and(kept);
    if constexpr (device::has_grid_sync<>) {
      if (are_all_set) block.grid_sync();
    }
    block.for_each_thread([&](const device::Thread& thread) {
      ku::atomic::nanmax(
          reals, {0, 1},
          ku::atomic::sub(reals, {0, 0}, ku::atomic::add(reals, {1, 0}, kept[thread])));
      const ku::float16 x = halves(thread.rank);
      halves(thread.rank) = device::hmax(device::fma(x, x * x, x / x - x), device::habs(x));
    });
  }
};

void launch_together(const auto& kernel) {
  if constexpr (device::has_grid_sync<>) {
    device::launch_cooperative("everything", {1, 64, 8}, kernel);
  } else {
    device::launch("everything", {1, 64, 8}, kernel);
  }
}

void launches(const Everything& everything, const Kokkos::View<float**>& x) {
  launch_together(everything);
  device::launch(
      "ufuncs", {1, 64},
      KOKKOS_LAMBDA(const device::Block<>& block, device::SharedArray<float, 8> row) {
        device::LocalArray<double, 2> local;
        ku::sin(ku::this_thread, weights.view(), ku::out(local.view()));
        ku::mean(block.team(), x, ku::axis(0), ku::out(row));
        if (!block.syncthreads_or([&](const device::Thread& t) { return row(t.rank % 8) > 0; }))
          return;
        ku::hypot(block.team(), row, local(1), ku::out(x), ku::casting::safe);
      });
}

}  // namespace intrinsics
