#include <kufunc/core/text.hpp>
#include <kufunc/ufunc/detail/operand_frame.hpp>

#include <algorithm>
#include <utility>

namespace kufunc::detail {

void check_operand_counts(const Description& entry, std::span<const AnyOperand> inputs,
                          std::span<const AnyOperand> outputs) {
  const LoopDTypes& loop = entry.loops.front();
  if (inputs.size() != loop.inputs.size()) {
    throw TypeError(concat(entry.name, ": takes ", counted(loop.inputs.size(), "input"), ", not ",
                           inputs.size()));
  }
  if (!outputs.empty() && outputs.size() != loop.outputs.size()) {
    throw TypeError(concat(entry.name, ": gives ", counted(loop.outputs.size(), "output"), ", not ",
                           outputs.size()));
  }
}

OperandFrame::OperandFrame(std::string_view name, Executor exec, std::span<const AnyOperand> inputs,
                           const Options& options)
    : on_host_(runs_on_host(exec)) {
  if (std::ranges::any_of(options.out, &AnyOperand::is_scalar)) {
    throw TypeError(concat(name, ": an output must be an array, not a scalar"));
  }
  call_.name = name;
  call_.exec = exec;
  call_.may_copy = !options.no_copy;
  call_.masked = options.where.has_value();
  call_.checks_data = !options.unchecked;
  arrays_.reserve(inputs.size() + options.out.size() + 2);
  operands_.reserve(arrays_.capacity());

  for (std::size_t i = 0; i < inputs.size(); ++i) add(inputs[i], Role::input, i);
  if (options.where) add(*options.where, Role::mask, 0);
  if (options.initial) add(*options.initial, Role::initial, 0);
  call_.input_count = call_.size();
  for (std::size_t i = 0; i < options.out.size(); ++i) add(options.out[i], Role::output, i);
}

void OperandFrame::add_result(AnyOperand result) {
  add(result, Role::output, results_.size());
  results_.push_back(std::move(result));
}

void OperandFrame::add(const AnyOperand& operand, Role role, std::size_t index) {
  const OperandContents& own = contents_of(operand);
  ArrayRef& array = arrays_.emplace_back(own.array);
  if (array.is_scalar) array.data = as_bytes(own.value.data());
  operands_.push_back({{role, static_cast<std::uint8_t>(index)},
                       own.type,
                       own.stored,
                       on_host_ ? own.host_reaches : own.device_reaches,
                       own.read_only,
                       own.view.get(),
                       own.label_of,
                       own.first_index_of});
  call_.arrays = arrays_;
  call_.operands = operands_;
}

}  // namespace kufunc::detail
