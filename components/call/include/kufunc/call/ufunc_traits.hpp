#pragma once

#include <kufunc/types/detail/choose_loop.hpp>

#include <concepts>
#include <optional>
#include <type_traits>

namespace kufunc::detail {

/// What kufunc knows of a functor beyond its `operator()`. Its own functors derive from this, and
/// hide the members that differ. They may also add:
///
/// - `batch(result, count, inputs...)`, a host's loop over whole arrays;
/// - `OwnFold<T>`, the Fold of their reductions and scans;
/// - `WithoutNan`, the functor of their reductions and scans with `skip_nan`;
/// - `library_loops` and `library_methods`, which find loops that are compiled already.
struct UfuncTraits {
  static constexpr Rule rule = Rule::none;
  static constexpr bool is_builtin = false;  ///< it has no side effects, and is always safe to call
  static constexpr bool is_copy = false;     ///< a plain transfer may stand in for its kernel
  static constexpr bool is_dispatcher = false;   ///< its `run` launches a gufunc's kernels itself
  static constexpr bool runs_in_kernel = false;  ///< a dispatcher that has `run_in_kernel` too
  static constexpr bool takes_triangle = false;  ///< a dispatcher that reads `SliceCall::is_upper`
  static constexpr bool ends_rounded = false;    ///< no addition can be fused with its last step
  /// This built-in's run-time loops get all of a typed call's kernels, and not the compact set.
  static constexpr bool is_common_arithmetic = false;
  static constexpr bool is_costly = false;  ///< it is so long that a call adds little
  static constexpr bool is_addition = false;
  static constexpr bool is_subtraction = false;
  static constexpr bool is_extremum = false;      ///< `minimum` or `maximum`
  static constexpr bool is_made_of_sums = false;  ///< its Fold can take another way to add
  static constexpr bool sums_halves_in_float = false;
  static constexpr bool wraps_identity = false;  ///< its identity, -1, stands for all bits set
  /// It is no binary function, and `fold<T>(row)` gives the Fold of its reductions.
  static constexpr bool is_reducer = false;
  static constexpr bool needs_elements = false;  ///< a reducer that has no answer for an empty row
  static constexpr bool gives_indices = false;   ///< its reductions give int64 indices
};

/// A user's functor gets the defaults, so its members may have any names.
template <class Functor>
using ufunc_traits =
    std::conditional_t<std::is_base_of_v<UfuncTraits, Functor>, Functor, UfuncTraits>;

template <class Functor>
concept IsReducer = ufunc_traits<Functor>::is_reducer;

}  // namespace kufunc::detail
