#pragma once

#include <kufunc/call/call_options.hpp>
#include <kufunc/core/require.hpp>

#include <cstddef>
#include <string_view>

// Which options and how many inputs each method takes. The compiler reads this one table for a
// typed call, and the program reads it for a registry's entry.
namespace kufunc::detail {

/// What a function allows beyond the options of its method.
struct Abilities {
  // A gufunc's signature and functor decide these.
  bool has_teams = false;
  bool has_one_shared_axis = false;
  bool can_keep_dims = false;
  bool takes_triangle = false;
  // A binary ufunc or a reducer decides these.
  bool is_reorderable = false;
  bool is_summation = false;
  bool is_reducer = false;
  bool gives_indices = false;
};

/// All that the table needs to know of a call.
struct CallSummary {
  Method method;
  OptionSet given;
  std::size_t input_count;
  Abilities function{};

  constexpr bool has(Option option) const { return given.has(option); }
  constexpr bool is_elementwise() const {
    return method == Method::call || method == Method::outer;
  }
  constexpr bool is(Method other) const { return method == other; }

  /// Most methods take `dtype`, `casting`, `no_copy` and `unchecked` as well.
  constexpr bool has_only(OptionSet own) const {
    for (const Option common : {Option::dtype, Option::casting, Option::no_copy, Option::unchecked})
      own.add(common);
    return given.is_within(own);
  }
};

// Each row is what must hold, the exception that a registry's entry throws otherwise, and the
// message. The table is a macro because a static_assert takes only a literal.
// clang-format off
#define KUFUNC_OPTION_RULES(RULE) \
  RULE(!call.has(weights) || call.is(Method::histogram), TypeError, "only mean, var, stddev, histogram and bincount take ku::weights, and not inside a kernel.") \
  RULE(!call.has(ddof), TypeError, "only var and stddev take ku::ddof.") \
  RULE(!call.has(upper) || call.function.takes_triangle, TypeError, "only solve_triangular and cho_solve take ku::upper.") \
  RULE(!call.is_elementwise() || (call.has_only({out, where})), TypeError, "an elementwise call takes only the options out, where, dtype, casting, no_copy and unchecked.") \
  RULE(!call.is(Method::lazy) || (call.given.is_within({dtype, casting})), TypeError, "lazy takes only the options dtype and casting; the others go to the call that uses it.") \
  RULE(!call.is(Method::gufunc) || (call.has_only({out, axis, axes, keepdims, team_size, upper})), TypeError, "a gufunc takes only the options out, dtype, casting, no_copy, unchecked, axis, axes, keepdims, team_size and upper.") \
  RULE(!call.is(Method::reduce) || (call.has_only({out, where, axis, all_axes, keepdims, initial, skip_nan, reproducible, ranks})), TypeError, "a reduction takes only the options out, where, dtype, casting, no_copy, unchecked, axis, all_axes, keepdims, initial, skip_nan, reproducible and mpi::over.") \
  RULE(!call.is(Method::accumulate) || (call.has_only({out, axis, all_axes, initial, include_initial, skip_nan})), TypeError, "accumulate takes only the options out, dtype, casting, no_copy, unchecked, axis, initial, include_initial and skip_nan.") \
  RULE(!call.is(Method::reduceat) || (call.has_only({out, axis, all_axes})), TypeError, "reduceat takes only the options out, dtype, casting, no_copy, unchecked and axis.") \
  RULE(!call.is(Method::at) || (call.has_only({where, reproducible})), TypeError, "at takes only the options where, dtype, casting, no_copy, unchecked and reproducible.") \
  RULE(!call.is(Method::eval) || (call.input_count == 1 && call.given.is_within({unchecked})), TypeError, "eval, to_host and to_device take one operand, and only the option unchecked.") \
  RULE(!call.is(Method::join) || (call.input_count > 0 && call.given.is_within({out, axis, unchecked})), TypeError, "concatenate and stack take at least one array, and only the options axis, out and unchecked.") \
  RULE(!call.is(Method::compress) || (call.input_count >= 2 && call.given.is_within({out, axis, count, unchecked})), TypeError, "compress takes a mask, at least one array, and only the options axis, out, count and unchecked.") \
  RULE(!call.has(count) || call.has(out), TypeError, "ku::count goes with ku::out; without it, a result's extent is the count.") \
  RULE(!call.is(Method::whole) || call.given.is_within({unchecked}), TypeError, "nonzero, flatnonzero, unique and permute take only the option unchecked.") \
  RULE(!call.is(Method::sort) || (call.input_count == 1 && call.given.is_within({out, axis, descending, unchecked})), TypeError, "sort and argsort take one array, and only the options axis, descending, out and unchecked.") \
  RULE(!call.is(Method::search) || (call.input_count == 2 && call.given.is_within({out, axes, side, unchecked})), TypeError, "searchsorted takes a table and the values, and only the options side, axes, out and unchecked.") \
  RULE(!call.is(Method::interpolate) || (call.input_count == 3 && call.given.is_within({out, axes, unchecked})), TypeError, "interp takes x, xp and fp, and only the options axes, out and unchecked.") \
  RULE(!call.is(Method::quantile) || call.given.is_within({out, where, axis, all_axes, keepdims, skip_nan, unchecked}), TypeError, "median and quantile take only the options out, where, axis, all_axes, keepdims, skip_nan and unchecked.") \
  RULE(!call.is(Method::histogram) || call.given.is_within({out, weights, reproducible, ranks, unchecked}), TypeError, "histogram and bincount take only the options out, weights, reproducible, mpi::over and unchecked.") \
  RULE(!call.is(Method::outer) || call.input_count == 2, TypeError, "outer takes two inputs.") \
  RULE(!(call.is(Method::reduce) || call.is(Method::accumulate)) || call.input_count == 1, TypeError, "a reduction or scan takes one input; name its axes with ku::axis.") \
  RULE(!call.is(Method::reduceat) || call.input_count == 2, TypeError, "reduceat takes an array and its indices.") \
  RULE(!call.is(Method::at) || call.input_count >= 3, TypeError, "at takes a target, one or more indices, and the values.") \
  RULE(!call.is(Method::at) || call.input_count <= 2 + max_rank, TypeError, "at takes at most 8 indices.") \
  RULE(!call.is_elementwise() || !call.has(where) || call.has(out), ValueError, "a call with ku::where needs ku::out, which keeps the masked elements.") \
  RULE(!call.has(axis) || !call.has(all_axes), TypeError, "a call takes ku::axis or ku::all_axes, not both.") \
  RULE(!call.has(team_size) || call.function.has_teams, TypeError, "ku::team_size is for a gufunc made by team_guvectorize.") \
  RULE(!call.has(axis) || !call.has(axes), TypeError, "a gufunc takes ku::axis or ku::axes, not both.") \
  RULE(!call.is(Method::gufunc) || !call.has(axis) || call.function.has_one_shared_axis, TypeError, "ku::axis needs a signature with one shared core dimension; use ku::axes.") \
  RULE(!call.is(Method::gufunc) || !call.has(keepdims) || call.function.can_keep_dims, TypeError, "ku::keepdims needs inputs of one core rank, and outputs with no core axes.") \
  RULE(!call.has(initial) || !call.function.is_reducer, TypeError, "a reducer, such as mean or argmax, takes no ku::initial.") \
  RULE(!call.has(reproducible) || call.function.is_summation, TypeError, "only sum, mean, var, stddev, histogram, bincount, add.reduce and add.at take ku::reproducible.") \
  RULE(!call.has(ranks) || call.function.is_reorderable, TypeError, "only a reorderable ufunc reduces across ranks.") \
  RULE(!call.has(ranks) || !call.function.gives_indices, TypeError, "argmin and argmax do not reduce across ranks, whose elements have no common index.")
// clang-format on

/// Fails to compile with the first rule that a typed call breaks.
template <CallSummary call>
consteval bool check_options() {
  using enum Option;
#define KUFUNC_STATIC_RULE(condition, Error, sentence) KUFUNC_REQUIRE(condition, sentence)
  KUFUNC_OPTION_RULES(KUFUNC_STATIC_RULE) return true;
#undef KUFUNC_STATIC_RULE
}

/// Throws for the first rule that a registry's call breaks.
void check_options(std::string_view name, const CallSummary& call);

}  // namespace kufunc::detail
