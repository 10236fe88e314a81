#include <kufunc/backend/workspace.hpp>
#include <kufunc/call/fusion.hpp>
#include <kufunc/core/text.hpp>

#include <array>
#include <memory>

namespace kufunc::detail {
namespace {

/// The elements of a table with index 0, laid out like the result of `take`.
ArrayRef starts_of(const ArrayRef& table, const TableLayout& lookup) {
  ArrayRef starts{table.data, sizeof(Address), {}, {}, false, true};
  for (const std::int64_t axis : lookup.others) {
    starts.shape.push_back(axis < 0 ? 1 : table.shape[axis]);
    starts.strides.push_back(axis < 0 ? 0 : table.strides[axis]);
  }
  return starts;
}

[[noreturn]] void throw_fault(std::string_view name, const DataFault& fault,
                              std::span<const LazyLeaf> leaves) {
  if (fault.kind == DataFault::exponent) {
    throw ValueError(concat(name, ": power has the exponent ", fault.value,
                            ", and integers to negative integer powers are not allowed"));
  }
  const bool is_unsigned = fault.kind == DataFault::unsigned_index;
  if (fault.source < 0)
    throw_bad_index(name, concat("argument ", -fault.source), fault.value, is_unsigned, fault.axis,
                    fault.range);
  const std::string label = leaves[static_cast<std::size_t>(fault.source)].owner.label();
  throw_bad_index(name, label.empty() ? "take" : concat("take from \"", label, "\""), fault.value,
                  is_unsigned, fault.axis, fault.range);
}

}  // namespace

void Fusion::add_leaves(Call& call) {
  const bool may_lie_on_output = call.operands[0].may_lie_on_output;
  const std::size_t first = call.input_count;
  const auto outputs = std::ssize(call.outputs());
  for (const LazyLeaf& leaf : leaves_) {
    Operand& operand = call.add(leaf.array, operand_for(leaf, {Role::leaf}));
    operand.may_stage = !leaf.array.is_address;
    operand.may_lie_on_output = may_lie_on_output && leaf.lookup.axis < 0;
  }
  const auto move_outputs_last = [&](auto list) {
    std::ranges::rotate(list, list.begin() + outputs);
  };
  move_outputs_last(call.arrays.subspan(first));
  move_outputs_last(call.operands.subspan(first));
  call.input_count = first + leaves_.size();
}

Fused Fusion::prepare(const Call& call, Staging& staging, const Shape& shape) {
  const std::span staged = call.arrays.first(call.input_count).last(leaves_.size());

  // The tables of `take` go to the nodes that read them. The engine loads the other leaves, which
  // therefore close up toward the outputs.
  Uninitialized<StagedTable, max_leaves> tables;
  std::size_t first_table = max_leaves;
  std::size_t first_loaded = staged.size();
  for (std::size_t i = staged.size(); i-- > 0;) {
    const TableLayout& lookup = leaves_[i].lookup;
    if (lookup.axis < 0) {
      if (--first_loaded != i) staged[first_loaded] = staged[i];
      continue;
    }
    ArrayRef table = staged[i];
    // Even a table with no elements has a first one to read, for the reason that CheckedIndex
    // gives.
    if (table.shape[lookup.axis] == 0) table.data = staging.allocate("table", table.element_size);
    tables.items[--first_table] = {table.data, table.strides[lookup.axis], static_cast<int>(i)};
    if (lookup.has_leaf) staged[--first_loaded] = starts_of(table, lookup);
  }

  TableBinding binding{tables.items + first_table, call.checks_data(), {}};
  Fused fused = attach(binding);
  fused.leaves = staged.subspan(first_loaded);
  fused.rank = shape.rank();
  if (element_count(shape) == 0) return fused;

  DataFault fault = binding.fault;
  if (fault.kind == DataFault::none && check_ != nullptr)
    fault = find_fault(call, check_, fused.body, fused.leaves, shape);
  if (fault.kind != DataFault::none) throw_fault(call.name, fault, leaves_);
  return fused;
}

}  // namespace kufunc::detail
