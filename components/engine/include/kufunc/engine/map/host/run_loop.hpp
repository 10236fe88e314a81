#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/backend/hints.hpp>
#include <kufunc/engine/map/body.hpp>
#include <kufunc/engine/map/host/blocking.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

KUFUNC_BEGIN_VECTOR_LOOPS

namespace kufunc::detail {

/// The only host code that is compiled for each body: a loop over unit-stride arrays.
template <Body B, class Inputs = B::Inputs, class Outputs = B::Outputs>
struct UnitStrideLoop;

template <Body B, std::size_t... I, class... In, std::size_t... O, class... Out>
struct UnitStrideLoop<B, IndexedTuple<std::index_sequence<I...>, In...>,
                      IndexedTuple<std::index_sequence<O...>, Out...>> {
  using Sources = Tuple<const In*...>;
  using Targets = Tuple<Out*...>;

  /// Returns whether it wrote.
  [[gnu::always_inline]] static bool apply(const B& body, [[maybe_unused]] const Sources& sources,
                                           const Targets& targets, std::int64_t at) {
    // Not const: g++ 12 keeps a const aggregate in memory, and then cannot vectorise the loop.
    typename B::Inputs inputs{{get<I>(sources)[at]}...};
    if (!is_selected(body, inputs)) return false;
    typename B::Outputs outputs = body(inputs);
    ((get<O>(targets)[at] = get<O>(outputs)), ...);
    return true;
  }

  // `restrict` keeps the body's constants in registers across the stores.
  [[gnu::flatten]] static void run(const void* __restrict erased, std::byte* const* data,
                                   [[maybe_unused]] bool* selected, std::int64_t count) {
    const B& body = *static_cast<const B*>(erased);
    const Sources sources{{reinterpret_cast<const In*>(data[I])}...};
    const Targets targets{{reinterpret_cast<Out*>(data[sizeof...(In) + O])}...};
    if constexpr (MaskedBody<B>) {
      for (std::int64_t at = 0; at < count; ++at) {
        const bool written = apply(body, sources, targets, at);
        if (selected != nullptr) selected[at] = written;
      }
    } else if constexpr (HasOwnLoop<B>) {
      body.run(sources, targets, count);
    } else {
      KUFUNC_INDEPENDENT_ITERATIONS
      for (std::int64_t at = 0; at < count; ++at) apply(body, sources, targets, at);
    }
  }
};

template <Body B>
RunLoop make_run_loop(const B& body) {
  return {&UnitStrideLoop<B>::run, &body, MaskedBody<B>};
}

/// Shares a plan's blocks among the threads of a host space, or runs small or nested work on this
/// thread.
void launch_on_host(Executor exec, std::string_view name, const Plan& plan, RunLoop loop);

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
