#pragma once

#include <kufunc/call/gufunc_call.hpp>
#include <kufunc/ufunc/detail/gufunc/gufunc_loops.hpp>
#include <kufunc/ufunc/detail/static_checks.hpp>

// The mistakes in a gufunc's call that types alone reveal.
namespace kufunc::detail {

template <class Args>
concept NamesOneAxis =
    !Args::template has<Option::axis> || Args::template TypeOf<Option::axis>::count == 1 ||
    Args::template TypeOf<Option::axis>::count == run_time_count;

template <class Args>
consteval bool check_gufunc_operands() {
  // clang-format off
  KUFUNC_REQUIRE(!HasLazyOperands<Args>, "a gufunc takes no lazy operand; store it with ku::eval first.")
  KUFUNC_REQUIRE(NamesOneAxis<Args>, "a gufunc's ku::axis names one axis.")
  return true;
  // clang-format on
}

template <class F>
struct CountsOf {
  static constexpr std::size_t input_count = F::cores.input_count;
  static constexpr std::size_t output_count = F::cores.output_count;
};

template <class Args, class... Loops>
consteval bool check_needs_out(TypeList<Loops...> /*listed*/) {
  constexpr bool has_out = Args::template has<Option::out>;
  // clang-format off
  KUFUNC_REQUIRE(sizeof...(Loops) > 0 || !RunTimeTypes<Args>, "a gufunc must list its loops to take run-time types.")
  KUFUNC_REQUIRE(sizeof...(Loops) > 0 || has_out, "a gufunc that lists no loops needs ku::out, which gives its results their types.")
  KUFUNC_REQUIRE(has_out || ((GufuncLoop<Loops>::Updates::size == 0) && ...), "a gufunc with a ku::inout needs ku::out.")
  return true;
  // clang-format on
}

template <class F, class Functor, class Listed, class Args>
concept GufuncArguments =
    check_argument_order<Args>() &&
    LegalOptions<Method::gufunc, Args,
                 abilities_of(F::cores, F::on_teams, ufunc_traits<Functor>::takes_triangle)> &&
    check_gufunc_operands<Args>() && ValidOperands<Args> && check_counts<CountsOf<F>, Args>() &&
    check_needs_out<Args>(Listed{});

}  // namespace kufunc::detail
