#pragma once

#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/slices/host_runs.hpp>
#include <kufunc/engine/slices/slice_body.hpp>
#include <kufunc/engine/slices/thread_slices.hpp>

#include <cstdint>
#include <functional>

namespace kufunc::detail {

/// A body compiles to one plain loop, and all bodies share the kernel that calls it.
/// `team` is nothing, or what the functor gets first.
template <class Body, class Functor, class... Team>
void run_host_slices(const SliceCall& call, const Functor& functor, const Team&... team) {
  constexpr std::size_t operands = Body::Operands::size;
  const BufferedRuns runs(call, Body::read_operands);
  const Body body(functor, runs.visited_call());
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* scratch) {
    const auto run = [&](std::byte* const* start, std::int64_t count) {
      // These are local copies, so that the compiler need not reload them after each store.
      const Body own = body;  // NOLINT(performance-unnecessary-copy-initialization)
      Kokkos::Array<std::int64_t, operands> steps;
      for (std::size_t i = 0; i < operands; ++i) steps[i] = call.plan.operands[i].strides[0];
      for (std::int64_t slice = 0; slice < count; ++slice) {
        typename Body::Pointers data;
        for (std::size_t i = 0; i < operands; ++i) data[i] = start[i] + slice * steps[i];
        own(data, scratch, team...);
      }
    };
    runs.visit(first, last, std::cref(run));
  };
  // A functor is taken to work on its scratch too, of which a word counts as an element.
  const std::int64_t cost =
      call.elements_per_slice() + body.scratch_bytes() / as_signed(sizeof(double));
  share_on_host(call.exec, call.name, {"slices", call.slice_count(), cost, body.scratch_bytes()},
                std::cref(share));
}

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
