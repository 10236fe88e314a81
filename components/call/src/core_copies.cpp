#include "core_copies.hpp"

#include <kufunc/backend/label.hpp>
#include <kufunc/call/core_binding.hpp>
#include <kufunc/engine/map/copy_elements.hpp>

#include <algorithm>
#include <limits>

namespace kufunc::detail {
namespace {

/// Why an array has to be copied; empty if it need not be.
std::string find_misfit(const ArrayRef& array, DType stored, DType dtype, const Shape& core_axes) {
  if (array.is_scalar) return core_axes.rank() > 0 ? " is a scalar in place of a core" : "";
  if (stored != dtype) return concat(" is ", stored, ", not the loop's ", dtype);
  for (const std::int64_t axis : core_axes) {
    if (axis == CoreBinding::absent) continue;
    const auto k = static_cast<int>(axis);
    if (array.shape[k] > 1 && array.strides[k] <= 0)
      return concat(" does not run forward along its core axis ", k);
  }
  return {};
}

/// Kokkos computes a View's offset in the type of its indices, so `x(i)` with an int would wrap in
/// such a core, although not in a dense copy of it.
bool outgrows_int(const ArrayRef& array, const Shape& core_axes) {
  constexpr std::int64_t most = std::numeric_limits<int>::max();
  std::int64_t elements = 1;
  std::int64_t last = 0;
  for (const std::int64_t axis : core_axes) {
    if (axis == CoreBinding::absent || array.is_scalar) continue;
    const auto k = static_cast<int>(axis);
    elements *= array.shape[k];
    last += (array.shape[k] - 1) * std::abs(array.strides[k]);
  }
  return last > most * array.element_size && elements <= most;
}

/// A dense array without memory, in the axis order of `model`, but with `cores_first` with the core
/// axes as the fastest. Only outer axes stay stretched.
ArrayRef forward_like(const ArrayRef& model, std::int64_t element_size, const Shape& core_axes,
                      bool cores_first) {
  const auto is_core = [&](std::int64_t axis) {
    return std::ranges::find(core_axes, axis) != core_axes.end();
  };
  Shape order;
  for (const bool comes_first : {true, false}) {
    for (const std::int64_t axis : axes_by_stride(model.strides)) {
      if ((cores_first && is_core(axis)) == comes_first) order.push_back(axis);
    }
  }
  ArrayRef array{nullptr, element_size, model.shape, Strides::filled(model.shape.rank(), 0)};
  std::int64_t stride = element_size;
  for (const std::int64_t sorted : order) {
    const auto axis = static_cast<int>(sorted);
    if (model.strides[axis] == 0 && !is_core(axis)) array.shape[axis] = 1;
    if (array.shape[axis] == 1) continue;
    array.strides[axis] = stride;
    stride *= array.shape[axis];
  }
  return array;
}

}  // namespace

void CoreCopies::fit(std::size_t i, DType dtype, const Shape& core_axes) {
  const ArrayRef original = call_.arrays[i];
  const Operand& operand = call_.operands[i];
  if (element_count(original.shape) == 0) return;
  const bool is_spread = may_index_in_int_ && outgrows_int(original, core_axes);
  const std::string misfit = is_spread ? " has a core that spans more than 2^31 elements"
                                       : find_misfit(original, operand.stored, dtype, core_axes);
  if (misfit.empty()) return;
  check_may_copy(call_, i, misfit);

  const std::int64_t size = operand.stored == dtype ? original.element_size : size_of(dtype);
  ArrayRef copy = forward_like(original, size, core_axes, is_spread);
  const Buffer buffer = allocate_buffer(call_.exec, step_label(call_.name, "copy"), copy.span());
  copy.data = buffer.get();
  copies_.push_back({i, original, dtype, buffer});
  call_.arrays[i] = copy;
  if (i >= call_.input_count && !operand.is_updated) return;
  convert_elements(call_.exec, concat(call_.name, "::copy"), original, operand.stored, copy, dtype);
}

void CoreCopies::finish() const {
  if (copies_.empty()) return;
  for (const Copy& copy : copies_) {
    if (copy.operand < call_.input_count) continue;
    convert_elements(call_.exec, concat(call_.name, "::copy"), call_.arrays[copy.operand],
                     copy.dtype, copy.original, call_.operands[copy.operand].stored);
  }
  fence(call_.exec, step_label(call_.name, "copy"));
}

}  // namespace kufunc::detail
