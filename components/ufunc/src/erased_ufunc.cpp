#include <kufunc/ufunc/detail/erased_ufunc.hpp>
#include <kufunc/ufunc/detail/operand_frame.hpp>
#include <kufunc/views/detail/text.hpp>

#include <vector>

namespace kufunc::detail {
namespace {

std::string scalar_cores(std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += i == 0 ? "()" : ",()";
  return text;
}

/// What a typed call's `static_assert`s would say.
void check_options(const std::string& name, const Options& options) {
  if (options.axis || options.axes || options.keepdims) {
    throw TypeError(concat(name, ": an elementwise call takes neither axis, axes nor keepdims"));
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
  check_options(description.name, options);
  OperandFrame frame(description, std::monostate{}, inputs, options);
  return resolve_call(frame.call(), table, {options.dtype, options.casting});
}

void ErasedUfunc::call(Executor exec, std::span<const AnyOperand> inputs, const Options& options,
                       const AllocateResult& allocate) const {
  check_options(description.name, options);
  OperandFrame frame(description, exec, inputs, options);
  const ErasedCall erased(frame.call(), table, {options.dtype, options.casting});
  for (std::size_t i = options.out.size(); i < table.output_count; ++i) {
    frame.add_result(allocate(frame.call(), erased.result_dtype(i), erased.shape()));
  }
  erased.run(loops[erased.loop()], functor.get());
}

}  // namespace kufunc::detail
