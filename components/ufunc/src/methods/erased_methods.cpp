#include <kufunc/core/text.hpp>
#include <kufunc/ufunc/detail/erased_ufunc.hpp>
#include <kufunc/ufunc/detail/operand_frame.hpp>

#include <array>

// The methods of a registry's entry.
namespace kufunc::detail {
namespace {

/// What a typed call's `static_assert`s would say.
void check_method_call(std::string_view name, Method method, std::size_t inputs,
                       const Options& options) {
  const auto refuse_if = [&](bool is_given, std::string_view option) {
    if (is_given) throw TypeError(concat(name, ": takes no ", option));
  };
  const bool reduces = method == Method::reduce;
  const bool scatters = method == Method::at;
  refuse_if(options.axes.has_value(), "axes; name them in axis");
  refuse_if(scatters && !options.out.empty(), "out");
  refuse_if(scatters && (options.axis || options.all_axes), "axis");
  refuse_if(options.axis && options.all_axes, "axis beside all_axes");
  refuse_if(options.where && !reduces && !scatters, "mask");
  refuse_if(options.keepdims && !reduces, "keepdims");
  refuse_if(options.initial && !reduces && method != Method::accumulate, "initial value");
  refuse_if(options.include_initial && method != Method::accumulate, "include_initial");
  refuse_if(options.over && !reduces, "ranks");
  if (options.out.size() > 1)
    throw TypeError(concat(name, ": gives 1 output, not ", options.out.size()));

  if (scatters && (inputs < 3 || inputs > 2 + max_rank)) {
    throw TypeError(concat(name, ": takes a target, 1 to 8 indices and the values, not ",
                           counted(inputs, "input")));
  }
  const std::size_t wanted = method == Method::reduceat ? 2 : 1;
  if (!scatters && inputs != wanted)
    throw TypeError(concat(name, ": takes ", counted(wanted, "input"), ", not ", inputs));
}

void check_algebra(std::string_view name, Method method, const MethodRules& rules,
                   const Options& options) {
  const bool is_sum = rules.is_addition && (method == Method::reduce || method == Method::at);
  if (options.reproducible && !is_sum)
    throw TypeError(concat(name, ": only add.reduce and add.at can be reproducible"));
  if (options.over && !rules.is_reorderable)
    throw TypeError(concat(name, ": only a reorderable ufunc reduces across ranks"));
}

}  // namespace

void ErasedUfunc::call_method(Method method, Executor exec, std::span<const AnyOperand> inputs,
                              const Options& options, const AllocateResult& allocate) const {
  constexpr std::array<std::string_view, 4> suffixes{".reduce", ".accumulate", ".reduceat", ".at"};
  const MethodName name(description.name, suffixes[static_cast<std::size_t>(method)]);
  const Ranks* const ranks = options.over ? &*options.over : nullptr;
  const auto run = [&](auto& checked, const Call& call) {
    const MethodLoop& plain = methods[checked.loop()];
    checked.run(
        options.reproducible ? reproducible_addition(call, checked.loop_dtype(), plain) : plain,
        functor.get());
  };

  RankExchange::run(ranks, name.view(), [&](RankExchange* exchange) {
    check_method_call(name.view(), method, inputs.size(), options);
    check_algebra(name.view(), method, method_rules, options);
    const LoopRequest loop{options.dtype, options.casting};
    if (method == Method::at) {
      Options with_target = options;
      with_target.out = {inputs.front()};
      OperandFrame frame(name.view(), exec, inputs.subspan(1), with_target);
      ScatterCall checked(frame.call(), method_rules, loop);
      return run(checked, frame.call());
    }

    OperandFrame frame(name.view(), exec, inputs, options);
    const MethodRequest request{method,
                                loop,
                                options.axis ? &*options.axis : nullptr,
                                options.all_axes,
                                options.keepdims,
                                options.include_initial,
                                exchange};
    ReductionCall checked(frame.call(), method_rules, request);
    if (options.out.empty())
      frame.add_result(allocate(frame.call(), checked.result_dtype(), checked.result_shape()));
    run(checked, frame.call());
  });
}

}  // namespace kufunc::detail
