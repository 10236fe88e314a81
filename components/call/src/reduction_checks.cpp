#include <kufunc/call/identity.hpp>
#include <kufunc/call/reduction_call.hpp>
#include <kufunc/call/scalar_operands.hpp>
#include <kufunc/core/text.hpp>

#include <bit>

#include "method_checks.hpp"

// A ReductionCall up to the point where its result can be allocated.
namespace kufunc::detail {

namespace {

bool survives(const AnyData& identity, DType dtype) {
  if (identity.dtype == dtype) return true;
  return visit_dtype(identity.dtype, [&]<class Value>(std::type_identity<Value>) {
    return visit_dtype(dtype, [&]<class T>(std::type_identity<T>) {
      return survives_as<T>(load_unaligned<Value>(identity.data));
    });
  });
}

}  // namespace

ReductionCall::ReductionCall(Call& call, const MethodRules& rules, Method method,
                             RankExchange* exchange)
    : call_(call),
      rules_(rules),
      method_(method),
      exchange_(exchange),
      has_variables_(std::ranges::any_of(call.outputs(), &Operand::is_variable)),
      loop_(select_method_loop(call, 0, rules, method)),
      mask_(find_role(call, Role::mask)),
      initial_(find_role(call, Role::initial)) {
  if (call.arrays[0].is_scalar)
    throw TypeError(concat(call.name, ": argument 0 must be an array, not a scalar"));
  check_allocated(call, 0);
  choose_axes();
  shape_result();
  check_mask();
  choose_initial();
  for (std::size_t i = call.input_count; i < call.size(); ++i) {
    if (call.arrays[i].shape != result_shape_) throw_wrong_output_shape(call, i, result_shape_);
    check_writable(call, i);
  }
  if (std::popcount(reduced_) == 1)
    first_index_ = index_range(call, 0, std::countr_zero(reduced_)).first();
  if (rules.abilities.gives_indices && !has_variables_) check_index_outputs();
}

/// A narrow output has to hold every index, and a value that is none of them.
void ReductionCall::check_index_outputs() {
  const std::int64_t end = first_index_ + row_length() - (mask_ ? 0 : 1);
  for (const Operand& output : call_.outputs()) {
    if (!is_integer(output.stored)) continue;
    visit_dtype(output.stored, [&]<class T>(std::type_identity<T>) {
      if constexpr (Integer<T>) {
        if (row_length() > 0 && !(fits<T>(first_index_) && fits<T>(end))) {
          throw OverflowError(concat(call_.name, ": ", output, " is ", output.stored,
                                     ", which cannot hold the indices of ", row_length(),
                                     " elements"));
        }
        no_index_ = std::max(no_index_, no_index_as<T>);
      }
    });
  }
}

void ReductionCall::choose_axes() {
  const int rank = call_.arrays[0].shape.rank();
  const bool reduces = method_ == Method::reduce;
  // As in NumPy, a reduction of rank 0 may name axis 0 or -1, which it lacks.
  const Shape named = call_.options.axis == nullptr ? Shape{0} : *call_.options.axis;
  const bool names_no_more = named == Shape{0} || named == Shape{-1};
  if (call_.has(Option::all_axes) || (reduces && rank == 0 && names_no_more)) {
    reduced_ = (1U << rank) - 1;
  } else {
    for (const std::int64_t given : named) {
      const int axis = resolve_axis(call_.name, given, rank);
      if (is_reduced(axis)) throw ValueError(concat(call_.name, ": axis ", axis, " is repeated"));
      reduced_ |= 1U << axis;
    }
  }

  const int count = std::popcount(reduced_);
  if (!reduces && count != 1)
    throw ValueError(concat(call_.name, ": works along one axis, not ", count));
  if (count > 1 && !rules_.abilities.is_reorderable) {
    throw ValueError(
        concat(call_.name, ": only a reorderable ufunc reduces ", count, " axes at once"));
  }
}

void ReductionCall::shape_result() {
  const Shape& shape = call_.arrays[0].shape;
  if (method_ == Method::reduceat) {
    check_integers(call_, 1);
    if (call_.arrays[1].shape.rank() != 1) {
      throw ShapeError(concat(call_.name, ": ", call_.operands[1], " has shape ",
                              call_.arrays[1].shape, ", but the indices need one axis"));
    }
  }
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (!is_reduced(axis)) {
      result_shape_.push_back(shape[axis]);
    } else if (method_ == Method::accumulate) {
      result_shape_.push_back(shape[axis] + (call_.has(Option::include_initial) ? 1 : 0));
    } else if (method_ == Method::reduceat) {
      result_shape_.push_back(call_.arrays[1].shape[0]);
    } else if (call_.has(Option::keepdims)) {
      result_shape_.push_back(1);
    }
  }
  check_shape(call_.name, result_shape_);
}

void ReductionCall::check_mask() {
  if (!mask_) return;
  check_bool_mask(call_, *mask_);
  check_broadcasts(call_, *mask_, call_.arrays[0].shape, "the input's");
  if (!call_.arrays[*mask_].is_scalar) return;
  selects_nothing_ = *call_.arrays[*mask_].data == std::byte{0};
  mask_.reset();
}

void ReductionCall::check_initial(std::size_t i) {
  const Operand& operand = call_.operands[i];
  const ArrayRef& array = call_.arrays[i];
  if (!can_pass(operand.type, loop_dtype(), call_.options.casting)) {
    throw TypeError(concat(call_.name, ": ", operand, " is ", operand.type.dtype,
                           ", which casting::", call_.options.casting,
                           " does not convert to the loop's ", loop_dtype()));
  }
  const Shape& shape = call_.arrays[0].shape;
  const bool keeps_axes = call_.has(Option::keepdims) || array.shape.rank() == shape.rank();
  Shape rows;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (keeps_axes || !is_reduced(axis)) rows.push_back(is_reduced(axis) ? 1 : shape[axis]);
  }
  check_broadcasts(call_, i, rows, "the result's");
  if (!array.is_scalar) return;
  convert_scalar(call_, i, loop_dtype());
  initial_value_ = {array.data, loop_dtype()};
  initial_.reset();
}

bool ReductionCall::has_identity() const {
  return rules_.identity.data != nullptr &&
         can_cast(rules_.identity.dtype, loop_dtype(), Casting::unsafe);
}

void ReductionCall::choose_initial() {
  if (initial_) return check_initial(*initial_);
  if (rules_.abilities.is_reducer && rules_.identity.data != nullptr) {
    initial_value_ = {rules_.identity.data, loop_dtype()};
    return;
  }
  const bool reduces = method_ == Method::reduce;
  if (has_identity() && (rules_.wraps_identity || survives(rules_.identity, loop_dtype()))) {
    if (reduces || call_.has(Option::include_initial)) initial_value_ = rules_.identity;
    return;
  }
  const auto refuse = [&](std::string_view what) {
    if (has_identity()) throw_lost_identity(call_.name, what, loop_dtype());
    throw ValueError(concat(call_.name, ": ", what,
                            rules_.abilities.is_reducer
                                ? " has no answer"
                                : " needs ku::initial, since there is no identity"));
  };
  if (call_.has(Option::include_initial)) refuse("include_initial");
  if (mask_ || selects_nothing_) refuse("a reduction with a mask");
  const Shape& shape = call_.arrays[0].shape;
  // Another rank may have the elements.
  for (int axis = 0; reduces && exchange_ == nullptr && axis < shape.rank(); ++axis) {
    if (is_reduced(axis) && shape[axis] == 0)
      refuse(concat("a reduction of no elements, as in shape ", shape, ","));
  }
}

}  // namespace kufunc::detail
