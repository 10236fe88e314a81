#include "method_checks.hpp"

#include <kufunc/call/identity.hpp>
#include <kufunc/call/method_loop_choice.hpp>
#include <kufunc/call/rank_exchange.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/reproducible/binned_sum.hpp>

namespace kufunc::detail {

std::size_t select_method_loop(const Call& call, std::size_t values, const MethodRules& rules,
                               Method method) {
  const LoopTable& table = rules.table;
  const CallOptions& options = call.options;
  if (!rules.abilities.is_reducer && (table.input_count != 2 || table.output_count != 1)) {
    throw TypeError(concat(call.name, ": needs a ufunc of two inputs and one result"));
  }
  const bool has_output = call.size() > call.input_count;
  const InputType type = call.operands[values].type;
  MethodTypes types{method,          type,
                    std::nullopt,    options.dtype,
                    options.casting, std::ranges::any_of(call.outputs(), &Operand::is_variable)};
  if (has_output) types.output = call.operands[call.input_count].stored;

  const LoopChoice choice = choose_method_loop(table, types);
  if (choice.fault == LoopChoice::Fault::none) return choice.loop;
  if (choice.fault == LoopChoice::Fault::no_loop) {
    if (rules.abilities.is_reducer)
      throw TypeError(concat(call.name, ": no loop takes ", options.dtype.value_or(type.dtype)));
    const DType first = options.dtype.value_or(
        method == Method::at ? call.operands[call.input_count].stored : type.dtype);
    throw TypeError(concat(call.name, ": no loop takes (", first, ", ",
                           options.dtype.value_or(type.dtype),
                           ") and gives the type that it takes"));
  }
  const DType dtype = table.inputs(choice.loop)[0];
  if (choice.fault == LoopChoice::Fault::input_cast) {
    throw TypeError(concat(call.name, ": ", call.operands[values], " is ", type.dtype,
                           ", which casting::", options.casting, " does not convert to the loop's ",
                           dtype));
  }
  throw TypeError(concat(call.name, ": ", call.operands[call.input_count], " is ",
                         call.operands[call.input_count].stored,
                         ", to which casting::", options.casting, " does not convert the loop's ",
                         table.outputs(choice.loop)[0]));
}

void check_binned_terms(std::string_view name, std::int64_t elements) {
  if (elements <= BinnedSum::max_summands) return;
  throw ValueError(concat(name, ": a reproducible sum has at most 2^43 terms, not ", elements));
}

std::optional<std::size_t> find_role(const Call& call, Role role) {
  for (std::size_t i = 0; i < call.input_count; ++i) {
    if (call.operands[i].position.role == role) return i;
  }
  return std::nullopt;
}

void check_broadcasts(const Call& call, std::size_t i, const Shape& shape, std::string_view what) {
  check_allocated(call, i);
  Shape both = shape;
  if (broadcast_into(both, call.arrays[i].shape) && both == shape) return;
  throw ShapeError(concat(call.name, ": ", call.operands[i], " has shape ", call.arrays[i].shape,
                          ", which does not broadcast to ", what, " ", shape));
}

void check_integers(const Call& call, std::size_t i) {
  check_allocated(call, i);
  if (is_integer(call.operands[i].stored)) return;
  throw TypeError(concat(call.name, ": ", call.operands[i], " is ", call.operands[i].stored,
                         ", but indices are integers"));
}

void check_index_range(const Call& call, std::size_t i, const ArrayRef& indices,
                       const ArrayRef* mask, int axis, const IndexRange& range,
                       std::int64_t lowest) {
  const DType dtype = call.operands[i].stored;
  // The upper half of uint64 wraps to negative numbers.
  const bool is_unsigned = dtype == DType::uint64;
  const Bounds allowed{is_unsigned ? std::max<std::int64_t>(lowest, 0) : lowest, range.highest()};
  const auto bad = find_outlier(call, indices, dtype, mask, allowed);
  if (bad) throw_bad_index(call.name, to_string(call.operands[i]), *bad, is_unsigned, axis, range);
}

void throw_lost_identity(std::string_view name, std::string_view what, DType dtype) {
  throw OverflowError(concat(
      name, ": ", what, " needs ku::initial, since the identity does not fit the loop's ", dtype));
}

}  // namespace kufunc::detail
