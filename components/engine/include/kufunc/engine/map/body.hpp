#pragma once

#include <kufunc/core/tuple.hpp>

#include <algorithm>
#include <bit>
#include <concepts>

namespace kufunc::detail {

/// A body is what happens at one index: a pure map from the elements of some arrays to the elements
/// of others. The engine moves memory and nothing else. Conversions, constants, masks and nested
/// calls all live in the body, so that any expression over arrays runs through the same kernels.
template <class B>
concept Body = requires(const B& body, const typename B::Inputs& inputs) {
  { body(inputs) } -> std::same_as<typename B::Outputs>;
};

/// Where `selects` is false, the body is not called and nothing is written.
template <class B>
concept MaskedBody = Body<B> && requires(const B& body, const typename B::Inputs& inputs) {
  { body.selects(inputs) } -> std::same_as<bool>;
};

/// Such a body does no harm where its value is not needed.
template <class B>
concept PureBody = B::is_pure;

/// On a host, a body may have a faster loop over arrays, `run(sources, targets, count)`.
template <class B>
concept HasOwnLoop = B::has_own_loop;

/// Such a body may be bound by arithmetic, and not by memory, so a host gives it wider vectors.
template <class B>
concept MayBeCostly = B::may_be_costly;

/// Such a body only copies an element of a table, whose address `source(inputs)` gives. Its last
/// input is the table's Address.
template <class B>
concept GathersOnly = B::gathers_only;

/// Such a body selects no element, and is run for what `selects` does.
template <class B>
concept ReadsOnly = MaskedBody<B> && B::reads_only;

/// A body any of whose inputs may turn out, at run time, to be a scalar on the host's stack.
template <class B>
concept TakesScalars = Body<B> && B::takes_scalars;

/// The Body that gives its one input as it is.
template <class T>
struct CopyElement {
  using Inputs = Tuple<T>;
  using Outputs = Tuple<T>;
  static constexpr bool takes_scalars = true;

  KOKKOS_FUNCTION Outputs operator()(const Inputs& inputs) const { return inputs; }
};

template <Body B>
KOKKOS_FORCEINLINE_FUNCTION bool is_selected(const B& body, const typename B::Inputs& inputs) {
  if constexpr (MaskedBody<B>) {
    return body.selects(inputs);
  } else {
    return true;
  }
}

/// What a kernel's tuning needs to know of a body's inputs or outputs.
struct ElementSizes {
  std::size_t sum;
  std::size_t widest;
  bool powers_of_two;
};

template <class Elements>
inline constexpr ElementSizes element_sizes{};

template <class Indices, class... Ts>
inline constexpr ElementSizes element_sizes<IndexedTuple<Indices, Ts...>>{
    (sizeof(Ts) + ... + 0), std::max({std::size_t{0}, sizeof(Ts)...}),
    (std::has_single_bit(sizeof(Ts)) && ...)};

}  // namespace kufunc::detail
