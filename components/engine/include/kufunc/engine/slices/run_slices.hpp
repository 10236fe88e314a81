#pragma once

#include <kufunc/engine/slices/host_slices.hpp>
#include <kufunc/engine/slices/thread_slices.hpp>

namespace kufunc::detail {

/// Runs `functor` on every slice, one thread to each. `Operands` and `Scratch` are lists of Cores
/// that match the call's layouts and scratch shapes.
template <class Space, class Operands, class Scratch = TypeList<>, class Functor>
void run_slices(const SliceCall& call, const Functor& functor) {
  using Body = SliceBody<Functor, Operands, Scratch>;
  if (call.slice_count() == 0) return;
  if constexpr (RunsOnHost<Space>) {
    run_host_slices<Body>(call, functor);
  } else {
    launch_thread_slices(*std::get<const Space*>(call.exec), call, Body(functor, call));
  }
}

/// Calls `run(extent as a constant)` if the extent is from 2 to `Largest`, and returns whether it
/// did.
template <int Largest, class Run>
bool with_static_extent(std::int64_t extent, const Run& run) {
  if constexpr (Largest < 2) {
    return false;
  } else {
    if (extent != Largest) return with_static_extent<Largest - 1>(extent, run);
    run(std::integral_constant<int, Largest>{});
    return true;
  }
}

}  // namespace kufunc::detail
