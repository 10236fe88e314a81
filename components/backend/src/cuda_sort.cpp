#include <kufunc/backend/vendor_sort.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <kufunc/backend/capture.hpp>
#include <kufunc/backend/workspace.hpp>

#include <cstddef>
#include <cub/device/device_radix_sort.cuh>

namespace kufunc::detail {
namespace {

/// Given no memory, CUB only says how much it needs, which this returns.
std::size_t call_cub(const Kokkos::Cuda& exec, std::span<std::byte> memory, const auto& sort) {
  // CUB launches on the calling thread's device, which Kokkos sets at each of its own calls.
  KOKKOS_IMPL_CUDA_SAFE_CALL(cudaSetDevice(exec.cuda_device()));
  const RelaxedCapture relaxed(true);
  std::size_t bytes = memory.size();
  KOKKOS_IMPL_CUDA_SAFE_CALL(sort(memory.data(), bytes));
  return bytes;
}

void with_workspace(const Kokkos::Cuda& exec, const auto& sort) {
  const std::size_t bytes = call_cub(exec, {}, sort);
  const Workspace memory(&exec, static_cast<std::int64_t>(bytes));
  call_cub(exec, {memory.data(), bytes}, sort);
}

std::size_t sort_bits(const Kokkos::Cuda& exec, cub::DoubleBuffer<std::uint64_t>& halves,
                      std::uint32_t size, BitRange bits, std::span<std::byte> given) {
  return call_cub(exec, given, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(memory, bytes, halves, size, bits.begin, bits.end,
                                          exec.cuda_stream());
  });
}

}  // namespace

std::int64_t vendor_sort_bytes(const Kokkos::Cuda& exec, std::uint32_t size, BitRange bits) {
  cub::DoubleBuffer<std::uint64_t> none;
  return static_cast<std::int64_t>(sort_bits(exec, none, size, bits, {}));
}

std::uint64_t* vendor_sort_bits(const Kokkos::Cuda& exec, std::uint64_t* keys, std::uint64_t* spare,
                                std::uint32_t size, BitRange bits, std::span<std::byte> memory) {
  cub::DoubleBuffer<std::uint64_t> halves(keys, spare);
  sort_bits(exec, halves, size, bits, memory);
  return halves.Current();
}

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
