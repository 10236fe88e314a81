#pragma once

#include <kufunc/call/ufunc_traits.hpp>
#include <kufunc/core/require.hpp>
#include <kufunc/engine/reduce/fold.hpp>
#include <kufunc/engine/reduce/reduction.hpp>
#include <kufunc/types/detail/loop_types.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace kufunc::detail {

/// `start` is a template if the accumulator depends on the element's type.
template <class T, class R>
  requires requires(const R& reducer) { reducer.start(); } ||
           requires(const R& reducer) { reducer.template start<T>(); }
KOKKOS_FORCEINLINE_FUNCTION auto start_of(const R& reducer) {
  if constexpr (requires { reducer.template start<T>(); }) {
    return reducer.template start<T>();
  } else {
    return reducer.start();
  }
}

template <class R, class T>
using AccumulatorOf = decltype(start_of<T>(std::declval<const R&>()));

template <class R, class T>
concept AddsWithIndex = requires(const R& reducer, AccumulatorOf<R, T>& acc, const T& element) {
  reducer.add(acc, element, std::int64_t{});
};

/// Makes the engine's Fold of a reducer's `start`, `add`, `merge` and `finish`.
template <class R, class T>
struct ReducerFold {
  using Element = T;
  using Accumulator = AccumulatorOf<R, T>;
  using Result = std::remove_cvref_t<decltype(std::declval<const R&>().finish(
      std::declval<const Accumulator&>()))>;
  static constexpr bool is_reorderable = true;
  static constexpr bool needs_indices = AddsWithIndex<R, T>;

  R reducer;

  KOKKOS_FORCEINLINE_FUNCTION Accumulator map(const Element& element, std::int64_t index) const {
    Accumulator acc = start_of<T>(reducer);
    if (index == initial_index) return acc;
    if constexpr (needs_indices) {
      return updated(acc, [&] { return reducer.add(acc, element, index); });
    } else {
      return updated(acc, [&] { return reducer.add(acc, element); });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(Accumulator acc,
                                                     const Accumulator& other) const {
    return updated(acc, [&] { return reducer.merge(acc, other); });
  }

  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Accumulator& acc) const {
    return reducer.finish(acc);
  }

  /// `add` and `merge` either change the accumulator through a reference, or return the new one.
  template <class Update>
  KOKKOS_FORCEINLINE_FUNCTION static Accumulator updated([[maybe_unused]] const Accumulator& acc,
                                                         const Update& update) {
    if constexpr (std::is_void_v<decltype(update())>) {
      update();
      return acc;
    } else {
      return update();
    }
  }
};

// A function that returns nothing and takes its accumulator by value would lose every element. It
// gives itself away by accepting a temporary, which one that takes a reference does not.

template <class R, class Accumulator, class... Others>
concept LosesAdditions = requires(const R& reducer, Accumulator acc, const Others&... others) {
  { reducer.add(static_cast<Accumulator&&>(acc), others...) } -> std::same_as<void>;
};

template <class R, class Accumulator>
concept LosesMerges = requires(const R& reducer, Accumulator acc) {
  { reducer.merge(static_cast<Accumulator&&>(acc), acc) } -> std::same_as<void>;
};

template <class R, class T>
consteval bool check_reducer() {
  // clang-format off
  KUFUNC_REQUIRE((requires { typename AccumulatorOf<R, T>; }), "a reducer needs a const start(), which gives an empty accumulator.") {
    using Accumulator = AccumulatorOf<R, T>;
    constexpr bool adds = AddsWithIndex<R, T> || requires(const R& reducer, Accumulator& acc, const T& element) { reducer.add(acc, element); };
    constexpr bool merges = requires(const R& reducer, Accumulator& acc, const Accumulator& other) { reducer.merge(acc, other); };
    constexpr bool finishes = requires(const R& reducer, const Accumulator& acc) { requires !std::is_void_v<decltype(reducer.finish(acc))>; };
    constexpr bool loses = LosesAdditions<R, Accumulator, T> || LosesAdditions<R, Accumulator, T, std::int64_t> || LosesMerges<R, Accumulator>;
    KUFUNC_REQUIRE(CopyableElement<Accumulator>, "a reducer's accumulator must be copyable, with no destructor and no virtual function.")
    KUFUNC_REQUIRE(adds, "a reducer needs a const add(accumulator, element) for this type of element.")
    KUFUNC_REQUIRE(merges, "a reducer needs a const merge(accumulator, other).")
    KUFUNC_REQUIRE(!loses, "a reducer's add and merge must take the accumulator by reference, or return the new one.")
    KUFUNC_REQUIRE(finishes, "a reducer needs a const finish(accumulator), which returns the result.")
    return true;
  }
  // clang-format on
}

/// What the methods' front end takes in the position of a binary functor.
template <class R>
struct ReducerFunctor : UfuncTraits {
  static constexpr bool is_reducer = true;

  R reducer;

  template <class T>
  static consteval bool check_element() {
    return check_reducer<R, T>();
  }

  template <class T>
  KOKKOS_FUNCTION ReducerFold<R, T> fold(RowInfo /*row*/) const {
    return {reducer};
  }
};

}  // namespace kufunc::detail
