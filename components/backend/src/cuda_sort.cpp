#include <kufunc/backend/vendor_sort.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <kufunc/backend/capture.hpp>
#include <kufunc/backend/workspace.hpp>

#include <cstddef>
#include <cub/device/device_radix_sort.cuh>

namespace kufunc::detail {
namespace {

/// CUB is called twice: first without memory, to say how much it needs.
void with_workspace(const Kokkos::Cuda& exec, const auto& sort) {
  // CUB launches on the calling thread's device, which Kokkos sets at each of its own calls.
  KOKKOS_IMPL_CUDA_SAFE_CALL(cudaSetDevice(exec.cuda_device()));
  const RelaxedCapture relaxed(true);
  std::size_t bytes = 0;
  KOKKOS_IMPL_CUDA_SAFE_CALL(sort(nullptr, bytes));
  const Workspace memory(&exec, static_cast<std::int64_t>(bytes));
  KOKKOS_IMPL_CUDA_SAFE_CALL(sort(memory.data(), bytes));
}

}  // namespace

template <class T>
void vendor_sort(const Kokkos::Cuda& exec, const T* input, T* sorted, std::uint32_t size) {
  with_workspace(exec, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(memory, bytes, input, sorted, size, 0, 8 * sizeof(T),
                                          exec.cuda_stream());
  });
}

template <class Key>
const std::uint32_t* vendor_sort_positions(const Kokkos::Cuda& exec, Key* keys,
                                           std::uint32_t* positions, std::uint32_t size) {
  cub::DoubleBuffer<Key> key_halves(keys, keys + size);
  cub::DoubleBuffer<std::uint32_t> position_halves(positions, positions + size);
  with_workspace(exec, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(memory, bytes, key_halves, position_halves, size, 0,
                                           8 * sizeof(Key), exec.cuda_stream());
  });
  return position_halves.Current();
}

template void vendor_sort(const Kokkos::Cuda&, const float*, float*, std::uint32_t);
template void vendor_sort(const Kokkos::Cuda&, const double*, double*, std::uint32_t);
template void vendor_sort(const Kokkos::Cuda&, const std::int32_t*, std::int32_t*, std::uint32_t);
template void vendor_sort(const Kokkos::Cuda&, const std::int64_t*, std::int64_t*, std::uint32_t);
template void vendor_sort(const Kokkos::Cuda&, const std::uint32_t*, std::uint32_t*, std::uint32_t);
template void vendor_sort(const Kokkos::Cuda&, const std::uint64_t*, std::uint64_t*, std::uint32_t);
template const std::uint32_t* vendor_sort_positions(const Kokkos::Cuda&, std::uint32_t*,
                                                    std::uint32_t*, std::uint32_t);
template const std::uint32_t* vendor_sort_positions(const Kokkos::Cuda&, std::uint64_t*,
                                                    std::uint32_t*, std::uint32_t);

}  // namespace kufunc::detail

#endif
