#include <kufunc/backend/label.hpp>
#include <kufunc/call/staging.hpp>
#include <kufunc/core/overlap.hpp>
#include <kufunc/engine/map/copy_elements.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <optional>
#include <utility>
#include <vector>

namespace kufunc::detail {

/// The executor that reaches an array which the call's own cannot.
class RemoteSide {
 public:
  RemoteSide(Executor near, const ArrayRef& array) : is_device_(runs_on_host(near)) {
    if (is_device_) device_ = device_holding(array.data);
  }

  Executor exec() const { return is_device_ ? Executor(&device_) : Executor(&host_); }

 private:
  bool is_device_;
  Kokkos::DefaultExecutionSpace device_;
  Kokkos::DefaultHostExecutionSpace host_;
};

namespace {

/// A host instance does not say which of the devices' streams made the data.
void wait_for_far_side(Executor near, const std::string& label) {
  if (runs_on_host(near)) Kokkos::fence(label);
}

Endpoint lowest_byte(Executor side, const ArrayRef& array) {
  return {side, array.data + array.lowest_offset()};
}

/// An output that could change an element of the input before it is read.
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
  if (element_count(call.arrays[i].shape) == 0 || call.arrays[i].is_address) return false;
  if (!call.operands[i].reachable) {
    check_may_copy(call, i, " is in memory that the execution space cannot reach");
    return true;
  }
  const auto output = i < call.input_count ? overwriting_output(call, i) : std::nullopt;
  if (output) check_may_copy(call, i, concat(" overlaps ", call.operands[*output]));
  return output.has_value();
}

}  // namespace

class Staging::Temporaries {
 public:
  explicit Temporaries(const Call& call)
      : near_(call.exec),
        name_(concat(call.name, "::stage")),
        label_(step_label(call.name, "stage")),
        region_(concat("kufunc::", call.name)) {}

  /// An array that a call names twice is copied once.
  ArrayRef copy_input(const ArrayRef& input, bool is_reachable) {
    for (const auto& [original, copy] : inputs_) {
      if (original.data == input.data && original.element_size == input.element_size &&
          original.shape == input.shape && original.strides == input.strides)
        return copy;
    }
    return inputs_.emplace_back(input, is_reachable ? duplicate(input) : stage_input(input)).second;
  }

  /// An output that keeps some of its values is fetched first, because all of it goes back.
  ArrayRef stage_output(const ArrayRef& output, bool keeps_values) {
    const Route& route = outputs_.emplace_back(plan_route(output));
    if (keeps_values) fetch(route);
    return route.near;
  }

  void deliver() const {
    for (const Route& route : outputs_) {
      transfer_bytes(label_, lowest_byte(near_, route.near),
                     lowest_byte(route.far.exec(), route.packed), route.near.span());
      if (!route.is_packed()) continue;
      copy_elements(route.far.exec(), name_, route.packed, route.original);
      fence(route.far.exec(), label_);
    }
    fence(near_, label_);
  }

 private:
  /// Only bytes without gaps can cross, so an array with gaps is packed on its own side.
  struct Route {
    ArrayRef original;
    ArrayRef packed;
    ArrayRef near;
    RemoteSide far;

    bool is_packed() const { return packed.data != original.data; }
  };

  ArrayRef duplicate(const ArrayRef& input) {
    const ArrayRef original = without_broadcast(input);
    const ArrayRef copy = allocate_like(near_, original);
    copy_elements(near_, name_, original, copy);
    return copy;
  }

  ArrayRef stage_input(const ArrayRef& input) {
    const Route route = plan_route(without_broadcast(input));
    fetch(route);
    return route.near;
  }

  ArrayRef allocate_like(Executor side, const ArrayRef& model) {
    const std::int64_t bytes = element_count(model.shape) * model.element_size;
    std::byte* const storage = buffers_.emplace_back(allocate_buffer(side, label_, bytes)).get();
    return dense_like(model, model.element_size, storage);
  }

  Route plan_route(const ArrayRef& original) {
    if (!std::exchange(has_waited_, true)) wait_for_far_side(near_, label_);
    const RemoteSide far(near_, original);
    return {original, is_dense(original) ? original : allocate_like(far.exec(), original),
            allocate_like(near_, original), far};
  }

  void fetch(const Route& route) const {
    if (route.is_packed()) copy_elements(route.far.exec(), name_, route.original, route.packed);
    transfer_bytes(label_, lowest_byte(route.far.exec(), route.packed),
                   lowest_byte(near_, route.near), route.near.span());
  }

  Executor near_;
  bool has_waited_ = false;
  std::string name_;
  std::string label_;
  Kokkos::Profiling::ScopedRegion region_;
  std::vector<Buffer> buffers_;
  std::vector<std::pair<ArrayRef, ArrayRef>> inputs_;
  std::vector<Route> outputs_;
};

Staging::Staging(Call& call, std::size_t first, std::size_t end) {
  for (std::size_t i = first; i < end; ++i) {
    if (!needs_temporary(call, i)) continue;
    if (!temporaries_) temporaries_ = std::make_shared<Temporaries>(call);
    ArrayRef& array = call.arrays[i];
    const Shape stretched = array.shape;
    if (i >= call.input_count) {
      array = temporaries_->stage_output(array, call.masked || call.operands[i].is_updated);
    } else {
      array = temporaries_->copy_input(array, call.operands[i].reachable);
    }
    array.shape = stretched;
  }
}

void Staging::deliver() { temporaries_->deliver(); }

bool transfer_directly(const Call& call) {
  if (call.size() != 2 || call.operands[0].reachable == call.operands[1].reachable) return false;
  const ArrayRef& from = call.arrays[0];
  const ArrayRef& to = call.arrays[1];
  const bool alike = from.shape == to.shape && from.strides == to.strides && !from.is_scalar;
  if (call.masked || !alike || !is_dense(to)) return false;

  const std::string label = step_label(call.name, "transfer");
  wait_for_far_side(call.exec, label);
  const RemoteSide far(call.exec, call.operands[0].reachable ? to : from);
  const auto side = [&](std::size_t i) {
    return call.operands[i].reachable ? call.exec : far.exec();
  };
  transfer_bytes(label, lowest_byte(side(0), from), lowest_byte(side(1), to), to.span());
  return true;
}

}  // namespace kufunc::detail
