#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/scalar_operands.hpp>
#include <kufunc/call/staging.hpp>
#include <kufunc/core/text.hpp>

#include <algorithm>
#include <array>

#include "conversion.hpp"
#include "exponents.hpp"

namespace kufunc::detail {
namespace {

/// Gives a comparison's integer scalars their own types, if one does not fit the loop.
bool strengthen_misfits(Call& call, std::span<const DType> dtypes) {
  bool all_fit = true;
  for (std::size_t i = 0; i < dtypes.size(); ++i)
    all_fit = all_fit && scalar_fits(call, i, dtypes[i]);
  if (all_fit) return false;
  for (Operand& operand : call.operands) operand.type = {operand.stored};
  return true;
}

/// As in NumPy, a ufunc's only input is a uint64 if it is an integer scalar too large for int64.
std::size_t select_for_values(Call& call, const LoopTable& table, LoopRequest request) {
  if (table.input_count == 1 && !request.forced && !scalar_fits(call, 0, DType::int64))
    call.operands[0].type = {DType::uint64};
  return select_loop(call.name, call.operands, table, request);
}

}  // namespace

std::size_t select_loop(std::string_view name, std::span<const Operand> operands,
                        const LoopTable& table, LoopRequest request) {
  const bool has_outputs = !operands.empty() && operands.back().position.role == Role::output;
  const std::span given = operands.last(has_outputs ? table.output_count : 0);
  std::array<InputType, max_operands> inputs;
  std::array<DType, max_operands> outputs{};
  for (std::size_t i = 0; i < table.input_count; ++i) inputs[i] = operands[i].type;
  for (std::size_t i = 0; i < given.size(); ++i) outputs[i] = given[i].stored;

  const CallTypes types{{inputs.data(), table.input_count},
                        {outputs.data(), given.size()},
                        request.forced,
                        request.casting};
  const LoopChoice choice = choose_loop(table, types);
  if (choice.fault == LoopChoice::Fault::none) return choice.loop;

  std::string operand;
  if (choice.fault != LoopChoice::Fault::no_loop) {
    const bool is_output = choice.fault == LoopChoice::Fault::output_cast;
    operand = to_string(is_output ? given[choice.operand] : operands[choice.operand]);
  }
  throw TypeError(concat(name, ": ", describe_fault(table, types, choice, operand)));
}

Resolution resolve_call(Call& call, const LoopTable& table, LoopRequest request) {
  const ErasedCall erased(call, table, request);
  const LoopDTypes loop = dtypes_of_loop(table, erased.loop());
  return {erased.loop(), loop.inputs, loop.outputs,
          std::vector<Shape>(table.output_count, check_outputs(call, erased.shape()))};
}

ErasedCall::ErasedCall(Call& call, const LoopTable& table, LoopRequest request)
    : call_(call), table_(table), loop_(select_for_values(call, table, request)) {
  if (call.masked) check_bool_mask(call, call.input_count - 1);
  if (table.rule == Rule::exact_literals && strengthen_misfits(call, table.inputs(loop_))) {
    loop_ = select_loop(call.name, call.operands, table, {request.forced, Casting::unsafe});
  }
  for (std::size_t i = 0; i < table.input_count; ++i) {
    if (call.arrays[i].is_scalar) convert_scalar(call, i, table.inputs(loop_)[i], scalars_[i]);
  }
  shape_ = broadcast_inputs(call);
}

bool ErasedCall::check() const {
  if (element_count(check_outputs(call_, shape_)) == 0) return false;
  if (table_.rule == Rule::checks_exponent && call_.checks_data)
    check_exponents(call_, table_.inputs(loop_)[1]);
  return true;
}

void ErasedCall::run(const ErasedLoop& loop, const void* functor) const {
  if (!check()) return;

  std::array<DType, max_operands> dtypes{};  // the mask's stays bool
  std::ranges::copy(table_.inputs(loop_), dtypes.begin());
  std::ranges::copy(table_.outputs(loop_), dtypes.begin() + call_.input_count);
  const auto wanted = std::span<const DType>(dtypes).first(call_.size());
  const bool exact = std::ranges::equal(call_.operands, wanted, {}, &Operand::stored);
  if (exact && loop.is_copy && transfer_directly(call_)) return;

  Staging staging(call_);
  const Launch launch = call_.masked ? loop.masked : loop.plain;
  if (exact && launch != nullptr) {
    launch(call_.exec, call_.name, functor, call_.arrays, call_.may_copy);
  } else {
    run_converting(call_, staging, wanted, loop, functor);
  }
  staging.finish();
}

}  // namespace kufunc::detail
