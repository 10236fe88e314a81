#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/fusion.hpp>
#include <kufunc/call/staging.hpp>

#include <concepts>
#include <cstddef>

namespace kufunc::detail {

/// A call whose types and shapes are checked: an ElementwiseCall, GufuncCall, ReductionCall or
/// ScatterCall. Its constructor chooses the loop and throws for every fault that needs no data.
template <class Checked>
concept CheckedCall = requires(Checked& checked, const typename Checked::Loop& loop,
                               Staging& staging, const void* functor) {
  { checked.call() } -> std::same_as<Call&>;
  // This says whether any work is left, and tells Staging which operands may overlap.
  { checked.prepare(loop, functor) } -> std::same_as<bool>;
  // This checks indices and exponents, and then runs the kernels on the staged operands.
  checked.launch(staging, loop, functor);
};

/// Such a call may stage and launch itself a piece at a time, and says whether it did.
template <class Checked>
concept RunsInPieces = requires(Checked& checked, const typename Checked::Loop& loop) {
  { checked.run_in_pieces(loop, nullptr) } -> std::same_as<bool>;
};

/// Stands for the allocator of a call that was given its outputs.
struct NoResults {
  NoResults operator()() const { return {}; }
};

/// The one way from a checked call to its kernels. `allocate()` adds any results to the call, and
/// what it returns is returned. `loop` holds the launch functions: a typed call compiles them for
/// its own types, and any other takes them from a table.
template <CheckedCall Checked, class Allocate>
auto invoke(Checked& checked, const Allocate& allocate, const typename Checked::Loop& loop,
            const void* functor) {
  auto results = allocate();
  if (checked.prepare(loop, functor)) {
    Call& call = checked.call();
    if (call.fusion != nullptr) call.fusion->add_leaves(call);
    if constexpr (RunsInPieces<Checked>) {
      if (!call.reaches_all() && checked.run_in_pieces(loop, functor)) return results;
    }
    Staging staging(call);
    checked.launch(staging, loop, functor);
    staging.finish();
  }
  return results;
}

/// Lists a result that `invoke`'s allocator has made. The view may move afterwards, since no
/// message needs its label.
template <ArrayView V>
void add_result(Call& call, const V& result) {
  const auto index = static_cast<std::uint8_t>(call.outputs().size());
  Operand& operand = call.add(result, {Role::output, index});
  operand.view = nullptr;
  operand.label_of = nullptr;
}

}  // namespace kufunc::detail
