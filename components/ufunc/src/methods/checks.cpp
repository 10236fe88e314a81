#include "checks.hpp"

#include <kufunc/ufunc/detail/methods/reproducible.hpp>
#include <kufunc/views/detail/text.hpp>

namespace kufunc::detail {

std::size_t select_method_loop(const Call& call, std::size_t values, const MethodRules& rules,
                               Method method, LoopRequest request) {
  const LoopTable& table = rules.table;
  if (table.input_count != 2 || table.output_count != 1) {
    throw TypeError(concat(call.name, ": needs a ufunc of two inputs and one result"));
  }
  const bool has_output = call.size() > call.input_count;
  const InputType type = call.operands[values].type;
  MethodTypes types{method, type, std::nullopt, request.forced, request.casting};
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
  if (terms <= BinnedSum::most_terms) return;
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
                       const ArrayRef* mask, std::int64_t lowest, int axis, std::int64_t extent) {
  const DType dtype = call.operands[i].stored;
  const std::int64_t scalar = indices.is_scalar ? read<std::int64_t>({indices.data, dtype}, 0) : 0;
  const Bounds bounds =
      indices.is_scalar ? Bounds{scalar, scalar}
                        : integer_bounds(call.exec, call.name, indices, dtype, DType::int64, mask);
  if (bounds.lowest > bounds.highest) return;

  // The upper half of uint64 has wrapped to negative numbers.
  const bool has_wrapped = dtype == DType::uint64 && bounds.lowest < 0;
  if (!has_wrapped && bounds.lowest >= lowest && bounds.highest < extent) return;
  const std::string index = has_wrapped
                                ? concat(static_cast<std::uint64_t>(bounds.lowest))
                                : concat(bounds.lowest < lowest ? bounds.lowest : bounds.highest);
  throw_bad_index(call.name, to_string(call.operands[i]), index, axis, extent);
}

}  // namespace kufunc::detail
