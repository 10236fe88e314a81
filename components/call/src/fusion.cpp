#include <kufunc/backend/label.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/call/fusion.hpp>
#include <kufunc/core/text.hpp>

#include <array>
#include <memory>

namespace kufunc::detail {
namespace {

/// The elements of a table with index 0, laid out like the result of `take`.
ArrayRef starts_of(const ArrayRef& table, const Lookup& lookup) {
  ArrayRef starts{table.data, sizeof(Address), {}, {}, false, true};
  for (const std::int64_t axis : lookup.others) {
    starts.shape.push_back(axis < 0 ? 1 : table.shape[static_cast<int>(axis)]);
    starts.strides.push_back(axis < 0 ? 0 : table.strides[static_cast<int>(axis)]);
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

void Fusion::stage(const Call& call, bool may_lie_on_output) {
  const bool on_host = runs_on_host(call.exec);
  for (std::size_t i = 0; const LazyLeaf& leaf : leaves_) {
    std::construct_at(&arrays_.items[i], leaf.array);
    Operand& operand = *std::construct_at(&operands_.items[i++], operand_for(leaf, {Role::leaf}));
    operand.reachable = on_host ? leaf.host_reaches : leaf.device_reaches;
    operand.may_lie_on_output = may_lie_on_output && leaf.lookup.axis < 0;
  }
  input_count_ = leaves_.size();
  const std::size_t count = with_outputs(call).size();
  std::ranges::uninitialized_copy(call.operands.subspan(call.input_count),
                                  std::span(operands_.items + input_count_, count - input_count_));

  Call reading = call;
  reading.input_count = input_count_;
  reading.arrays = {arrays_.items, count};
  reading.operands = {operands_.items, count};
  staging_.emplace(reading, 0, input_count_);
}

Fused Fusion::prepare(const Call& call, const Shape& shape) {
  std::int64_t blank_size = 0;
  for (const LazyLeaf& leaf : leaves_) {
    if (leaf.lookup.axis >= 0 && leaf.array.shape[leaf.lookup.axis] == 0)
      blank_size = std::max(blank_size, leaf.array.element_size);
  }
  std::byte* const blank = blank_size > 0 ? blank_.emplace(call.exec, blank_size).data() : nullptr;

  Uninitialized<StagedTable, max_leaves> tables;
  StagedTable* table = tables.items;
  input_count_ = 0;
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    const Lookup& lookup = leaves_[i].lookup;
    ArrayRef array = arrays_.items[i];
    if (lookup.axis < 0) {
      arrays_.items[input_count_++] = array;
      continue;
    }
    // Even a table with no elements has a first one to read, for the reason that Wrapped gives.
    if (array.shape[lookup.axis] == 0) array.data = blank;
    *table++ = {array.data, array.strides[lookup.axis], static_cast<int>(i)};
    if (lookup.has_leaf) arrays_.items[input_count_++] = starts_of(array, lookup);
  }

  TableBinding attachment{tables.items, call.checks_data, {}};
  Fused fused = attach(attachment);
  fused.leaves = {arrays_.items, input_count_};
  fused.rank = shape.rank();
  if (element_count(shape) == 0) return fused;
  if (attachment.fault.kind != DataFault::none) throw_fault(call.name, attachment.fault, leaves_);
  if (call.checks_data && has_checks()) check(call, shape);
  return fused;
}

void Fusion::check(const Call& call, const Shape& shape) {
  Call reading = call;
  reading.input_count = input_count_;
  reading.arrays = {arrays_.items, input_count_};
  ArrayRef& unwritten = *std::construct_at(&arrays_.items[input_count_],
                                           counting_array(shape, result_order(reading)));
  unwritten.element_size = 1;
  unwritten.is_address = false;

  DataFault fault;
  const std::span arrays(arrays_.items, input_count_ + 1);
  if (runs_on_host(call.exec)) {
    find_fault(call, arrays, &fault);
  } else {
    const std::string label = step_label(call.name, "check");
    const Kokkos::DefaultHostExecutionSpace host;
    const Workspace near(call.exec, sizeof(DataFault));
    transfer_bytes(label, {&host, as_bytes(&fault)}, {call.exec, near.data()}, sizeof(DataFault));
    find_fault(call, arrays, reinterpret_cast<DataFault*>(near.data()));
    transfer_bytes(label, {call.exec, near.data()}, {&host, as_bytes(&fault)}, sizeof(DataFault));
  }
  if (fault.kind != DataFault::none) throw_fault(call.name, fault, leaves_);
}

std::span<const ArrayRef> Fusion::with_outputs(const Call& call) {
  const std::span outputs = call.arrays.subspan(call.input_count);
  std::ranges::uninitialized_copy(outputs, std::span(arrays_.items + input_count_, outputs.size()));
  return {arrays_.items, input_count_ + outputs.size()};
}

}  // namespace kufunc::detail
