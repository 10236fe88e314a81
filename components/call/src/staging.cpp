#include <kufunc/backend/label.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/call/staging.hpp>
#include <kufunc/core/overlap.hpp>
#include <kufunc/engine/map/copy_elements.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <optional>
#include <utility>
#include <vector>

#include "capture_checks.hpp"

namespace kufunc::detail {

/// The executor that reaches an array which the call's own cannot.
class RemoteSide {
 public:
  RemoteSide(Executor local, const ArrayRef& array) : is_device_(runs_on_host(local)) {
    if (is_device_) device_ = device_holding(array.data);
  }

  Executor exec() const { return is_device_ ? Executor(&device_) : Executor(&host_); }

 private:
  bool is_device_;
  Kokkos::DefaultExecutionSpace device_;
  Kokkos::DefaultHostExecutionSpace host_;
};

namespace {

/// A call on a host instance cannot know which of the devices' streams made its data, so it fences
/// them all.
void wait_for_remote_side(Executor local, const std::string& label) {
  if (runs_on_host(local)) Kokkos::fence(label);
}

Endpoint lowest_byte(Executor side, const ArrayRef& array) {
  return {side, array.data + array.lowest_offset()};
}

/// Finds an output that could change an element of the input before it is read.
std::optional<std::size_t> overwriting_output(const Call& call, std::size_t input) {
  const ArrayRef& array = call.arrays[input];
  if (array.is_scalar) return std::nullopt;
  for (std::size_t output = call.input_count; output < call.size(); ++output) {
    if (overlap(array, call.arrays[output]) == Overlap::none) continue;
    if (!call.operands[input].may_lie_on_output || !same_elements(array, call.arrays[output]))
      return output;
  }
  return std::nullopt;
}

bool needs_temporary(const Call& call, std::size_t i) {
  if (!call.operands[i].may_stage || element_count(call.arrays[i].shape) == 0) return false;
  if (!call.reaches(call.operands[i])) {
    check_may_copy(call, i, " is in memory that the execution space cannot reach");
    return true;
  }
  const auto output = i < call.input_count ? overwriting_output(call, i) : std::nullopt;
  if (output) check_may_copy(call, i, concat(" overlaps ", call.operands[*output]));
  return output.has_value();
}

/// `array` as it lies in `copy`, if `original` is the same elements with its axes in any order.
std::optional<ArrayRef> within_copy(ArrayRef array, const ArrayRef& original,
                                    const ArrayRef& copy) {
  if (original.data != array.data || original.element_size != array.element_size) return {};
  Shape unmatched = without_broadcast(original).shape;
  for (int axis = 0; axis < array.shape.rank(); ++axis) {
    if (array.strides[axis] == 0) continue;
    int own = 0;
    while (own < unmatched.rank() &&
           (unmatched[own] != array.shape[axis] || original.strides[own] != array.strides[axis]))
      ++own;
    if (own == unmatched.rank()) return {};
    unmatched[own] = 1;
    array.strides[axis] = copy.strides[own];
  }
  array.data = copy.data;
  return array;
}

/// Finds an output that overwrites this input and later ones, if it is smaller than their copies
/// would be together. That is so for a stencil in place.
std::optional<std::size_t> output_to_buffer(const Call& call, std::size_t input) {
  const auto output = overwriting_output(call, input);
  if (!output || !call.operands[*output].may_buffer) return std::nullopt;
  const ArrayRef& first = call.arrays[input];
  std::int64_t bytes = stored_bytes(first);
  for (std::size_t i = input + 1; i < call.input_count; ++i) {
    if (call.operands[i].may_stage && overwriting_output(call, i) == output &&
        !within_copy(call.arrays[i], first, first))
      bytes += stored_bytes(call.arrays[i]);
  }
  return bytes > stored_bytes(call.arrays[*output]) ? output : std::nullopt;
}

}  // namespace

class Staging::Temporaries {
 public:
  explicit Temporaries(const Call& call)
      : local_(call.exec),
        call_name_(call.name),
        name_(concat(call.name, "::stage")),
        label_(step_label(call.name, "stage")),
        region_(concat("kufunc::", call.name)) {}

  /// An array that a call names twice is copied once.
  ArrayRef copy_input(const ArrayRef& input, bool is_reachable) {
    for (const auto& [original, copy] : inputs_) {
      if (const auto found = within_copy(input, original, copy)) return *found;
    }
    return inputs_.emplace_back(input, is_reachable ? duplicate(input) : stage_input(input)).second;
  }

  /// An output that keeps some of its values is fetched first, because all of it goes back.
  ArrayRef stage_output(const ArrayRef& output, bool keeps_values) {
    const Transfer& transfer = outputs_.emplace_back(plan_transfer(output));
    // If this allocation fails, it has to do so before any output is written.
    transfers_.reserve(transfer.local.span());
    if (keeps_values) fetch(transfer);
    return transfer.local;
  }

  ArrayRef buffer_output(const ArrayRef& output, const Operand& operand) {
    const ArrayRef copy = operand.is_updated ? duplicate(output) : allocate_like(local_, output);
    buffered_outputs_.emplace_back(output, copy);
    return copy;
  }

  ArrayRef convert(const ArrayRef& original, DType stored, ArrayRef copy, DType dtype, bool is_read,
                   bool is_written) {
    copy.data = allocate(local_, step_label(call_name_, "copy"), copy.span());
    if (is_written) converted_outputs_.push_back({original, stored, copy, dtype});
    if (is_read)
      convert_elements(local_, concat(call_name_, "::copy"), original, stored, copy, dtype);
    return copy;
  }

  std::byte* allocate(Executor side, std::string_view label, std::int64_t bytes) {
    const bool is_on_host = runs_on_host(side);
    for (Block& block : blocks_) {
      if (block.is_on_host != is_on_host || block.bytes < bytes) continue;
      if (!std::exchange(block.is_taken, true)) return block.memory.data();
    }
    blocks_.push_back({Workspace(side, bytes, label), bytes, is_on_host});
    return blocks_.back().memory.data();
  }

  void forget_copies() {
    for (Block& block : blocks_) block.is_taken = false;
    inputs_.clear();
    buffered_outputs_.clear();
    outputs_.clear();
    converted_outputs_.clear();
  }

  /// An output of another dtype may pass through two kinds of copy, in this order.
  void deliver() {
    for (const ConvertedOutput& output : converted_outputs_) {
      convert_elements(local_, concat(call_name_, "::copy"), output.copy, output.dtype,
                       output.original, output.stored);
    }
    for (const auto& [output, copy] : buffered_outputs_) copy_elements(local_, name_, copy, output);
    for (const Transfer& transfer : outputs_) {
      transfers_.run(label_, lowest_byte(local_, transfer.local),
                     lowest_byte(transfer.remote.exec(), transfer.packed), transfer.local.span());
      if (!transfer.is_packed()) continue;
      copy_elements(transfer.remote.exec(), name_, transfer.packed, transfer.original);
      fence(transfer.remote.exec(), label_);
    }
    if (has_remote_operands_) fence(local_, label_);
  }

 private:
  struct Block {
    Workspace memory;
    std::int64_t bytes;
    bool is_on_host;
    bool is_taken = true;
  };

  struct ConvertedOutput {
    ArrayRef original;
    DType stored;
    ArrayRef copy;
    DType dtype;
  };

  /// Only dense bytes can cross between host and device, so another array is first packed on its
  /// own side.
  struct Transfer {
    ArrayRef original;
    ArrayRef packed;
    ArrayRef local;
    RemoteSide remote;

    bool is_packed() const { return packed.data != original.data; }
  };

  ArrayRef duplicate(const ArrayRef& input) {
    const ArrayRef original = without_broadcast(input);
    const ArrayRef copy = allocate_like(local_, original);
    copy_elements(local_, name_, original, copy);
    return copy;
  }

  ArrayRef stage_input(const ArrayRef& input) {
    const Transfer transfer = plan_transfer(without_broadcast(input));
    fetch(transfer);
    return transfer.local;
  }

  ArrayRef allocate_like(Executor side, const ArrayRef& model) {
    const std::int64_t bytes = element_count(model.shape) * model.element_size;
    return dense_like(model, model.element_size, allocate(side, label_, bytes));
  }

  Transfer plan_transfer(const ArrayRef& original) {
    if (!std::exchange(has_remote_operands_, true)) wait_for_remote_side(local_, label_);
    const RemoteSide remote(local_, original);
    return {original, is_dense(original) ? original : allocate_like(remote.exec(), original),
            allocate_like(local_, original), remote};
  }

  void fetch(const Transfer& transfer) {
    if (transfer.is_packed())
      copy_elements(transfer.remote.exec(), name_, transfer.original, transfer.packed);
    transfers_.run(label_, lowest_byte(transfer.remote.exec(), transfer.packed),
                   lowest_byte(local_, transfer.local), transfer.local.span());
  }

  Executor local_;
  std::string_view call_name_;
  bool has_remote_operands_ = false;
  std::string name_;
  std::string label_;
  Kokkos::Profiling::ScopedRegion region_;
  Transfers transfers_;
  std::vector<Block> blocks_;
  std::vector<std::pair<ArrayRef, ArrayRef>> inputs_;
  std::vector<std::pair<ArrayRef, ArrayRef>> buffered_outputs_;
  std::vector<Transfer> outputs_;
  std::vector<ConvertedOutput> converted_outputs_;
};

Staging::Staging(Call& call) : call_(&call) { replace_operands(); }

void Staging::restart() {
  temporaries().forget_copies();
  replace_operands();
}

void Staging::replace_operands() {
  Call& call = *call_;
  for (std::size_t i = 0; i < call.size(); ++i) {
    if (!needs_temporary(call, i)) continue;
    if (!temporaries_) refuse_captured_transfers(call);
    if (i < call.input_count && call.reaches(call.operands[i])) {
      if (const auto output = output_to_buffer(call, i)) {
        call.arrays[*output] =
            temporaries().buffer_output(call.arrays[*output], call.operands[*output]);
        if (!needs_temporary(call, i)) continue;
      }
    }
    ArrayRef& array = call.arrays[i];
    const Shape broadcast_shape = array.shape;
    if (i >= call.input_count) {
      array = temporaries().stage_output(array, call.operands[i].is_updated);
    } else {
      array = temporaries().copy_input(array, call.reaches(call.operands[i]));
    }
    array.shape = broadcast_shape;
  }
}

Staging::Temporaries& Staging::temporaries() {
  if (!temporaries_) temporaries_ = std::make_shared<Temporaries>(*call_);
  return *temporaries_;
}

void Staging::convert(std::size_t i, DType dtype, const ArrayRef& layout) {
  const Operand& operand = call_->operands[i];
  const bool is_output = i >= call_->input_count;
  call_->arrays[i] = temporaries().convert(call_->arrays[i], operand.stored, layout, dtype,
                                           !is_output || operand.is_updated, is_output);
}

std::byte* Staging::allocate(std::string_view step, std::int64_t bytes) {
  return temporaries().allocate(call_->exec, step_label(call_->name, step), bytes);
}

void Staging::deliver() { temporaries_->deliver(); }

bool transfer_directly(const Call& call) {
  if (call.size() != 2 || call.reaches(call.operands[0]) == call.reaches(call.operands[1]))
    return false;
  const ArrayRef& from = call.arrays[0];
  const ArrayRef& to = call.arrays[1];
  const bool alike = from.shape == to.shape && from.strides == to.strides && !from.is_scalar;
  if (call.is_masked() || !alike || !is_dense(to)) return false;

  refuse_captured_transfers(call);
  const std::string label = step_label(call.name, "transfer");
  wait_for_remote_side(call.exec, label);
  const RemoteSide remote(call.exec, call.reaches(call.operands[0]) ? to : from);
  const auto side = [&](std::size_t i) {
    return call.reaches(call.operands[i]) ? call.exec : remote.exec();
  };
  transfer_bytes(label, lowest_byte(side(0), from), lowest_byte(side(1), to), to.span());
  return true;
}

}  // namespace kufunc::detail
