#include <kufunc/core/text.hpp>
#include <kufunc/ufunc/detail/erased_ufunc.hpp>
#include <kufunc/ufunc/detail/operand_frame.hpp>

#include <vector>

namespace kufunc::detail {
namespace {

std::string scalar_cores(std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += i == 0 ? "()" : ",()";
  return text;
}

/// What a typed call's `static_assert`s would say.
void check_plain_call(const Description& entry, std::span<const AnyOperand> inputs,
                      const Options& options) {
  const std::string& name = entry.name;
  check_operand_counts(entry, inputs, options.out);
  if (options.axis || options.axes || options.keepdims || options.all_axes) {
    throw TypeError(concat(name, ": an elementwise call takes neither axis, axes nor keepdims"));
  }
  if (options.initial || options.include_initial) {
    throw TypeError(concat(name, ": an elementwise call takes no initial value"));
  }
  if (options.reproducible || options.over) {
    throw TypeError(concat(name, ": an elementwise call takes neither reproducible nor ranks"));
  }
  if (options.where && options.out.empty()) {
    throw ValueError(
        concat(name, ": a call with a mask needs outputs, which keep the masked elements"));
  }
}

}  // namespace

ErasedUfunc::ErasedUfunc(std::string_view name, const LoopTable& types,
                         std::span<const ErasedLoop> compiled, std::shared_ptr<const void> state)
    : table(types), loops(compiled), functor(std::move(state)) {
  description.name = name;
  description.signature =
      concat(scalar_cores(table.input_count), "->", scalar_cores(table.output_count));
  for (std::size_t loop = 0; loop < table.size(); ++loop)
    description.loops.push_back(dtypes_of_loop(table, loop));
}

Resolution ErasedUfunc::resolve(std::span<const AnyOperand> inputs, const Options& options) const {
  check_plain_call(description, inputs, options);
  OperandFrame frame(description.name, std::monostate{}, inputs, options);
  return resolve_call(frame.call(), table, {options.dtype, options.casting});
}

void ErasedUfunc::call(Verb verb, Executor exec, std::span<const AnyOperand> inputs,
                       const Options& options, const AllocateResult& allocate) const {
  switch (verb) {
    case Verb::reduce: return call_method(Method::reduce, exec, inputs, options, allocate);
    case Verb::accumulate: return call_method(Method::accumulate, exec, inputs, options, allocate);
    case Verb::reduceat: return call_method(Method::reduceat, exec, inputs, options, allocate);
    case Verb::at: return call_method(Method::at, exec, inputs, options, allocate);
    case Verb::call:
    case Verb::outer: break;
  }
  check_plain_call(description, inputs, options);
  OperandFrame frame(description.name, exec, inputs, options);
  if (verb == Verb::outer) {
    if (inputs.size() != 2)
      throw TypeError(concat(description.name, ".outer: needs a ufunc of two inputs"));
    ArrayRef& first = frame.call().arrays[0];
    if (!first.is_scalar)
      append_axes(MethodName(description.name, ".outer").view(), first.shape, first.strides,
                  inputs[1].shape().rank());
  }
  const ErasedCall erased(frame.call(), table, {options.dtype, options.casting});
  for (std::size_t i = options.out.size(); i < table.output_count; ++i) {
    frame.add_result(allocate(frame.call(), erased.result_dtype(i), erased.shape()));
  }
  erased.run(loops[erased.loop()], functor.get());
}

}  // namespace kufunc::detail
