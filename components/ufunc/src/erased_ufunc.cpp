#include <kufunc/ufunc/detail/erased_ufunc.hpp>
#include <kufunc/views/detail/text.hpp>

#include <algorithm>
#include <vector>

namespace kufunc::detail {
namespace {

std::string scalar_cores(std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += i == 0 ? "()" : ",()";
  return text;
}

/// What a typed call's `static_assert`s would say.
void check_arguments(const ErasedUfunc& ufunc, std::span<const AnyOperand> inputs,
                     const Options& options) {
  const std::string& name = ufunc.description.name;
  const LoopTable& table = ufunc.table;
  if (inputs.size() != table.input_count) {
    throw TypeError(
        concat(name, ": takes ", counted(table.input_count, "input"), ", not ", inputs.size()));
  }
  if (!options.out.empty() && options.out.size() != table.output_count) {
    throw TypeError(concat(name, ": gives ", counted(table.output_count, "output"), ", not ",
                           options.out.size()));
  }
  if (std::ranges::any_of(options.out, &AnyOperand::is_scalar)) {
    throw TypeError(concat(name, ": an output must be an array, not a scalar"));
  }
  if (options.where && options.out.empty()) {
    throw ValueError(
        concat(name, ": a call with a mask needs outputs, which keep the masked elements"));
  }
}

/// A Call over operands that outlive it.
class OperandFrame {
 public:
  OperandFrame(const ErasedUfunc& ufunc, Executor exec, std::span<const AnyOperand> inputs,
               const Options& options)
      : on_host_(runs_on_host(exec)) {
    check_arguments(ufunc, inputs, options);
    call_.name = ufunc.description.name;
    call_.exec = exec;
    call_.may_copy = !options.no_copy;
    call_.masked = options.where.has_value();
    call_.checks_data = !options.unchecked;
    arrays_.reserve(inputs.size() + 1 + ufunc.table.output_count);
    operands_.reserve(arrays_.capacity());
    add(inputs, Role::input);
    if (options.where) add({&*options.where, 1}, Role::mask);
    call_.input_count = call_.size();
    add(options.out, Role::output);
  }

  void add(std::span<const AnyOperand> operands, Role role) {
    Position position{role};
    for (const AnyOperand& operand : operands) {
      const OperandContents& own = contents_of(operand);
      ArrayRef& array = arrays_.emplace_back(own.array);
      if (array.is_scalar) array.data = as_bytes(own.value.data());
      operands_.push_back({position, own.type, own.stored,
                           on_host_ ? own.host_reaches : own.device_reaches, own.read_only,
                           own.view.get(), own.label_of});
      ++position.index;
    }
    call_.arrays = arrays_;
    call_.operands = operands_;
  }

  Call& call() { return call_; }

 private:
  bool on_host_;
  std::vector<ArrayRef> arrays_;
  std::vector<Operand> operands_;
  Call call_;
};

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
  OperandFrame frame(*this, std::monostate{}, inputs, options);
  return resolve_call(frame.call(), table, {options.dtype, options.casting});
}

void ErasedUfunc::call(Executor exec, std::span<const AnyOperand> inputs, const Options& options,
                       const Allocate& allocate) const {
  OperandFrame frame(*this, exec, inputs, options);
  const ErasedCall erased(frame.call(), table, {options.dtype, options.casting});
  std::vector<AnyOperand> results;
  if (options.out.empty()) {
    for (std::size_t i = 0; i < table.output_count; ++i) {
      results.push_back(allocate(frame.call(), erased.result_dtype(i), erased.shape()));
    }
    frame.add(results, Role::output);
  }
  erased.run(loops[erased.loop()], functor.get());
}

}  // namespace kufunc::detail
