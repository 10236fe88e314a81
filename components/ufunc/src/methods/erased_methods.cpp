#include <kufunc/ufunc/detail/erased_ufunc.hpp>
#include <kufunc/ufunc/detail/operand_frame.hpp>
#include <kufunc/views/detail/text.hpp>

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

}  // namespace

void ErasedUfunc::call_method(Method method, Executor exec, std::span<const AnyOperand> inputs,
                              const Options& options, const AllocateResult& allocate) const {
  constexpr std::array<std::string_view, 4> suffixes{".reduce", ".accumulate", ".reduceat", ".at"};
  const MethodName name(description.name, suffixes[static_cast<std::size_t>(method)]);
  check_method_call(name.view(), method, inputs.size(), options);
  const LoopRequest loop{options.dtype, options.casting};

  if (method == Method::at) {
    Options with_target = options;
    with_target.out = {inputs.front()};
    OperandFrame frame(name.view(), exec, inputs.subspan(1), with_target);
    ScatterCall checked(frame.call(), method_rules, loop);
    return checked.run(methods[checked.loop()], functor.get());
  }

  OperandFrame frame(name.view(), exec, inputs, options);
  const MethodRequest request{method,
                              loop,
                              options.axis ? &*options.axis : nullptr,
                              options.all_axes,
                              options.keepdims,
                              options.include_initial};
  ReductionCall checked(frame.call(), method_rules, request);
  if (options.out.empty())
    frame.add_result(allocate(frame.call(), checked.result_dtype(), checked.result_shape()));
  checked.run(methods[checked.loop()], functor.get());
}

}  // namespace kufunc::detail
