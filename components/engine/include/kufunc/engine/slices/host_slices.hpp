#pragma once

#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/slices/host_runs.hpp>
#include <kufunc/engine/slices/slice_body.hpp>

#include <cstdint>
#include <functional>

// On a host, a body compiles to one plain loop, and all bodies share the kernel that calls it.
namespace kufunc::detail {

/// `team` is nothing, or what the functor gets first.
template <class Body, class Functor, class... Team>
void run_host_slices(const SliceCall& call, const Functor& functor, const Team&... team) {
  constexpr std::size_t operands = Body::Operands::size;
  const BufferedRuns runs(call, Body::read_operands);
  const Body body(functor, runs.visited_call());
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* scratch) {
    const auto run = [&](std::byte* const* start, std::int64_t count) {
      // These are local copies, so that the compiler need not reload them after each store.
      const Body own = body;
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

}  // namespace kufunc::detail
