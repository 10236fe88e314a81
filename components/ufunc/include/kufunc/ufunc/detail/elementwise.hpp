#pragma once

#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/ufunc/detail/expression.hpp>
#include <kufunc/ufunc/detail/implied_loop.hpp>
#include <kufunc/ufunc/detail/launchers.hpp>
#include <kufunc/ufunc/detail/lazy/typed_fusion.hpp>
#include <kufunc/ufunc/detail/results.hpp>
#include <kufunc/ufunc/detail/static_checks.hpp>
#include <kufunc/ufunc/detail/typed_frame.hpp>

#include <string_view>
#include <type_traits>

// The typed front end of an elementwise call.
namespace kufunc::detail {

/// The LoopSet from which a call chooses; void after an error.
template <class Functor, class Args, class... Listed>
consteval auto loops_of_call([[maybe_unused]] TypeList<Listed...> listed) {
  if constexpr (!ElementwiseArguments<Args>) {
    return std::type_identity<void>{};
  } else if constexpr (sizeof...(Listed) > 0) {
    return std::type_identity<decltype(listed_loops<Functor>(listed))>{};
  } else if constexpr (RunTimeChoice<Args>) {
    static_assert(!RunTimeChoice<Args>,
                  "kufunc: a ufunc must list its loops to take run-time types.");
    return std::type_identity<void>{};
  } else {
    using Loops = ImpliedLoop<Functor, Args>::Loops;
    static_assert(!std::is_void_v<Loops>,
                  "kufunc: the functor has no const operator() that takes this many inputs, of "
                  "these types, and returns a value; outputs go in ku::out(...).");
    return std::type_identity<Loops>{};
  }
}

template <class Functor, class Listed, class Args>
using LoopsOfCall = decltype(loops_of_call<Functor, Args>(Listed{}))::type;

template <class Loops, class Args>
concept WellFormed = !std::is_void_v<Loops> && check_counts<Loops, Args>();

template <class Loops, class Loop, class Args>
concept MayRefuseData =
    Loops::table().rule == Rule::checks_exponent && !Args::template has<Option::unchecked> &&
    std::signed_integral<typename Loop::Inputs::template At<1>>;

/// The loop of a typed call; void after an error.
template <class Functor, class Loops, class Args, Casting default_casting>
consteval auto checked_loop() {
  constexpr LoopChoice choice = static_choice<Loops, Args, default_casting>;
  using Loop = Loops::template Loop<choice.loop>;
  if constexpr (check_choice<choice.fault, typename Args::Inputs>()) {
    return std::type_identity<
        std::conditional_t<check_functor<Functor>(TypeList<Loop>{}), Loop, void>>{};
  } else {
    return std::type_identity<void>{};
  }
}

/// The types in which a call stores its loop's results.
template <class... Arrays, class... Out>
auto stored_types(TypeList<Arrays...> /*given*/, TypeList<Out...> /*results*/)
    -> std::conditional_t<sizeof...(Arrays) == 0, TypeList<Out...>, TypeList<ValueOf<Arrays>...>>;

/// A call whose loop the compiler has chosen becomes one kernel, which converts in registers and
/// holds the scalars as constants. The ufunc is then the last step of any lazy operands.
template <class Loops, class Loop, class Functor, class Args>
auto call_loop(std::string_view name, const Functor& functor, const Args& args,
               Casting default_casting) {
  using Space = KernelSpace<typename Args::Space>;
  using Inputs = Args::Inputs;
  using Stored = decltype(stored_types(OutputsOf<Args>{}, typename Loop::Outputs{}));
  using Results = decltype(result_types<ResultTraits<Space, Inputs>::rank>(Stored{}));
  // Types alone cannot check a casting rule that is a value, nor an exponent.
  constexpr bool needs_table =
      !HasLazyOperands<Args> && (RunTimeCasting<Args> || MayRefuseData<Loops, Loop, Args>);

  TypedFrame<Loops, Args, Stored::size, needs_table ? Listing::all : Listing::arrays> frame(
      name, args, default_casting);
  ElementwiseCall checked = needs_table
                                ? ElementwiseCall(frame, Loops::table(), Conversion::in_kernel)
                                : ElementwiseCall(frame);

  if constexpr (HasLazyOperands<Args>) {
    CallLeaves<held_by<Joined<Inputs, MasksOf<Args>>>, Stored::size> leaves(name);
    auto root = bind_step<LazyStep, Loop>(functor, args.inputs, leaves.collector);
    auto mask = bind_mask(args, leaves.collector);
    using B = ExpressionBody<decltype(root), decltype(mask), Stored>;
    TypedFusion<Space, B, !Args::template has<Option::unchecked>> fusion({root, mask}, leaves.set);
    frame.fusion = &fusion;
    constexpr Launch launch = &decltype(fusion)::launch;
    return invoke_typed<Inputs>(args, Results{}, checked, {launch, launch}, &fusion);
  } else {
    const NoCollector none{name};
    auto root = bind_step<Step, Loop>(functor, args.inputs, none);
    auto mask = bind_mask(args, none);
    using B = ExpressionBody<decltype(root), decltype(mask), Stored>;
    using Leaves = Joined<typename decltype(root)::Leaves, typename decltype(mask)::Leaves>;
    constexpr bool is_plain_copy = ufunc_traits<Functor>::is_copy && std::same_as<Leaves, Stored> &&
                                   std::same_as<Leaves, typename Loop::Outputs>;
    const B body{root, mask};
    constexpr Launch launch = &launch_body<Space, B>;
    return invoke_typed<Inputs>(args, Results{}, checked, {launch, launch, is_plain_copy}, &body);
  }
}

template <class Listed, Casting default_casting = Casting::same_kind, class Functor, class Args>
auto call_elementwise(std::string_view name, const Functor& functor, const Args& args) {
  using Loops = LoopsOfCall<Functor, Listed, Args>;
  if constexpr (!WellFormed<Loops, Args>) {
    return;
  } else if constexpr (RunTimeTypes<Args>) {
    if constexpr (check_functor<Functor>(typename Loops::All{})) {
      using Compiled = std::conditional_t<Listed::size == 0, typename Loops::Listed, Listed>;
      const auto loops = erased_loops<KernelSpace<typename Args::Space>, Functor>(name, Compiled{});
      TypedFrame<Loops, Args, Loops::output_count> frame(name, args, default_casting);
      ElementwiseCall checked(frame, Loops::table());
      return invoke_typed<typename Args::Inputs>(args, UntypedResults<Loops::output_count>{},
                                                 checked, loops[checked.loop()], &functor);
    }
  } else {
    using Loop = decltype(checked_loop<Functor, Loops, Args, default_casting>())::type;
    if constexpr (!std::is_void_v<Loop>)
      return call_loop<Loops, Loop>(name, functor, args, default_casting);
  }
}

template <class Functor, class Listed, class Args>
Resolution resolve_elementwise(std::string_view name, const Args& args) {
  using Loops = LoopsOfCall<Functor, Listed, Args>;
  if constexpr (WellFormed<Loops, Args>) {
    TypedFrame<Loops, Args, Loops::output_count> frame(name, args);
    return ElementwiseCall(frame, Loops::table()).resolution();
  } else {
    return {};
  }
}

}  // namespace kufunc::detail
