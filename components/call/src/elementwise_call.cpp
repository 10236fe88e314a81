#include <kufunc/call/data_check.hpp>
#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/fusion.hpp>
#include <kufunc/call/scalar_operands.hpp>
#include <kufunc/call/staging.hpp>
#include <kufunc/core/text.hpp>

#include <algorithm>
#include <array>

#include "conversion.hpp"
#include "staged_pieces.hpp"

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
std::size_t select_for_values(Call& call, const LoopTable& table) {
  if (table.input_count == 1 && !call.options.dtype && !scalar_fits(call, 0, DType::int64))
    call.operands[0].type = {DType::uint64};
  return select_loop(call.name, call.operands, table, call.options);
}

}  // namespace

std::size_t select_loop(std::string_view name, std::span<const Operand> operands,
                        const LoopTable& table, const CallOptions& options) {
  const bool has_outputs = !operands.empty() && operands.back().position.role == Role::output;
  const std::span given = operands.last(has_outputs ? table.output_count : 0);
  std::array<InputType, max_operands> inputs;
  std::array<DType, max_operands> outputs{};
  for (std::size_t i = 0; i < table.input_count; ++i) inputs[i] = operands[i].type;
  for (std::size_t i = 0; i < given.size(); ++i) outputs[i] = given[i].stored;

  const CallTypes types{{inputs.data(), table.input_count},
                        {outputs.data(), given.size()},
                        options.dtype,
                        options.casting};
  const LoopChoice choice = choose_loop(table, types);
  if (choice.fault == LoopChoice::Fault::none) return choice.loop;

  std::string operand;
  if (choice.fault != LoopChoice::Fault::no_loop) {
    const bool is_output = choice.fault == LoopChoice::Fault::output_cast;
    operand = to_string(is_output ? given[choice.operand] : operands[choice.operand]);
  }
  throw TypeError(concat(name, ": ", describe_fault(table, types, choice, operand)));
}

ElementwiseCall::ElementwiseCall(Call& call)
    : call_(call), shape_(check_outputs(call, broadcast_inputs(call))) {}

ElementwiseCall::ElementwiseCall(Call& call, const LoopTable& table, Conversion conversion)
    : call_(call),
      table_(table),
      conversion_(conversion),
      loop_(select_and_convert_scalars()),
      shape_(check_outputs(call, broadcast_inputs(call))) {}

std::size_t ElementwiseCall::select_and_convert_scalars() const {
  std::size_t loop = select_for_values(call_, table_);
  if (call_.is_masked()) check_bool_mask(call_, call_.input_count - 1);
  if (table_.rule == Rule::exact_literals && strengthen_misfits(call_, table_.inputs(loop))) {
    loop = select_loop(call_.name, call_.operands, table_,
                       {.given = {}, .casting = Casting::unsafe, .dtype = call_.options.dtype});
  }
  for (std::size_t i = 0; i < table_.input_count; ++i) {
    if (!call_.arrays[i].is_scalar) continue;
    if (table_.rule == Rule::clamps_bounds) clamp_bound(call_, i, table_.inputs(loop)[i]);
    convert_scalar(call_, i, table_.inputs(loop)[i]);
  }
  return loop;
}

Resolution ElementwiseCall::resolution() const {
  const LoopDTypes dtypes = dtypes_of_loop(table_, loop_);
  return {loop_, dtypes.inputs, dtypes.outputs, std::vector<Shape>(table_.output_count, shape_)};
}

/// The dtype in which the loop takes operand `i`.
DType ElementwiseCall::loop_dtype(std::size_t i) const {
  if (i >= call_.input_count) return result_dtype(i - call_.input_count);
  return i < table_.input_count ? table_.inputs(loop_)[i] : DType::bool_;
}

bool ElementwiseCall::has_loop_dtypes() const {
  for (std::size_t i = 0; i < call_.size(); ++i) {
    if (call_.operands[i].stored != loop_dtype(i)) return false;
  }
  return true;
}

bool ElementwiseCall::prepare(const Loop& loop, const void* /*functor*/) const {
  if (element_count(shape_) == 0) return false;
  const bool is_plain_copy =
      loop.is_copy && (conversion_ == Conversion::in_kernel || has_loop_dtypes());
  if (is_plain_copy && transfer_directly(call_)) return false;

  for (Operand& output : call_.outputs()) {
    output.is_updated = call_.is_masked();
    output.may_buffer = true;
  }
  if (call_.fusion != nullptr) {
    for (Operand& input : call_.operands.first(call_.input_count)) input.may_stage = false;
  }
  return true;
}

/// A typed kernel takes the arrays, or the leaves if anything is lazy, and then the outputs.
std::span<const ArrayRef> ElementwiseCall::arrays_of_typed_kernel(const Shape& shape,
                                                                  Staging& staging) const {
  if (call_.fusion != nullptr) {
    const Fused fused = call_.fusion->prepare(call_, staging, shape);
    return call_.arrays.last(fused.leaves.size() + call_.outputs().size());
  }
  if (table_.dtypes.empty()) return call_.arrays;
  const auto scalars = std::ranges::remove_if(call_.arrays, &ArrayRef::is_scalar);
  return {call_.arrays.begin(), scalars.begin()};
}

bool ElementwiseCall::may_refuse_exponents() const {
  return table_.rule == Rule::checks_exponent && call_.checks_data() &&
         kind_of(loop_dtype(1)) == Kind::signed_integer;
}

/// All data must be checked before any is written, so a call with checks stays whole.
bool ElementwiseCall::run_in_pieces(const Loop& loop, const void* functor) const {
  if (may_refuse_exponents() && !call_.arrays[1].is_scalar) return false;
  if (call_.fusion != nullptr && !call_.fusion->is_pointwise()) return false;
  return run_in_staged_pieces(call_, nullptr, [&](Staging& staging, const Shape& shape) {
    launch_on(shape, staging, loop, functor);
  });
}

void ElementwiseCall::launch_on(const Shape& shape, Staging& staging, const Loop& loop,
                                const void* functor) const {
  if (may_refuse_exponents()) check_exponents(call_, staging, loop_dtype(1));

  const Launch kernel = call_.is_masked() ? loop.masked : loop.plain;
  if (conversion_ == Conversion::in_kernel) {
    kernel(call_.exec, call_.name, functor, arrays_of_typed_kernel(shape, staging),
           call_.may_copy());
  } else if (kernel != nullptr && has_loop_dtypes()) {
    kernel(call_.exec, call_.name, functor, call_.arrays, call_.may_copy());
  } else {
    std::array<DType, max_operands> dtypes{};
    for (std::size_t i = 0; i < call_.size(); ++i) dtypes[i] = loop_dtype(i);
    run_converting(call_, staging, std::span(dtypes).first(call_.size()), loop, functor);
  }
}

}  // namespace kufunc::detail
