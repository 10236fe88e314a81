#pragma once

#include <kufunc/call/gufunc_call.hpp>
#include <kufunc/engine/slices/run_slices.hpp>
#include <kufunc/engine/slices/team_slices.hpp>
#include <kufunc/ufunc/detail/gufunc/signature_type.hpp>
#include <kufunc/ufunc/detail/launchers.hpp>
#include <kufunc/ufunc/detail/loop_choice.hpp>

#include <array>
#include <concepts>

// From a gufunc's loops, as function types, to its table and its kernels.
namespace kufunc::detail {

template <class Parameter>
concept Updated = !std::same_as<typename Unmarked<std::remove_cvref_t<Parameter>>::type,
                                std::remove_cvref_t<Parameter>>;
template <class Parameter>
concept Written = Updated<Parameter> || OutputParameter<Parameter>;
template <class Parameter>
using ElementIn = Unmarked<std::remove_cvref_t<Parameter>>::type;

template <class... In, class... Out>
auto loop_of(TypeList<In...>, TypeList<Out...>) -> std::type_identity<void(In..., Out&...)>;

template <class Loop>
struct GufuncLoop {
  static constexpr bool is_well_formed = false;
  using Inputs = TypeList<>;
  using Outputs = TypeList<>;
};

template <class... Parameters>
struct GufuncLoop<void(Parameters...)> {
  using Inputs = Joined<ListIf<!Written<Parameters>, ElementIn<Parameters>>...>;
  using Outputs = Joined<ListIf<Written<Parameters>, ElementIn<Parameters>>...>;
  using Updates = Joined<ListIf<Updated<Parameters>, ElementIn<Parameters>>...>;

  /// The element types as a Core takes them: const for an input, and marked for an `inout`.
  using Marked = TypeList<std::conditional_t<Written<Parameters>, std::remove_cvref_t<Parameters>,
                                             const ElementIn<Parameters>>...>;
  static constexpr std::array<bool, sizeof...(Parameters)> is_inout{Updated<Parameters>...};

  /// The loop as the table lists it, where an `inout` also counts as an input.
  using ForChoice = decltype(loop_of(Joined<Inputs, Updates>{}, Outputs{}))::type;

  static constexpr bool is_well_formed = [] {
    [[maybe_unused]] std::size_t position = 0;
    return ((Written<Parameters> == (position++ >= Inputs::size)) && ...);
  }();
};

template <class F, class... Loops>
consteval bool check_gufunc_loops(TypeList<Loops...> /*loops*/) {
  constexpr bool counts_match = ((GufuncLoop<Loops>::Inputs::size == F::cores.input_count &&
                                  GufuncLoop<Loops>::Outputs::size == F::cores.output_count) &&
                                 ...);
  // clang-format off
  KUFUNC_REQUIRE((GufuncLoop<Loops>::is_well_formed && ...), "a gufunc's loop returns void, and names its outputs last, as T& or ku::inout<T>.")
  KUFUNC_REQUIRE(counts_match, "a gufunc's loop needs one type for each input and output of its signature.")
  KUFUNC_REQUIRE(((GufuncLoop<Loops>::is_inout == GufuncLoop<typename TypeList<Loops...>::template At<0>>::is_inout) && ...), "all loops of a gufunc must mark the same outputs as ku::inout.")
  return true;
  // clang-format on
}

template <class F, class Listed>
concept SoundGufunc = SoundSignature<F> && check_gufunc_loops<F>(Listed{});

/// A built-in's functor, which picks a kernel for each call and is not itself run on slices.
template <class Functor>
concept Dispatcher = ufunc_traits<Functor>::is_dispatcher;

template <class Functor>
concept LimitedDispatcher =
    Dispatcher<Functor> && requires(const SliceCall& call) { Functor::check_limits(call); };

template <class Functor, class... Team, class... C, class... W>
consteval bool check_slice_functor(TypeList<Team...> /*team*/, TypeList<C...> /*operands*/,
                                   TypeList<W...> /*scratch*/) {
  constexpr bool is_callable =
      std::invocable<const Functor&, const Team&...,
                     decltype(std::declval<SliceInPlace<C>>().argument())&...,
                     decltype(std::declval<SliceInPlace<W, Kokkos::LayoutRight>>().argument())&...>;
  constexpr bool is_aligned = ((alignof(typename W::Element) <= scratch_boundary) && ...);
  // clang-format off
  KUFUNC_REQUIRE(is_callable || sizeof...(Team) > 0, "the functor has no const operator() for the inputs, outputs and scratch arrays: a View for each core, T for a () input, and T& for a () output.")
  KUFUNC_REQUIRE(is_callable, "the functor has no const operator() for a team and then the inputs, outputs and scratch arrays.")
  KUFUNC_REQUIRE(is_aligned && (CopyableElement<typename W::Element> && ...), "a scratch type must be copyable, with no destructor, and aligned to at most 64 bytes.")
  return true;
  // clang-format on
}

/// A SliceLaunch.
template <class Space, class F, class Functor, class Loop>
void launch_loop(const SliceCall& call, [[maybe_unused]] const void* functor) {
  if constexpr (Dispatcher<Functor>) {
    Functor::template run<Space, typename GufuncLoop<Loop>::Inputs::template At<0>>(call);
  } else {
    using Operands = CoresFrom<F, 0, typename GufuncLoop<Loop>::Marked>::type;
    using Team = ListIf<F::on_teams, typename Kokkos::TeamPolicy<Space>::member_type>;
    const auto& typed = *static_cast<const Functor*>(functor);
    if constexpr (!check_slice_functor<Functor>(Team{}, Operands{}, ScratchCores<F>{})) {
      return;
    } else if constexpr (F::on_teams) {
      run_team_slices<Space, Operands, ScratchCores<F>>(call, typed);
    } else {
      run_slices<Space, Operands, ScratchCores<F>>(call, typed);
    }
  }
}

/// A team's type depends on its very space; other kernels serve all host spaces.
template <class F, class Space>
using SliceSpace = std::conditional_t<F::on_teams, Space, KernelSpace<Space>>;

template <class Space, class F, class Functor, class... Loops>
std::span<const SliceLaunch> slice_launches(std::string_view /*name*/,
                                            TypeList<Loops...> /*listed*/) {
  static constexpr std::array<SliceLaunch, sizeof...(Loops)> launches{
      &launch_loop<Space, F, Functor, Loops>...};
  return launches;
}

template <class Space, class F, class Functor, class Listed>
std::span<const SliceLaunch> slice_launches(std::string_view name, InLibrary<Listed> /*listed*/) {
  static const std::span launches = Functor::library_loops(name, RunsOnHost<Space>);
  return launches;
}

/// A LoopSet that counts inputs as the signature does.
template <class F, class Functor, class... Loops>
struct GufuncLoops
    : decltype(listed_loops<Functor>(TypeList<typename GufuncLoop<Loops>::ForChoice...>{})) {
  using Declared = TypeList<Loops...>;
  using First = GufuncLoop<typename Declared::template At<0>>;
  static constexpr std::size_t input_count = F::cores.input_count;

  static GufuncRules rules(SizeRule sizes) {
    GufuncRules made{&F::cores, GufuncLoops::table(),
                     std::span<const bool>(First::is_inout).subspan(input_count), std::move(sizes)};
    if constexpr (LimitedDispatcher<Functor>) made.check_limits = &Functor::check_limits;
    made.may_index_in_int = !Dispatcher<Functor>;
    made.takes_triangle = ufunc_traits<Functor>::takes_triangle;
    return made;
  }
};

/// Gives the type of a gufunc's table of loops; it is used only in `decltype`.
template <class F, class Functor, class... Loops>
GufuncLoops<F, Functor, Loops...> gufunc_loops(TypeList<Loops...> /*listed*/);

}  // namespace kufunc::detail
