#pragma once

#include <kufunc/engine/map/run_map.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <utility>

namespace kufunc::test {

/// Its size is a power of two, but it may lie off a multiple of that size.
struct Unaligned {
  std::uint16_t low, high;
};

struct Odd {
  std::uint8_t low, middle, high;
};

struct alignas(16) Wide {
  std::uint64_t low, high;
};

template <class T>
KOKKOS_FUNCTION std::uint64_t digest(const T& x) {
  if constexpr (std::integral<T>) {
    return x;
  } else if constexpr (std::same_as<T, Odd>) {
    return x.low + 3U * x.middle + 5U * x.high;
  } else {
    return x.low + std::uint64_t{3} * x.high;
  }
}

template <class T>
KOKKOS_FUNCTION T from_digest(std::uint64_t x) {
  if constexpr (std::integral<T>) {
    return static_cast<T>(x);
  } else if constexpr (std::same_as<T, Odd>) {
    return {from_digest<std::uint8_t>(x), from_digest<std::uint8_t>(x + 1),
            from_digest<std::uint8_t>(x + 2)};
  } else {
    using Half = decltype(T::low);
    return {from_digest<Half>(x), from_digest<Half>(~x)};
  }
}

/// A body each of whose outputs depends on all its inputs, and on their order.
template <class InputTuple, class OutputTuple, bool TakesScalars = false>
struct Mix;

template <std::size_t... I, class... In, std::size_t... O, class... Out, bool TakesScalars>
struct Mix<detail::IndexedTuple<std::index_sequence<I...>, In...>,
           detail::IndexedTuple<std::index_sequence<O...>, Out...>, TakesScalars> {
  using Inputs = detail::Tuple<In...>;
  using Outputs = detail::Tuple<Out...>;
  static constexpr bool takes_scalars = TakesScalars;

  KOKKOS_FUNCTION Outputs operator()([[maybe_unused]] const Inputs& inputs) const {
    const auto sum = (std::uint64_t{1} + ... + ((2 * I + 1) * digest(detail::get<I>(inputs))));
    return {{from_digest<Out>(sum + O)}...};
  }
};

/// The same, with its last input as a mask.
template <class Inputs, class Outputs>
struct MaskedMix : Mix<Inputs, Outputs> {
  KOKKOS_FUNCTION bool selects(const Inputs& inputs) const {
    return detail::get<Inputs::size - 1>(inputs);
  }
};

/// Runs a body through the device's kernels, whatever the space.
template <class Space, detail::Kernels kernels = detail::Kernels::all, bool MayCopy = true>
struct DeviceKernels {
  template <class B>
  static void run(const B& body, std::span<const detail::ArrayRef> arrays) {
    if (element_count(arrays.back().shape) == 0) return;
    std::array<detail::PlanOperand, B::Inputs::size + B::Outputs::size> operands;
    const Space exec;
    detail::launch_on_device(&exec, "mix", detail::make_plan(arrays, B::Inputs::size, operands),
                             detail::make_device_loop<Space, kernels>(body), MayCopy);
  }
};

}  // namespace kufunc::test
