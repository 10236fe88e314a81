#pragma once

#include <kufunc/call/method_name.hpp>
#include <kufunc/call/rank_exchange.hpp>
#include <kufunc/call/reduction_call.hpp>
#include <kufunc/call/scatter_call.hpp>
#include <kufunc/ufunc/detail/methods/folds.hpp>
#include <kufunc/ufunc/detail/methods/fused_method.hpp>
#include <kufunc/ufunc/detail/methods/method_arguments.hpp>
#include <kufunc/ufunc/detail/methods/nan_skipping.hpp>
#include <kufunc/ufunc/detail/methods/typing.hpp>
#include <kufunc/ufunc/detail/results.hpp>
#include <kufunc/ufunc/detail/typed_frame.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

// The typed front end of reductions, scans and `at`. A call with static types differs from the
// others only in that it compiles one loop, and returns Views.
namespace kufunc::detail {

/// `assumed` must outlive the rules.
template <class Loops, class Functor, class ReductionTraits>
MethodRules method_rules([[maybe_unused]] const ReductionTraits& assumed) {
  MethodRules rules{Loops::table(), abilities_of_method<Functor, ReductionTraits>};
  rules.wraps_identity = ufunc_traits<Functor>::wraps_identity;
  if constexpr (StartsRows<Functor>) {
    constexpr std::size_t widest = []<class... Ts>(TypeList<Ts...>) {
      return std::max({sizeof(Ts)...});
    }(typename Loops::Types{});
    alignas(64) static constexpr std::array<std::byte, widest> zeros{};
    rules.identity.data = as_bytes(zeros.data());
  } else if constexpr (HasIdentity<ReductionTraits>) {
    // A Typed identity starts with its value.
    rules.identity = {as_bytes(&assumed.identity),
                      Loops::template dtype<ValueOf<decltype(assumed.identity)>>};
  }
  return rules;
}

/// One method of a binary ufunc, or the call of a reducer.
template <Method method, class Listed, class Functor, class ReductionTraits, class Args>
class MethodFrontEnd {
  static constexpr bool is_reorderable = std::derived_from<ReductionTraits, Reorderable>;
  using Space = KernelSpace<typename Args::Space>;
  using Typing = MethodTyping<method, Listed, Functor, Args>;
  using Values = Typing::Values;
  using Loops = Typing::Loops;

 public:
  static auto call(const MethodName& name, const Functor& functor, const ReductionTraits& assumed,
                   const Args& args) {
    if constexpr (!HasMethods<Loops, Functor>) {
      return;
    } else if constexpr (Args::template has<Option::ranks>) {
      return RankExchange::run(args.template option<Option::ranks>(), name.view(),
                               [&](RankExchange* exchange) {
                                 return check_and_run(name, functor, assumed, args, exchange);
                               });
    } else {
      return check_and_run(name, functor, assumed, args, nullptr);
    }
  }

 private:
  static auto check_and_run(const MethodName& name, const Functor& functor,
                            const ReductionTraits& assumed, const Args& args,
                            [[maybe_unused]] RankExchange* exchange) {
    constexpr std::size_t outputs = method == Method::at ? 0 : value_count<Values>;
    TypedFrame<Loops, Args, outputs, method == Method::at ? Listing::target : Listing::all> frame(
        name.view(), args);
    const MethodRules rules = method_rules<Loops, Functor>(assumed);
    auto checked = [&] {
      if constexpr (method == Method::at) {
        return ScatterCall(frame, rules);
      } else {
        return ReductionCall(frame, rules, method, exchange);
      }
    }();

    if constexpr (!Typing::has_run_time_types) {
      return run_typed(checked, functor, assumed, args,
                       std::make_index_sequence<value_count<Values>>{});
    } else if constexpr (check_method_functor<Functor>(typename Loops::All{})) {
      return invoke_typed<TypeList<Values>>(args, UntypedResults<outputs>{}, checked,
                                            loop_from_table(name.ufunc(), checked), &functor);
    }
  }

  static MethodLoop loop_from_table(std::string_view ufunc, const auto& checked) {
    if constexpr (Args::template has<Option::reproducible> && Addition<Functor>) {
      const auto loops = method_loops<Space, Functor, true, method>(ufunc, Listed{});
      return reproducible_addition(checked.call(), checked.loop_dtype(), loops[checked.loop()]);
    } else {
      return method_loops<Space, Requested<Functor, Args>, is_reorderable, method>(
          ufunc, Listed{})[checked.loop()];
    }
  }

  // A lazy operand with several results has a loop for each.

  template <std::size_t Index>
  using LoopFor =
      decltype(MethodTyping<method, Listed, Functor, Args, Index>::checked_loop())::type;

  template <std::size_t Index>
  using ElementFor = LoopFor<Index>::Inputs::template At<0>;

  template <std::size_t... I>
  static auto run_typed(auto& checked, const Functor& functor,
                        [[maybe_unused]] const ReductionTraits& assumed, const Args& args,
                        std::index_sequence<I...> /*values*/) {
    if constexpr (!(std::is_void_v<LoopFor<I>> || ...)) {
      using Results = Joined<
          ListIf<method != Method::at, ResultType<typename LoopFor<I>::Outputs::template At<0>,
                                                  Typing::result_rank()>>...>;
      const auto run = [&](const MethodLoop& loop) {
        return invoke_typed<TypeList<Values>>(args, Results{}, checked, loop, &functor);
      };
      if constexpr (HasLazyOperands<Args>) {
        using Builder = FusedMethod<method, Functor, ReductionTraits, Args, ElementFor<I>...>;
        return Builder::with_loop(checked.call(), assumed, args, run);
      } else {
        using T = ElementFor<0>;
        using Stored = std::conditional_t<ArrayView<Values>, ValueOf<Values>, T>;
        using Cell = std::conditional_t<method == Method::at, ValueOf<typename Typing::Output>, T>;
        using Launcher = MethodLauncher<Space, Requested<Functor, Args>, is_reorderable, T, Stored,
                                        Cell, build_for<Args>>;
        return run(Launcher::template loop<method>());
      }
    }
  }
};

/// With `AllAxes`, a call that names no axis takes them all.
template <Method method, class Listed, bool AllAxes, class Functor, class ReductionTraits,
          class Args>
auto call_method(const MethodName& name, const Functor& functor, const ReductionTraits& assumed,
                 const Args& args) {
  if constexpr (!MethodArguments<method, Args, abilities_of_method<Functor, ReductionTraits>>) {
    return;
  } else if constexpr (AllAxes && !Args::template has<Option::axis>) {
    return call_method<method, Listed, false>(name, functor, assumed, with_option(args, all_axes));
  } else if constexpr (Args::template has<Option::skip_nan>) {
    return skipping_nan<method>(
        name.view(), functor, assumed, args, [&](const auto& skipping, const auto& rest) {
          return call_method<method, OutsideLibrary<Listed>, false>(name, skipping, assumed, rest);
        });
  } else {
    return MethodFrontEnd<method, Listed, Functor, ReductionTraits, Args>::call(name, functor,
                                                                                assumed, args);
  }
}

/// `f.method([exec,] arguments...)`.
template <Method method, class Listed, bool AllAxes = false, class Functor, class ReductionTraits,
          class... Args>
auto run_method(const MethodName& name, const Functor& functor, const ReductionTraits& assumed,
                const Args&... args) {
  return with_arguments<Listed>(
      [&](const auto& sorted) {
        return call_method<method, Listed, AllAxes>(name, functor, assumed, sorted);
      },
      args...);
}

}  // namespace kufunc::detail
