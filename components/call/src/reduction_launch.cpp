#include <kufunc/backend/label.hpp>
#include <kufunc/backend/subnormals.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/call/fusion.hpp>
#include <kufunc/call/reduction_call.hpp>
#include <kufunc/call/scalar_operands.hpp>
#include <kufunc/engine/map/copy_elements.hpp>

#include <algorithm>
#include <bit>
#include <vector>

#include "capture_checks.hpp"
#include "method_checks.hpp"

// A ReductionCall from the point where it has its output.
namespace kufunc::detail {

void ReductionCall::check_starts() const {
  if (method_ != Method::reduceat || !call_.checks_data() ||
      element_count(call_.arrays[1].shape) == 0)
    return;
  const int axis = std::countr_zero(reduced_);
  check_index_range(call_, 1, call_.arrays[1], nullptr, axis, index_range(call_, 0, axis),
                    first_index_);
}

/// One result for the host goes through the workspace, so that it costs a fence but no allocation.
bool ReductionCall::is_for_host() const {
  return !runs_on_host(call_.exec) && element_count(result_shape_) == 1 &&
         std::ranges::none_of(call_.outputs(),
                              [&](const Operand& output) { return call_.reaches(output); });
}

bool ReductionCall::prepare(const Loop& loop, const void* functor) {
  if (exchange_ != nullptr && loop.needs_indices)
    throw TypeError(
        concat(call_.name, ": a reducer that takes indices does not reduce across ranks"));
  if (exchange_ != nullptr) refuse_captured_exchange(call_);
  if (has_variables_ || is_for_host()) refuse_captured_host_result(call_);
  if (element_count(result_shape_) == 0) {
    // The other ranks wait for this one, even if it has no results.
    if (exchange_ != nullptr) launch_across(loop, functor, call_.arrays.back(), DType::user);
    return false;
  }
  if (loop.is_binned) check_binned_terms(call_.name, row_length());

  // Each of these is read by the thread or team that then overwrites it.
  const bool scans = method_ == Method::accumulate;
  for (std::size_t i = 0; i < call_.input_count; ++i) {
    call_.operands[i].may_lie_on_output =
        scans ? i == 0 && !call_.has(Option::include_initial)
              : i == initial_ && call_.arrays[i].shape == result_shape_;
  }
  if (call_.fusion != nullptr)
    call_.operands[0].may_stage = call_.operands[mask_.value_or(0)].may_stage = false;
  if (is_for_host()) {
    for (Operand& output : call_.outputs()) output.may_stage = false;
  }
  return true;
}

void ReductionCall::launch(Staging& staging, const Loop& loop, const void* functor) {
  const ResultFields& several = loop.several;
  const KeepSubnormals keep(loop.is_binned);
  const ArrayRef& output = call_.arrays.back();
  const bool are_several = !several.fields.empty();
  // A result that is to be checked first keeps the loop's type, as one field.
  const Field only{0, size_of(result_dtype()), result_dtype()};
  const std::span fields =
      are_several ? several.fields : std::span(&only, may_overflow_variable() ? 1 : 0);
  const bool is_indirect = !fields.empty() || is_for_host();
  std::int64_t size = fields.empty() ? output.element_size : only.size;
  DType dtype = fields.empty() ? call_.operands.back().stored : only.dtype;
  if (are_several) {
    size = several.size;
    dtype = DType::user;
  }
  const Workspace buffer(call_.exec, is_indirect ? element_count(result_shape_) * size : 0);
  check_starts();
  if (call_.fusion != nullptr)
    fused_ = call_.fusion->prepare(call_, staging, call_.arrays[0].shape);

  if (are_several && initial_value_.data != nullptr)
    initial_value_ = {several.initial, DType::user};
  const ArrayRef results = is_indirect ? dense_like(output, size, buffer.data()) : output;
  launch_fold(loop, functor, results, dtype);
  if (is_indirect) deliver(results, fields);
}

/// Takes the results from the workspace to the outputs. Without fields, it holds one output as it
/// is.
void ReductionCall::deliver(ArrayRef results, std::span<const Field> fields) const {
  const Kokkos::DefaultHostExecutionSpace host;
  const bool checks = has_variables_ && !fields.empty();
  const bool fetches = is_for_host() || (checks && !runs_on_host(call_.exec));
  std::vector<std::byte> fetched(
      fetches && !fields.empty() ? static_cast<std::size_t>(results.element_size) : 0);
  std::byte* const on_host = fields.empty() ? call_.arrays.back().data : fetched.data();
  if (fetches)
    transfer_bytes(step_label(call_.name, "result"), {call_.exec, results.data}, {&host, on_host},
                   results.element_size);
  if (checks) check_variables(fetches ? on_host : results.data, fields);
  if (is_for_host()) results.data = on_host;
  deliver_fields(is_for_host() ? &host : call_.exec, results, fields);
}

bool ReductionCall::may_overflow_variable() const {
  const DType stored = call_.operands.back().stored;
  return has_variables_ && is_integer(stored) && is_integer(result_dtype()) &&
         !can_cast(result_dtype(), stored);
}

void ReductionCall::check_variables(const std::byte* results, std::span<const Field> fields) const {
  if (call_.options.casting == Casting::unsafe) return;
  for (std::size_t i = call_.input_count; const Field& field : fields) {
    const Operand& output = call_.operands[i++];
    if (!is_integer(field.dtype) || !is_integer(output.stored)) continue;
    const auto check = [&](auto value) {
      if (visit_dtype(output.stored,
                      [&]<class T>(std::type_identity<T>) { return fits<T>(value); }))
        return;
      throw OverflowError(concat(call_.name, ": the result is ",
                                 rules_.abilities.gives_indices && std::cmp_equal(value, no_index)
                                     ? "ku::no_index"
                                     : concat(value),
                                 ", which does not fit the ", output.stored, " of ", output));
    };
    const AnyData result{as_bytes(results), field.dtype};
    if (field.dtype == DType::uint64) {
      check(read<std::uint64_t>(result, field.offset));
    } else {
      check(read<std::int64_t>(result, field.offset));
    }
  }
}

void ReductionCall::deliver_fields(Executor exec, const ArrayRef& results,
                                   std::span<const Field> fields) const {
  for (std::size_t i = call_.input_count; const Field& field : fields) {
    const ArrayRef from{results.data + field.offset, field.size, results.shape, results.strides};
    const DType stored = call_.operands[i].stored;
    convert_elements(exec, call_.name, from, is_builtin(stored) ? field.dtype : stored,
                     call_.arrays[i], stored);
    ++i;
  }
}

void ReductionCall::launch_fold(const MethodLoop& loop, const void* functor,
                                const ArrayRef& results, DType dtype) const {
  if (exchange_ != nullptr) return launch_across(loop, functor, results, dtype);
  Reduction reduction = describe(results, loop.needs_indices);
  reduction.results = {results.data, dtype};
  if (!reduction.is_scan) return loop.reduce(reduction, functor);
  if (!call_.has(Option::include_initial)) return loop.scan(reduction, functor);
  // The scan goes first, so that nothing has been written if it throws.
  const int axis = std::countr_zero(reduced_);
  if (reduction.elements.size() > 0) {
    reduction.results.data += results.strides[axis];
    loop.scan(reduction, functor);
  }
  emit_initial(results, axis);
}

void ReductionCall::launch_across(const MethodLoop& loop, const void* functor,
                                  const ArrayRef& results, DType dtype) const {
  RankExchange& exchange = *exchange_;
  const ArrayRef partials = exchange.reserve_partials(
      {call_.exec, result_shape_, loop_dtype(), loop.partial_size, row_length(),
       initial_value_.data != nullptr || initial_.has_value(), loop.is_binned,
       [&](const Reduction& reduction) { loop.reduce(reduction, functor); }});
  if (element_count(result_shape_) > 0) {
    Reduction own = describe(partials, false);
    own.results = {partials.data, DType::user};
    own.leaves_partials = true;
    if (!exchange.is_first()) own.initial = own.initials = {};
    loop.reduce(own, functor);
  }
  exchange.finish(results, dtype);
}

std::int64_t ReductionCall::row_length() const {
  Shape elements = call_.arrays[0].shape;
  for (int axis = 0; axis < elements.rank(); ++axis)
    elements[axis] = is_reduced(axis) ? elements[axis] : 1;
  return selects_nothing_ ? 0 : element_count(elements);
}

namespace {

/// An array's strides along each axis of the input, which has reduced axes that the array may lack.
Strides spread(const ArrayRef& array, int rank, unsigned lacked) {
  Strides strides = Strides::filled(rank, 0);
  for (int axis = rank - 1, own = array.shape.rank() - 1; axis >= 0 && own >= 0; --axis) {
    if ((lacked >> axis & 1U) == 0) strides[axis] = array.strides[own--];
  }
  return strides;
}

}  // namespace

Strides ReductionCall::initial_strides() const {
  const int rank = call_.arrays[0].shape.rank();
  if (!initial_) return Strides::filled(rank, 0);
  const ArrayRef& initials = call_.arrays[*initial_];
  return spread(initials, rank,
                call_.has(Option::keepdims) || initials.shape.rank() == rank ? 0 : reduced_);
}

Reduction ReductionCall::describe(const ArrayRef& output, bool needs_indices) const {
  Reduction reduction;
  ArrayRef values = call_.arrays[0];
  const int rank = values.shape.rank();
  if (call_.fusion != nullptr) {
    reduction.fused = fused_;
    values = reduction.fused.leader(values.shape);
  }
  const ArrayRef* const flags = mask_ && call_.fusion == nullptr ? &call_.arrays[*mask_] : nullptr;
  reduction.exec = call_.exec;
  reduction.name = call_.name;
  reduction.value_size = values.element_size;
  reduction.initial = initial_value_;
  reduction.first_index = first_index_;
  reduction.no_index = no_index_;
  reduction.is_scan = method_ == Method::accumulate;
  reduction.values = {values.data, call_.operands[0].stored};
  if (flags != nullptr) reduction.mask = flags->data;
  if (initial_)
    reduction.initials = {call_.arrays[*initial_].data, call_.operands[*initial_].stored};

  const Strides initials = initial_strides();
  const Strides results = spread(output, rank, output.shape.rank() == rank ? 0 : reduced_);
  Shape reduced_shape = values.shape;
  for (int axis = 0; axis < rank; ++axis)
    reduced_shape[axis] = is_reduced(axis) ? values.shape[axis] : 1;
  const Strides indices = needs_indices ? dense_strides(reduced_shape) : Strides::filled(rank, 0);

  for (int axis = 0; axis < rank; ++axis) {
    const std::int64_t mask = flags != nullptr ? flags->broadcast_stride(axis, rank) : 0;
    if (!is_reduced(axis)) {
      reduction.rows.add_axis(values.shape[axis],
                              {values.strides[axis], mask, initials[axis], results[axis], 0},
                              fold_operand::values, axis);
      continue;
    }
    reduction.elements.add_axis(
        values.shape[axis],
        {values.strides[axis], mask, 0, reduction.is_scan ? results[axis] : 0, indices[axis]},
        fold_operand::values, axis);
    if (method_ != Method::reduceat) continue;
    const ArrayRef& starts = call_.arrays[1];
    reduction.starts = {starts.data, call_.operands[1].stored};
    reduction.start_stride = starts.strides[0];
    reduction.segments = starts.shape[0];
    reduction.rows.add_axis(starts.shape[0], {0, 0, 0, results[axis], 1}, fold_operand::values);
  }
  if (selects_nothing_) reduction.elements.add_axis(0, {}, fold_operand::values);
  reduction.rows.close(reduction.fused);
  reduction.elements.close(reduction.fused);
  return reduction;
}

void ReductionCall::emit_initial(ArrayRef first, int axis) const {
  first.shape[axis] = 1;
  first.strides[axis] = 0;
  const DType dtype = call_.operands.back().stored;
  if (initial_) {
    const ArrayRef& initials = call_.arrays[*initial_];
    const ArrayRef broadcast_initials{initials.data, initials.element_size, first.shape,
                                      initial_strides()};
    return convert_elements(call_.exec, call_.name, broadcast_initials,
                            call_.operands[*initial_].stored, first, dtype);
  }
  alignas(16) std::byte converted[16];
  ArrayRef initial{initial_value_.data, first.element_size, {}, {}, true};
  if (is_builtin(dtype)) {
    visit_dtype(loop_dtype(), [&]<class T>(std::type_identity<T>) {
      write({converted, dtype}, 0, read<T>(initial_value_, 0));
    });
    initial.data = converted;
  }
  copy_elements(call_.exec, call_.name, initial, first);
}

}  // namespace kufunc::detail
