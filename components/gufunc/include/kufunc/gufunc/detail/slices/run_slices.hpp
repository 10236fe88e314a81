#pragma once

#include <kufunc/gufunc/detail/slices/host_slices.hpp>
#include <kufunc/gufunc/detail/slices/thread_slices.hpp>

namespace kufunc::detail {

/// Runs `functor` on every slice, one thread to each. `Operands` and `Scratch` are lists of Cores
/// that match the call's layouts and scratch shapes.
template <class Space, class Operands, class Scratch = TypeList<>, class Functor>
void run_slices(const SliceCall& call, const Functor& functor) {
  const SliceBody<Functor, Operands, Scratch> body(functor, call);
  if constexpr (RunsOnHost<Space>) {
    run_host_slices(call, body);
  } else {
    launch_thread_slices(*std::get<const Space*>(call.exec), call, body);
  }
}

}  // namespace kufunc::detail
