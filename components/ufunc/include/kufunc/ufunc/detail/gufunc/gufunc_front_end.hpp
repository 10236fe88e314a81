#pragma once

#include <kufunc/ufunc/detail/gufunc/gufunc_checks.hpp>
#include <kufunc/ufunc/detail/gufunc/gufunc_loops.hpp>
#include <kufunc/ufunc/detail/results.hpp>
#include <kufunc/ufunc/detail/typed_frame.hpp>

#include <string_view>
#include <utility>

// Hands a gufunc's C++ arguments to a GufuncCall. A typed call differs from the others only in that
// it compiles one loop, and returns Views.
namespace kufunc::detail {

/// The ranks that the operands' types give a call's results.
template <class F, class Args, class... In>
consteval auto result_ranks(TypeList<In...> /*inputs*/) {
  const std::array<int, sizeof...(In)> ranks{static_rank<In>...};
  const Dropped dropped(F::cores, ranks);
  int outer = 0;
  for (std::size_t i = 0; i != ranks.size(); ++i)
    outer = std::max(outer, ranks[i] - dropped.rank_of(F::cores.of[i]));

  std::array<int, F::cores.output_count> results{};
  for (std::size_t o = 0; o < results.size(); ++o) {
    const std::size_t model = Args::template has<Option::keepdims> ? 0 : ranks.size() + o;
    // A call beyond the limit throws before it allocates.
    results[o] = std::min(outer + dropped.rank_of(F::cores.of[model]), max_rank);
  }
  return results;
}

template <class F, class Args, class... Ts, std::size_t... O>
auto gufunc_results(TypeList<Ts...> /*elements*/, std::index_sequence<O...> /*outputs*/)
    -> TypeList<ResultType<Ts, result_ranks<F, Args>(typename Args::Inputs{})[O]>...>;

/// A gufunc that lists no loops has the one that its operands' types make.
template <class Args, std::size_t... I, class... Out>
auto imply_gufunc_loop(std::index_sequence<I...>, TypeList<Out...>)
    -> TypeList<void(typename decltype(implied_input<Args, I>(typename Args::Inputs{}))::type...,
                     typename decltype(implied_result<Args, ValueOf<Out>>())::type&...)>;

template <class... C, class... W>
auto slice_arguments(TypeList<C...> /*operands*/, TypeList<W...> /*scratch*/)
    -> TypeList<std::remove_reference_t<decltype(std::declval<SliceInPlace<C>>().argument())>...,
                std::remove_reference_t<
                    decltype(std::declval<SliceInPlace<W, Kokkos::LayoutRight>>().argument())>...>;

/// The same loop, in which each scalar has the type that the functor names for it, if any.
template <class F, class Functor, class Args, class Loop, std::size_t... I, class... Out>
consteval auto with_named_scalars(TypeList<Loop> /*implied*/, std::index_sequence<I...> /*inputs*/,
                                  TypeList<Out...> /*outputs*/) {
  using Team =
      ListIf<F::on_teams, const typename Kokkos::TeamPolicy<typename Args::Space>::member_type>;
  using Given =
      Joined<Team, decltype(slice_arguments(
                       typename CoresFrom<F, 0, typename GufuncLoop<Loop>::Marked>::type{},
                       ScratchCores<F>{}))>;
  using Promoted = GufuncLoop<Loop>::Inputs;
  return TypeList<void(
      std::conditional_t < WeakScalar<typename Args::Inputs::template At<I>> &&
          F::cores.of[I].rank == 0,
      ParameterType<Functor, typename Args::Inputs::template At<I>, Team::size + I, Given>,
      typename Promoted::template At < I >> ...,
      typename decltype(implied_result<Args, ValueOf<Out>>())::type & ...)>{};
}

/// The GufuncLoops from which a call chooses; void after an error.
template <class F, class Functor, class Listed, class Args>
consteval auto gufunc_loops_of_call() {
  if constexpr (!SoundGufunc<F, Listed>) {
    return std::type_identity<void>{};
  } else if constexpr (!GufuncArguments<F, Functor, Listed, Args>) {
    return std::type_identity<void>{};
  } else if constexpr (Listed::size > 0) {
    return std::type_identity<decltype(gufunc_loops<F, Functor>(Listed{}))>{};
  } else {
    using Inputs = std::make_index_sequence<Args::Inputs::size>;
    using Promoted = decltype(imply_gufunc_loop<Args>(Inputs{}, OutputsOf<Args>{}));
    using Implied =
        decltype(with_named_scalars<F, Functor, Args>(Promoted{}, Inputs{}, OutputsOf<Args>{}));
    return std::type_identity<decltype(gufunc_loops<F, Functor>(Implied{}))>{};
  }
}

/// The outputs of a call that are `inout`.
template <class Loops, class... Out, std::size_t... O>
auto updated_outputs(TypeList<Out...>, std::index_sequence<O...>)
    -> Joined<ListIf<Loops::First::is_inout[Loops::input_count + O], Out>...>;

template <class Loops, class Args>
inline constexpr LoopChoice static_gufunc_choice = choose_static_loop<Loops, Args>(
    Casting::same_kind,
    Joined<typename Args::Inputs,
           decltype(updated_outputs<Loops>(OutputsOf<Args>{},
                                           std::make_index_sequence<OutputsOf<Args>::size>{}))>{},
    OutputsOf<Args>{});

template <class F, class Listed, class Functor, class Args>
auto call_gufunc(std::string_view name, const Functor& functor, SizeRule sizes, const Args& args) {
  using Loops = decltype(gufunc_loops_of_call<F, Functor, Listed, Args>())::type;
  if constexpr (!std::is_void_v<Loops>) {
    using Space = SliceSpace<F, typename Args::Space>;
    using Inputs = Args::Inputs;
    constexpr std::size_t outputs = F::cores.output_count;
    TypedFrame<Loops, Args, outputs> frame(name, args);
    const GufuncRules rules = Loops::rules(std::move(sizes));
    GufuncCall checked(frame, rules);

    if constexpr (RunTimeTypes<Args>) {
      const auto launches = slice_launches<Space, F, Functor>(name, Listed{});
      return invoke_typed<Inputs>(args, UntypedResults<outputs>{}, checked,
                                  launches[checked.loop()], &functor);
    } else if constexpr (constexpr LoopChoice choice = static_gufunc_choice<Loops, Args>;
                         check_choice<choice.fault, Inputs>()) {
      using Loop = Loops::Declared::template At<choice.loop>;
      using Results = decltype(gufunc_results<F, Args>(typename GufuncLoop<Loop>::Outputs{},
                                                       std::make_index_sequence<outputs>{}));
      return invoke_typed<Inputs>(args, Results{}, checked, &launch_loop<Space, F, Functor, Loop>,
                                  &functor);
    }
  }
}

template <class F, class Listed, class Functor, class Args>
Resolution resolve_gufunc(std::string_view name, SizeRule sizes, const Args& args) {
  using Loops = decltype(gufunc_loops_of_call<F, Functor, Listed, Args>())::type;
  if constexpr (std::is_void_v<Loops>) {
    return {};
  } else {
    TypedFrame<Loops, Args, F::cores.output_count> frame(name, args);
    return GufuncCall(frame, Loops::rules(std::move(sizes))).resolution();
  }
}

}  // namespace kufunc::detail
