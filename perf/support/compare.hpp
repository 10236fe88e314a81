#pragma once

#include <Kokkos_Core.hpp>
#include <benchmark/benchmark.h>

#include <cstddef>
#include <functional>
#include <string>

namespace kufunc::perf {

using Space = Kokkos::DefaultExecutionSpace;

inline constexpr bool on_host =
    static_cast<bool>(Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible);

struct Contest {
  std::size_t bytes;                    ///< read plus written, counting each array once
  std::function<void()> kufunc;         ///< the call under test
  std::function<void()> plain = [] {};  ///< the obvious Kokkos loop for the same result
  std::function<bool()> agree = [] { return true; };  ///< whether the two wrote the same
  int calls = 1;            ///< per timing, for calls too short to time alone
  bool times_plain = true;  ///< otherwise it only gives the expected result
};

/// Times the call, the plain loop and a copy of as many bytes in turn, so that all three meet the
/// same noise, and sets a counter to the median of each.
void compare(benchmark::State& state, const Contest& contest);

inline constexpr int usual_rounds = 21;
inline constexpr int few_rounds = 5;  ///< for sweeps of many large cases

/// Registers a case that calls `compare`.
bool add_case(const std::string& name, const std::function<void(benchmark::State&)>& body,
              int rounds = usual_rounds);

/// Registers one for each size from 2 to 64.
bool add_sweep(const std::string& name, void (*body)(benchmark::State&, std::size_t size));

}  // namespace kufunc::perf
