#include <kufunc/call/gufunc_call.hpp>
#include <kufunc/call/scalar_operands.hpp>
#include <kufunc/call/staging.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/core/uninitialized.hpp>

#include <algorithm>
#include <memory>
#include <variant>

#include "core_copies.hpp"
#include "staged_pieces.hpp"

namespace kufunc::detail {
namespace {

void check_team_size(std::string_view name, const std::optional<TeamSize>& team) {
  if (!team || (team->threads > 0 && team->lanes > 0)) return;
  throw ValueError(
      concat(name, ": team_size(", team->threads, ", ", team->lanes, ") is not positive"));
}

SliceLayout slice_layout(const ArrayRef& array, const Shape& extents, const Shape& axes) {
  SliceLayout layout{extents, {}};
  for (const std::int64_t axis : axes) {
    // A stride is 0 only along an axis of extent 1, but a View refuses 0.
    const std::int64_t bytes = axis == CoreBinding::absent ? 0 : array.strides[axis];
    layout.strides.push_back(std::max<std::int64_t>(bytes / array.element_size, 1));
  }
  return layout;
}

}  // namespace

LoopDTypes GufuncRules::dtypes(std::size_t loop) const {
  LoopDTypes listed = dtypes_of_loop(table, loop);
  listed.inputs.resize(cores->input_count);
  return listed;
}

GufuncCall::GufuncCall(Call& call, const GufuncRules& rules)
    : call_(call), rules_(rules), loop_(choose_loop()), binding_(call, *rules.cores, rules.sizes) {
  check_team_size(call.name, call.options.team);
  if (rules.check_limits != nullptr) check_limits();
}

void GufuncCall::check_limits() const {
  const bool only_resolves = std::holds_alternative<std::monostate>(call_.exec);
  if (only_resolves || element_count(binding_.loop_shape()) == 0) return;
  const std::size_t operands = rules_.cores->operand_count();
  Uninitialized<SliceLayout, max_cores> layouts;
  bool has_results = false;
  for (std::size_t i = 0; i < operands; ++i) {
    const Shape extents = binding_.core_shape(i);
    new (&layouts.items[i]) SliceLayout{extents, dense_strides(extents)};
    has_results = has_results || (i >= call_.input_count && element_count(extents) > 0);
  }
  if (!has_results) return;
  const Plan no_slices{{0}, {}, call_.input_count};
  rules_.check_limits({call_.exec, call_.name, no_slices, {layouts.items, operands}, {}, {}});
}

std::size_t GufuncCall::choose_loop() {
  const std::span outputs = call_.outputs();
  if (outputs.empty() && rules_.table.input_count > call_.input_count) {
    throw TypeError(concat(call_.name, ": it updates an output, so the call needs out"));
  }

  Uninitialized<Operand, 2 * max_cores> voters;
  Operand* end = std::uninitialized_copy_n(call_.operands.begin(), call_.input_count, voters.items);
  for (std::size_t o = 0; o < outputs.size(); ++o) {
    outputs[o].is_updated = rules_.is_inout[o];
    if (outputs[o].is_updated) std::construct_at(end++, outputs[o]);
  }
  end = std::uninitialized_copy(outputs.begin(), outputs.end(), end);
  const std::size_t loop =
      select_loop(call_.name, {voters.items, end}, rules_.table, call_.options);

  for (std::size_t i = 0; i < call_.input_count; ++i) {
    if (call_.arrays[i].is_scalar) convert_scalar(call_, i, rules_.table.inputs(loop)[i]);
  }
  return loop;
}

Resolution GufuncCall::resolution() const {
  const LoopDTypes dtypes = rules_.dtypes(loop_);
  Resolution resolution{loop_, dtypes.inputs, dtypes.outputs, {}};
  for (std::size_t o = 0; o < dtypes.outputs.size(); ++o)
    resolution.output_shapes.push_back(result_shape(o));
  return resolution;
}

bool GufuncCall::prepare(const Loop& /*loop*/, const void* /*functor*/) const {
  for (Operand& operand : call_.operands) operand.may_lie_on_output = false;
  // A new result has its loop's type, which for a user's type only the table can name.
  for (std::size_t o = 0; o < call_.outputs().size() && !call_.has(Option::out); ++o)
    call_.outputs()[o].stored = result_dtype(o);
  const auto has_elements = [](const ArrayRef& array) { return element_count(array.shape) > 0; };
  return std::ranges::any_of(call_.output_arrays(), has_elements);
}

bool GufuncCall::run_in_pieces(const Loop& loop, const void* functor) const {
  return run_in_staged_pieces(call_, &binding_, [&](Staging& staging, const Shape& /*shape*/) {
    launch(staging, loop, functor);
  });
}

void GufuncCall::launch(Staging& staging, const Loop& loop, const void* functor) const {
  for (std::size_t i = 0; i < call_.size(); ++i) {
    const bool is_input = i < call_.input_count;
    stage_cores(staging, call_, i,
                is_input ? rules_.table.inputs(loop_)[i] : result_dtype(i - call_.input_count),
                binding_.core_axes(i), rules_.may_index_in_int);
  }
  launch_slices(loop, functor);
}

void GufuncCall::launch_slices(SliceLaunch kernel, const void* functor) const {
  const std::size_t operands = call_.size();
  Uninitialized<ArrayRef, max_cores> outer;
  Uninitialized<SliceLayout, max_cores> layouts;
  for (std::size_t i = 0; i < operands; ++i) {
    const ArrayRef& array = call_.arrays[i];
    new (&outer.items[i]) ArrayRef(binding_.outer_part(i, array));
    new (&layouts.items[i])
        SliceLayout(slice_layout(array, binding_.core_shape(i), binding_.core_axes(i)));
  }
  const std::size_t scratch_count = rules_.cores->count - operands;
  Uninitialized<Shape, max_cores> scratch;
  for (std::size_t i = 0; i < scratch_count; ++i)
    new (&scratch.items[i]) Shape(binding_.core_shape(operands + i));

  Uninitialized<PlanOperand, max_cores> streams;
  const Plan plan =
      make_plan({outer.items, operands}, call_.input_count, {streams.items, operands});
  kernel({call_.exec,
          call_.name,
          plan,
          {layouts.items, operands},
          {scratch.items, scratch_count},
          call_.options.team,
          call_.has(Option::upper),
          call_.may_copy()},
         functor);
}

}  // namespace kufunc::detail
