#include <kufunc/call/invoke.hpp>
#include <kufunc/call/legal_options.hpp>
#include <kufunc/call/method_name.hpp>
#include <kufunc/call/rank_exchange.hpp>
#include <kufunc/call/reduction_call.hpp>
#include <kufunc/call/scatter_call.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/registry/detail/entry.hpp>
#include <kufunc/ufunc/detail/methods/reproducible.hpp>

#include <algorithm>
#include <utility>

namespace kufunc::detail {
namespace {

std::string scalar_cores(std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += i == 0 ? "()" : ",()";
  return text;
}

CallOptions as_call_options(const Options& options) {
  CallOptions result{.given = {}, .casting = options.casting, .dtype = options.dtype};
  const auto note = [&](Option option, bool is_given) {
    if (is_given) result.given.add(option);
  };
  note(Option::out, !options.out.empty());
  note(Option::where, options.where.has_value());
  note(Option::dtype, options.dtype.has_value());
  note(Option::no_copy, options.no_copy);
  note(Option::unchecked, options.unchecked);
  note(Option::axis, options.axis.has_value());
  note(Option::all_axes, options.all_axes);
  note(Option::axes, options.axes.has_value());
  note(Option::keepdims, options.keepdims);
  note(Option::initial, options.initial.has_value());
  note(Option::include_initial, options.include_initial);
  note(Option::reproducible, options.reproducible);
  note(Option::ranks, options.over.has_value());
  note(Option::skip_nan, options.skip_nan);
  note(Option::weights, options.weights.has_value());
  note(Option::ddof, options.ddof.has_value());
  note(Option::descending, options.descending);
  note(Option::side, options.side_right);
  note(Option::upper, options.upper);
  if (options.axis) result.axis = &*options.axis;
  if (options.axes) result.axes = *options.axes;
  return result;
}

bool is_reduction_or_scatter(Method method) { return method >= Method::reduce; }

/// Throws unless there are as many operands as the entry takes, and every output is an array.
void check_operand_counts(std::string_view name, const RegistryEntry& entry, Method method,
                          std::size_t inputs, std::span<const AnyOperand> outputs) {
  const LoopDTypes& loop = entry.dtypes.front();
  const bool is_plain = !is_reduction_or_scatter(method);
  if (is_plain && inputs != loop.inputs.size())
    throw TypeError(
        concat(name, ": takes ", counted(loop.inputs.size(), "input"), ", not ", inputs));
  const std::size_t results = is_plain ? loop.outputs.size() : 1;
  if (!outputs.empty() && outputs.size() != results)
    throw TypeError(concat(name, ": gives ", counted(results, "output"), ", not ", outputs.size()));
  if (std::ranges::any_of(outputs, &AnyOperand::is_scalar))
    throw TypeError(concat(name, ": an output must be an array, not a scalar"));
}

/// The Frame of a call whose operands are AnyOperands, which must outlive it. It makes the checks
/// that the compiler makes for a typed call.
class EntryFrame : public Frame<max_operands> {
 public:
  EntryFrame(std::string_view call_name, const RegistryEntry& entry, Method method,
             Executor instance, std::span<const AnyOperand> inputs, const Options& given)
      : Frame(call_name, instance, as_call_options(given)) {
    const bool scatters = method == Method::at;
    check_operand_counts(name, entry, method, inputs.size(), given.out);
    const Abilities abilities =
        entry.gufunc ? abilities_of(*entry.gufunc->cores, false, entry.gufunc->takes_triangle)
                     : entry.method_rules.abilities;
    check_options(name, {method, options.given, inputs.size(), abilities});
    if (given.skip_nan)
      throw TypeError(concat(name, ": only a built-in's entry skips NaN; give this one a mask"));
    if (scatters && inputs.front().is_scalar())
      throw TypeError(concat(name, ": the target must be an array, not a scalar"));

    for (std::size_t i = scatters ? 1 : 0; i < inputs.size(); ++i) list(inputs[i], Role::input, i);
    if (given.where) list(*given.where, Role::mask);
    if (given.initial) list(*given.initial, Role::initial);
    for (std::size_t i = 0; i < given.out.size(); ++i) list(given.out[i], Role::output, i);
    if (scatters) list(inputs.front(), Role::target);
  }

 private:
  void list(const AnyOperand& argument, Role role, std::size_t index = 0) {
    Operand operand = contents_of(argument).operand;
    operand.position = {role, static_cast<std::uint8_t>(index)};
    add(contents_of(argument).array, operand);
  }
};

/// Gives `invoke` the loop from the entry's table, and allocates `count` results unless there is
/// `out`.
template <class Checked>
void invoke_entry(const RegistryEntry& entry, Checked& checked, const typename Checked::Loop& loop,
                  std::size_t count, const AddResult& add) {
  const auto allocate = [&] {
    for (std::size_t output = checked.call().outputs().size(); output < count; ++output)
      add(checked.call(), checked.result_dtype(output), checked.result_shape(output));
    return NoResults{};
  };
  invoke(checked, allocate, loop, entry.functor.get());
}

void call_method(const RegistryEntry& entry, Method method, Executor exec,
                 std::span<const AnyOperand> inputs, const Options& options, const AddResult& add) {
  constexpr std::array<std::string_view, 4> suffixes{".reduce", ".accumulate", ".reduceat", ".at"};
  const MethodName name(
      entry.name,
      suffixes[static_cast<std::size_t>(method) - static_cast<std::size_t>(Method::reduce)]);
  const bool folds = method == Method::reduce || method == Method::accumulate;
  if (options.skip_nan && folds && inputs.size() == 1 && entry.call_without_nan != nullptr)
    return entry.call_without_nan(entry, method, {name.view(), exec, inputs, options}, add);
  const auto loop_of = [&](const auto& checked) {
    const MethodLoop& plain = entry.methods[checked.loop()];
    return options.reproducible ? reproducible_addition(checked.call(), checked.loop_dtype(), plain)
                                : plain;
  };
  RankExchange::run(options.over ? &*options.over : nullptr, name.view(),
                    [&](RankExchange* exchange) {
                      EntryFrame frame(name.view(), entry, method, exec, inputs, options);
                      if (method == Method::at) {
                        ScatterCall checked(frame, entry.method_rules);
                        invoke(checked, NoResults{}, loop_of(checked), entry.functor.get());
                      } else {
                        ReductionCall checked(frame, entry.method_rules, method, exchange);
                        invoke_entry(entry, checked, loop_of(checked), 1, add);
                      }
                    });
}

}  // namespace

RegistryEntry::RegistryEntry(std::string_view entry_name, const LoopTable& table,
                             std::shared_ptr<const void> state)
    : name(entry_name),
      signature(concat(scalar_cores(table.input_count), "->", scalar_cores(table.output_count))),
      functor(std::move(state)),
      method_rules{table, {}} {
  for (std::size_t loop = 0; loop < table.size(); ++loop)
    dtypes.push_back(dtypes_of_loop(table, loop));
}

RegistryEntry::RegistryEntry(std::string_view entry_name, GufuncRules rules,
                             std::shared_ptr<const void> state)
    : name(entry_name), signature(rules.cores->text), functor(std::move(state)) {
  for (std::size_t loop = 0; loop < rules.table.size(); ++loop)
    dtypes.push_back(rules.dtypes(loop));
  gufunc = std::move(rules);
}

RegistryEntry::RegistryEntry(std::string_view entry_name, std::string_view parameters,
                             const Routine& definition)
    : name(entry_name), signature(parameters), routine(definition) {}

std::any call_routine(const RegistryEntry& entry, Method method, Executor exec,
                      std::span<const AnyOperand> inputs, const Options& options) {
  const Routine& routine = entry.routine.value();  // NOLINT(bugprone-unchecked-optional-access)
  const RoutineRequest request{entry.name, exec, inputs, options};
  request.on_every_rank([&] {
    if (method != Method::call)
      throw TypeError(concat(entry.name, ": it is no ufunc, and so has no methods"));
    if (inputs.size() < routine.least_inputs || inputs.size() > routine.most_inputs)
      throw TypeError(concat(entry.name, ": takes ", entry.signature, ", not ",
                             counted(inputs.size(), "input")));
    OptionSet given = as_call_options(options).given;
    given.bits &= ~routine.own_options.bits;
    check_options(entry.name, {routine.method, given, inputs.size(), routine.abilities});
    if (routine.method == Method::reduce && (options.dtype || options.no_copy))
      throw TypeError(
          concat(entry.name, ": its entry converts the input, and so takes no dtype or no_copy"));
  });
  return routine.run(request);
}

void call_entry(const RegistryEntry& entry, Method method, Executor exec,
                std::span<const AnyOperand> inputs, const Options& options, const AddResult& add) {
  const std::size_t results = entry.dtypes.front().outputs.size();
  if (entry.gufunc) {
    if (method != Method::call) throw TypeError(concat(entry.name, ": a gufunc has no methods"));
    EntryFrame frame(entry.name, entry, Method::gufunc, exec, inputs, options);
    GufuncCall checked(frame, *entry.gufunc);
    return invoke_entry(entry, checked, entry.slices[checked.loop()], results, add);
  }
  if (is_reduction_or_scatter(method))
    return call_method(entry, method, exec, inputs, options, add);

  EntryFrame frame(entry.name, entry, method, exec, inputs, options);
  if (method == Method::outer && !inputs[0].is_scalar()) {
    ArrayRef& first = frame.arrays[0];
    append_axes(MethodName(entry.name, ".outer").view(), first.shape, first.strides,
                inputs[1].shape().rank());
  }
  ElementwiseCall checked(frame, entry.method_rules.table);
  invoke_entry(entry, checked, entry.loops[checked.loop()], results, add);
}

Resolution resolve_entry(const RegistryEntry& entry, std::span<const AnyOperand> inputs,
                         const Options& options) {
  if (entry.routine)
    throw TypeError(concat(entry.name, ": it is no ufunc, and so has no loops to choose from"));
  EntryFrame frame(entry.name, entry, entry.gufunc ? Method::gufunc : Method::call,
                   std::monostate{}, inputs, options);
  return entry.gufunc ? GufuncCall(frame, *entry.gufunc).resolution()
                      : ElementwiseCall(frame, entry.method_rules.table).resolution();
}

}  // namespace kufunc::detail
