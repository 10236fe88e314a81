#include "method_checks.hpp"

#include <kufunc/call/identity.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/reproducible/binned_sum.hpp>

namespace kufunc::detail {

std::size_t select_method_loop(const Call& call, std::size_t values, const MethodRules& rules,
                               Method method, LoopRequest request, bool has_variables) {
  const LoopTable& table = rules.table;
  if (table.input_count != 2 || table.output_count != 1) {
    throw TypeError(concat(call.name, ": needs a ufunc of two inputs and one result"));
  }
  const bool has_output = call.size() > call.input_count;
  const InputType type = call.operands[values].type;
  MethodTypes types{method, type, std::nullopt, request.forced, request.casting, has_variables};
  if (has_output) types.output = call.operands[call.input_count].stored;

  const LoopChoice choice = choose_method_loop(table, types, rules.result);
  if (choice.fault == LoopChoice::Fault::none) return choice.loop;
  if (choice.fault == LoopChoice::Fault::no_loop) {
    const DType first = request.forced.value_or(
        method == Method::at ? call.operands[call.input_count].stored : type.dtype);
    throw TypeError(concat(call.name, ": no loop takes (", first, ", ",
                           request.forced.value_or(type.dtype),
                           ") and gives the type that it takes"));
  }
  const DType dtype = table.outputs(choice.loop)[0];
  if (choice.fault == LoopChoice::Fault::input_cast) {
    throw TypeError(concat(call.name, ": ", call.operands[values], " is ", type.dtype,
                           ", which casting::", request.casting, " does not convert to the loop's ",
                           dtype));
  }
  throw TypeError(concat(call.name, ": ", call.operands[call.input_count], " is ",
                         call.operands[call.input_count].stored,
                         ", to which casting::", request.casting, " does not convert the loop's ",
                         rules.result.value_or(dtype)));
}

void check_binned_terms(std::string_view name, std::int64_t terms) {
  if (terms <= BinnedSum::max_terms) return;
  throw ValueError(concat(name, ": a reproducible sum has at most 2^43 terms, not ", terms));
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
  std::optional<std::int64_t> bad;
  if (!indices.is_scalar) {
    bad = find_outlier(call.exec, call.name, indices, dtype, DType::int64, mask, allowed);
  } else if (const auto index = read<std::int64_t>({indices.data, dtype}, 0);
             index < allowed.lowest || index > allowed.highest) {
    bad = index;
  }
  if (bad) throw_bad_index(call.name, to_string(call.operands[i]), *bad, is_unsigned, axis, range);
}

void throw_lost_identity(std::string_view name, std::string_view what, DType dtype) {
  throw OverflowError(concat(
      name, ": ", what, " needs ku::initial, since the identity does not fit the loop's ", dtype));
}

}  // namespace kufunc::detail
