#pragma once

#include <Kokkos_Core.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

// Raw memory in any space, moved by Kokkos alone so that no test takes kufunc's word for it.
namespace kufunc::test {

using Bytes = std::vector<std::byte>;

template <class Memory>
using ByteView = Kokkos::View<unsigned char*, Kokkos::LayoutRight, Memory>;

/// Waits for the work on every instance, then copies.
template <class ToMemory, class FromMemory>
void copy_bytes(void* to, const void* from, std::size_t count) {
  Kokkos::deep_copy(
      ByteView<ToMemory>(static_cast<unsigned char*>(to), count),
      ByteView<FromMemory>(static_cast<unsigned char*>(const_cast<void*>(from)), count));
}

template <class Memory>
void upload(void* to, std::span<const std::byte> bytes) {
  copy_bytes<Memory, Kokkos::HostSpace>(to, bytes.data(), bytes.size());
}

template <class Memory>
Bytes download(const void* from, std::size_t count) {
  Bytes bytes(count);
  copy_bytes<Kokkos::HostSpace, Memory>(bytes.data(), from, count);
  return bytes;
}

template <class T>
T load(const std::byte* from) {
  std::array<std::byte, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), from, sizeof(T));
  if constexpr (std::is_trivially_copyable_v<T>) {
    return std::bit_cast<T>(bytes);
  } else {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof(T));
    return value;
  }
}

template <class T>
void store(std::byte* to, const T& value) {
  std::memcpy(to, static_cast<const void*>(&value), sizeof(T));
}

}  // namespace kufunc::test
