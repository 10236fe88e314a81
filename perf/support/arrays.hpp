#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Random.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "support/compare.hpp"

namespace kufunc::perf {

/// The side of a square of 2^28 elements on a device, and of 2^24 on a host.
inline constexpr std::size_t side = on_host ? 4096 : 16384;

/// The side of a cube of 2^27 elements on a device, and of 2^24 on a host.
inline constexpr std::size_t cube_side = on_host ? 256 : 512;

template <class T>
using Vector = Kokkos::View<T*>;

template <class T, class Layout = Kokkos::LayoutRight>
using Matrix = Kokkos::View<T**, Layout>;

template <class T, class Layout = Kokkos::LayoutRight>
using Stack = Kokkos::View<T***, Layout>;

/// How many slices of so many doubles make one step of a sweep: 1 GiB on a device, and an eighth of
/// that on a host.
inline std::size_t sweep_slices(std::size_t doubles) {
  return side * side / 2 * (on_host ? 2 : 1) / doubles;
}

template <class T>
struct FillRandomly {
  T* data;
  Kokkos::Random_XorShift64_Pool<Space> pool;
  std::size_t size;
  static constexpr std::size_t streams = 1 << 16;

  KOKKOS_FUNCTION void operator()(std::size_t stream) const {
    auto random = pool.get_state();
    const std::size_t share = (size + streams - 1) / streams;
    for (std::size_t i = stream * share; i < (stream + 1) * share && i < size; ++i) {
      data[i] = static_cast<T>(random.drand(-50, 50));
    }
    pool.free_state(random);
  }
};

template <class View, class... Extents>
View random_array(Extents... extents) {
  static std::uint64_t seed = 0;
  using Fill = FillRandomly<typename View::value_type>;
  const View view("random", extents...);
  Kokkos::parallel_for("fill", Fill::streams, Fill{view.data(), {++seed}, view.span()});
  return view;
}

template <class T>
struct CountDifferences {
  const T* a;
  const T* b;
  double tolerance;

  KOKKOS_FUNCTION void operator()(std::size_t i, std::size_t& count) const {
    const auto difference = static_cast<double>(a[i]) - static_cast<double>(b[i]);
    count += Kokkos::abs(difference) <= tolerance ? 0 : 1;
  }
};

/// Compares two whole allocations of one shape and layout.
template <class View>
bool agree(const View& a, const View& b, double tolerance = 0) {
  std::size_t differences = 0;
  Kokkos::parallel_reduce(
      "agree", a.span(), CountDifferences<typename View::value_type>{a.data(), b.data(), tolerance},
      differences);
  return differences == 0;
}

template <class... Views>
std::size_t bytes_of(const Views&... views) {
  return ((views.size() * sizeof(typename Views::value_type)) + ...);
}

}  // namespace kufunc::perf
