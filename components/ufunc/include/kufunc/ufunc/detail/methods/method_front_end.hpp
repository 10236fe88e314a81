#pragma once

#include <kufunc/call/method_name.hpp>
#include <kufunc/ufunc/detail/argument_frame.hpp>
#include <kufunc/ufunc/detail/loop_choice.hpp>
#include <kufunc/ufunc/detail/methods/folds.hpp>
#include <kufunc/ufunc/detail/methods/fused_method.hpp>
#include <kufunc/ufunc/detail/methods/typing.hpp>
#include <kufunc/ufunc/detail/results.hpp>
#include <kufunc/views/strided_view.hpp>

#include <string_view>

// Hands a method's C++ arguments to the compiled code. A typed call differs from the others only in
// that it compiles one loop, and returns a View.
namespace kufunc::detail {

/// A Typed identity starts with its value. The algebra must outlive the rules.
template <class Loops, class Functor, class ReductionTraits>
MethodRules method_rules([[maybe_unused]] const ReductionTraits& algebra) {
  MethodRules rules{Loops::table(),
                    std::derived_from<ReductionTraits, Reorderable>,
                    {},
                    own_result<Functor>,
                    Addition<Functor>,
                    ufunc_traits<Functor>::wraps_identity};
  if constexpr (HasIdentity<ReductionTraits>) {
    rules.identity = {as_bytes(&algebra.identity),
                      Loops::template dtype<ValueOf<decltype(algebra.identity)>>};
  }
  return rules;
}

/// One method of one ufunc. For `at`, the arguments have the target as their `out`.
template <Method method, class Listed, class Functor, class ReductionTraits, class Args>
class MethodFrontEnd {
  static constexpr bool is_reorderable = std::derived_from<ReductionTraits, Reorderable>;
  using Space = KernelSpace<typename Args::Space>;
  using Typing = MethodTyping<method, Listed, Functor, Args>;
  using Values = Typing::Values;
  using Output = Typing::Output;
  using Loops = Typing::Loops;

 public:
  static auto call(const MethodName& name, const Functor& functor, const ReductionTraits& algebra,
                   const Args& args) {
    if constexpr (!HasMethods<Loops>) {
      return;
    } else if constexpr (Typing::has_run_time_types) {
      if constexpr (check_functor<Functor>(typename Loops::All{})) {
        return run<void>(name.view(), algebra, args, [&](auto& checked, Call& call) {
          checked.run(run_time_loop(name.ufunc(), checked, call), &functor);
        });
      }
    } else {
      return call_typed(name.view(), functor, algebra, args,
                        std::make_index_sequence<value_count<Values>>{});
    }
  }

 private:
  static MethodLoop run_time_loop(std::string_view ufunc, const auto& checked,
                                  [[maybe_unused]] const Call& call) {
    if constexpr (Args::template has<Option::reproducible> && Addition<Functor>) {
      const auto loops = method_loops<Space, Functor, true, method>(ufunc, Listed{});
      return reproducible_addition(call, checked.loop_dtype(), loops[checked.loop()]);
    } else {
      return method_loops<Space, Asked<Functor, Args>, is_reorderable, method>(
          ufunc, Listed{})[checked.loop()];
    }
  }

  template <std::size_t Index>
  using LoopType =
      decltype(MethodTyping<method, Listed, Functor, Args, Index>::checked_type())::type;

  template <std::size_t Index>
  using ResultType =
      std::conditional_t<ufunc_traits<Functor>::gives_indices, std::int64_t, LoopType<Index>>;

  template <std::size_t... I>
  static auto call_typed(std::string_view name, const Functor& functor,
                         const ReductionTraits& algebra, const Args& args,
                         std::index_sequence<I...> /*values*/) {
    if constexpr ((std::is_void_v<LoopType<I>> || ...)) {
      return;
    } else if constexpr (HasLazyOperands<Args>) {
      using Runner = FusedMethod<method, Functor, ReductionTraits, Args, LoopType<I>...>;
      return run<ResultType<I>...>(name, algebra, args, [&](auto& checked, Call& call) {
        Runner::run(checked, call, functor, algebra, args);
      });
    } else {
      using T = LoopType<0>;
      using Stored = std::conditional_t<ArrayView<Values>, ValueOf<Values>, T>;
      using Cell = std::conditional_t<method == Method::at, ValueOf<Output>, T>;
      using Launcher = MethodLauncher<Space, Asked<Functor, Args>, is_reorderable, T, Stored, Cell>;
      return run<ResultType<0>>(name, algebra, args, [&](auto& checked, Call& /*call*/) {
        checked.run(Launcher::template loop<method>(), &functor);
      });
    }
  }

  static MethodRequest read_options(const Args& args, LoopRequest loop, RankExchange* exchange) {
    MethodRequest request{.method = method, .loop = loop, .exchange = exchange};
    request.has_variables = Args::template has<Option::variables>;
    request.keepdims = Args::template has<Option::keepdims>;
    request.include_initial = Args::template has<Option::include_initial>;
    if constexpr (Args::template has<Option::axis>) {
      request.all_axes = Args::template TypeOf<Option::axis>::count == every_axis;
      if (!request.all_axes) request.axes = &args.template option<Option::axis>()->axes;
    }
    return request;
  }

  /// `Result` is the element type to allocate, or void if only the call knows it.
  template <class Result>
  static auto allocate(const Args& args, const Call& call, const ReductionCall& checked) {
    using Traits = ResultTraits<typename Args::Space, TypeList<Values>>;
    constexpr int rank = Typing::result_rank();
    if constexpr (std::is_void_v<Result>) {
      return allocate_any_result<Traits>(*args.exec, call, checked.result_dtype(),
                                         checked.result_shape());
    } else if constexpr (rank == run_time_count) {
      static_assert(Builtin<Result>,
                    "kufunc: a result of a user type and run-time rank needs ku::out.");
      return allocate_any_result<Traits>(*args.exec, call, dtype_of<Result>,
                                         checked.result_shape());
    } else {
      return allocate_result<Result, Traits, rank>(*args.exec, call, checked.result_shape());
    }
  }

  /// `launch(checked, call)` runs the kernels.
  template <class... Results, class Launch>
  static auto run(std::string_view name, const ReductionTraits& algebra, const Args& args,
                  const Launch& launch) {
    if constexpr (Args::template has<Option::ranks>) {
      return RankExchange::run(args.template option<Option::ranks>(), name,
                               [&](RankExchange* exchange) {
                                 return run_with<Results...>(exchange, name, algebra, args, launch);
                               });
    } else {
      return run_with<Results...>(nullptr, name, algebra, args, launch);
    }
  }

  template <class... Results, class Launch>
  static auto run_with([[maybe_unused]] RankExchange* exchange, std::string_view name,
                       const ReductionTraits& algebra, const Args& args, const Launch& launch) {
    ArgumentFrame<Loops, Args, sizeof...(Results)> frame(name, args, Casting::same_kind);
    const MethodRules rules = method_rules<Loops, Functor>(algebra);
    if constexpr (method == Method::at) {
      ScatterCall checked(frame.call(), rules, frame.request());
      launch(checked, frame.call());
    } else {
      const MethodRequest request = read_options(args, frame.request(), exchange);
      ReductionCall checked(frame.call(), rules, request);
      if constexpr (std::is_void_v<Output>) {
        const Tuple<decltype(allocate<Results>(args, frame.call(), checked))...> results{
            {allocate<Results>(args, frame.call(), checked)}...};
        frame.add_outputs(results);
        launch(checked, frame.call());
        return as_returned(results);
      } else {
        launch(checked, frame.call());
      }
    }
  }
};

template <class T>
StridedView<T, 0, Kokkos::HostSpace> as_array(HostVariable<T> variable) {
  // g++ 13.3 can lose track of an address that is returned in a view, and then takes the variable
  // for unchanged.
  escape(variable.address);
  return {variable.address, {}, {}};
}
template <ArrayView V>
V as_array(const V& view) {
  return view;
}

template <class Outputs>
inline constexpr bool has_variable = false;
template <class... Outputs>
inline constexpr bool has_variable<TypeList<Outputs...>> = (is_host_variable<Outputs> || ...);

template <std::size_t... O, class... Outputs>
auto out_of_arrays(const IndexedTuple<std::index_sequence<O...>, Outputs...>& outputs) {
  return out(as_array(get<O>(outputs))...);
}

/// Makes each host variable in `out` a View of rank 0, and the target of `at` its `out`.
template <Method method, class Listed, class Functor, class ReductionTraits, class Space,
          class First, class... Others, class... Options>
auto call_method(const MethodName& name, const Functor& functor, const ReductionTraits& algebra,
                 const Arguments<Space, TypeList<First, Others...>, TypeList<Options...>>& args) {
  using Args = std::remove_cvref_t<decltype(args)>;
  const auto call = [&]<class Final>(const Final& final) {
    return MethodFrontEnd<method, Listed, Functor, ReductionTraits, Final>::call(name, functor,
                                                                                 algebra, final);
  };
  if constexpr (method == Method::at) {
    const auto target = out(args.template input<0>());
    const auto inputs = [&]<std::size_t... I>(std::index_sequence<I...>) {
      return Tuple<const Others*...>{{&args.template input<I + 1>()}...};
    }(std::index_sequence_for<Others...>{});
    return call(Arguments<Space, TypeList<Others...>, TypeList<Options..., OutOption<First>>>{
        args.exec, inputs, {{args.template option<option_of<Options>>()}..., {&target}}});
  } else if constexpr (has_variable<OutputsOf<Args>>) {
    auto arrays = out_of_arrays(args.template option<Option::out>()->arrays);
    const FlagOption<Option::variables> variables{};
    const auto replaced = [&]<class Own>(const Own* own) {
      if constexpr (option_of<Own> == Option::out) {
        return &arrays;
      } else {
        return own;
      }
    };
    return call(Arguments<Space, TypeList<First, Others...>,
                          TypeList<std::conditional_t<option_of<Options> == Option::out,
                                                      decltype(arrays), Options>...,
                                   FlagOption<Option::variables>>>{
        args.exec,
        args.inputs,
        {{replaced(args.template option<option_of<Options>>())}..., {&variables}}});
  } else {
    return call(args);
  }
}

template <class Functor, class ReductionTraits, class Args>
consteval bool check_method_algebra() {
  constexpr bool is_reproducible = Args::template has<Option::reproducible>;
  constexpr bool has_ranks = Args::template has<Option::ranks>;
  constexpr bool is_reorderable = std::derived_from<ReductionTraits, Reorderable>;
  // clang-format off
  KUFUNC_REQUIRE(!is_reproducible || Summation<Functor>, "only sum, mean, add.reduce and add.at take ku::reproducible.")
  KUFUNC_REQUIRE(!has_ranks || is_reorderable, "only a reorderable ufunc reduces across ranks.")
  KUFUNC_REQUIRE(!has_ranks || !own_result<Functor>, "argmin and argmax do not reduce across ranks, whose elements have no common index.")
  return true;
  // clang-format on
}

template <Method method, class Functor, class ReductionTraits, class Args>
concept MethodCall =
    MethodArguments<method, Args> && check_method_algebra<Functor, ReductionTraits, Args>();

/// `f.method([exec,] arguments...)`. With `AllAxes`, a call that names no axis takes them all.
template <Method method, class Listed, bool AllAxes = false, class Functor, class ReductionTraits,
          class... Args>
auto run_method(const MethodName& name, const Functor& functor, const ReductionTraits& algebra,
                const Args&... args) {
  return with_arguments(
      [&]<class Sorted>(const Sorted& sorted) {
        if constexpr (!MethodCall<method, Functor, ReductionTraits, Sorted>) {
          return;
        } else if constexpr (AllAxes && !Sorted::template has<Option::axis>) {
          return call_method<method, Listed>(name, functor, algebra, with_option(sorted, all_axes));
        } else {
          return call_method<method, Listed>(name, functor, algebra, sorted);
        }
      },
      args...);
}

}  // namespace kufunc::detail
