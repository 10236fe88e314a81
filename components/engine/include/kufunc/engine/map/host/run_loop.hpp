#pragma once

#include <kufunc/backend/cpu_features.hpp>
#include <kufunc/backend/executor.hpp>
#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/list_flags.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/layout/address.hpp>
#include <kufunc/engine/map/body.hpp>
#include <kufunc/engine/map/host/blocking.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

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

  static void run(const void* erased, std::byte* const* data, [[maybe_unused]] bool* selected,
                  std::int64_t count) {
    const auto* const body = static_cast<const B*>(erased);
    const Sources sources{{reinterpret_cast<const In*>(data[I])}...};
    const Targets targets{{reinterpret_cast<Out*>(data[sizeof...(In) + O])}...};
    if constexpr (ReadsOnly<B>) {
      read_all(*body, sources, count);
      if (selected != nullptr) std::fill_n(selected, count, false);
    } else if constexpr (MaskedBody<B>) {
      for (std::int64_t first = 0; first < count; first += batch) {
        run_selected(body, {{get<I>(sources) + first}...}, {{get<O>(targets) + first}...},
                     selected == nullptr ? nullptr : selected + first,
                     std::min(batch, count - first));
      }
    } else {
      run_all(body, sources, targets, count);
    }
  }

  static void list_sources(const void* erased, std::byte* const* data, const std::int64_t* steps,
                           std::int64_t count, const std::byte** __restrict sources) {
    const B& body = *static_cast<const B*>(erased);
    for (std::int64_t i = 0; i < count; ++i)
      sources[i] = body.source({{load_element<In>(data[I] + i * steps[I])}...});
  }

 private:
  static constexpr std::int64_t batch = HostTuning::Map::masked_batch;
  using Listed = std::span<const std::uint8_t>;

  [[gnu::always_inline]] static B::Inputs load([[maybe_unused]] const Sources& sources,
                                               [[maybe_unused]] std::int64_t at) {
    return {{get<I>(sources)[at]}...};
  }

  [[gnu::always_inline]] static void apply(const B& body, const Sources& sources,
                                           const Targets& targets, std::int64_t at) {
    // Not const: g++ 12 keeps a const aggregate in memory, and then cannot vectorise the loop.
    typename B::Inputs inputs = load(sources, at);
    typename B::Outputs outputs = body(inputs);
    ((get<O>(targets)[at] = get<O>(outputs)), ...);
  }

  [[gnu::always_inline]] static void apply_to_all(const B& body, const Sources& sources,
                                                  const Targets& targets, std::int64_t count) {
    if constexpr (HasOwnLoop<B>) {
      body.run(sources, targets, count);
    } else {
      KUFUNC_INDEPENDENT_ITERATIONS
      for (std::int64_t at = 0; at < count; ++at) apply(body, sources, targets, at);
    }
  }

  /// It takes a copy of the body, whose constants then stay in registers.
  KUFUNC_FLATTEN static void read_all(B body, Sources sources, std::int64_t count) {
    for (std::int64_t at = 0; at < count; ++at) body.selects(load(sources, at));
  }

  // These ignore a mask. `restrict` keeps the body's constants in registers across the stores.

#ifdef KUFUNC_TARGET_UNFUSED_AVX2
  KUFUNC_TARGET_UNFUSED_AVX2 static void run_all_in_avx2(const B* __restrict body, Sources sources,
                                                         Targets targets, std::int64_t count) {
    apply_to_all(*body, sources, targets, count);
  }
#endif

  KUFUNC_FLATTEN static void run_all(const B* __restrict body, Sources sources, Targets targets,
                                     std::int64_t count) {
#ifdef KUFUNC_TARGET_UNFUSED_AVX2
    if constexpr (MayBeCostly<B>) {
      if (best_instruction_set() != InstructionSet::baseline)
        return run_all_in_avx2(body, sources, targets, count);
    }
#endif
    apply_to_all(*body, sources, targets, count);
  }

  /// The selected elements are listed first, which takes no branch that a mask could upset.
  KUFUNC_FLATTEN static void run_selected(const B* __restrict body, Sources sources,
                                          Targets targets, bool* selected, std::int64_t count) {
    Uninitialized<bool, batch> own;
    bool* const flags = selected == nullptr ? own.items : selected;
    for (std::int64_t at = 0; at < count; ++at) flags[at] = body->selects(load(sources, at));
    Uninitialized<std::uint8_t, batch + sizeof(std::uint64_t)> positions;
    const Listed listed(positions.items, list_flags(flags, count, positions.items));
    if (std::ssize(listed) == count) return run_dense(body, sources, targets, count);
    constexpr bool are_plain =
        (std::is_trivially_copyable_v<In> && ...) && (std::is_trivially_copyable_v<Out> && ...) &&
        (sizeof(In) + ... + (sizeof(Out) + ...)) <= HostTuning::Map::max_packed_bytes;
    if constexpr ((HasOwnLoop<B> || MayBeCostly<B>) && are_plain) {
      run_packed(body, sources, targets, listed);
    } else {
      for (const std::uint8_t at : listed) apply(*body, sources, targets, at);
    }
  }

  /// Gathers the listed elements, so that the vectorised loop can take them.
  static void run_packed(const B* body, [[maybe_unused]] const Sources& sources,
                         const Targets& targets, Listed listed) {
    [[maybe_unused]] Tuple<Uninitialized<In, batch>...> inputs;
    Tuple<Uninitialized<Out, batch>...> outputs;
    for (std::size_t i = 0; i < listed.size(); ++i)
      (new (get<I>(inputs).items + i) In(get<I>(sources)[listed[i]]), ...);
    run_dense(body, {{get<I>(inputs).items}...}, {{get<O>(outputs).items}...}, std::ssize(listed));
    for (std::size_t i = 0; i < listed.size(); ++i)
      ((get<O>(targets)[listed[i]] = get<O>(outputs).items[i]), ...);
  }

  [[gnu::noinline]] static void run_dense(const B* body, const Sources& sources,
                                          const Targets& targets, std::int64_t count) {
    run_all(body, sources, targets, count);
  }
};

template <Body B>
RunLoop make_run_loop(const B& body) {
  RunLoop loop{&UnitStrideLoop<B>::run, &body, MaskedBody<B>};
  if constexpr (GathersOnly<B>) loop.list_sources = &UnitStrideLoop<B>::list_sources;
  return loop;
}

/// Shares a plan's blocks among the threads of a host space, or runs small or nested work on this
/// thread.
void launch_on_host(Executor exec, std::string_view name, const Plan& plan, RunLoop loop);

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
