#include "core_copies.hpp"

#include <kufunc/call/core_binding.hpp>
#include <kufunc/core/text.hpp>

#include <algorithm>
#include <limits>

namespace kufunc::detail {
namespace {

/// Why an array has to be copied; empty if it need not be.
std::string reason_to_copy(const ArrayRef& array, DType stored, DType dtype,
                           const Shape& core_axes) {
  if (array.is_scalar) return core_axes.rank() > 0 ? " is a scalar in place of a core" : "";
  if (stored != dtype) return concat(" is ", stored, ", not the loop's ", dtype);
  for (const std::int64_t axis : core_axes) {
    if (axis == CoreBinding::absent) continue;
    if (array.shape[axis] > 1 && array.strides[axis] <= 0)
      return concat(" does not run forward along its core axis ", axis);
  }
  return {};
}

/// Kokkos computes a View's offset in the type of its indices, so `x(i)` with an int would wrap in
/// such a core, although not in a dense copy of it.
bool overflows_int(const ArrayRef& array, const Shape& core_axes) {
  constexpr std::int64_t max_int = std::numeric_limits<int>::max();
  std::int64_t elements = 1;
  std::int64_t last = 0;
  for (const std::int64_t axis : core_axes) {
    if (axis == CoreBinding::absent || array.is_scalar) continue;
    elements *= array.shape[axis];
    last += (array.shape[axis] - 1) * std::abs(array.strides[axis]);
  }
  return last > max_int * array.element_size && elements <= max_int;
}

/// The layout of a dense copy with positive strides, in the axis order of `model`. With
/// `cores_first` the core axes become the fastest. Only outer axes stay broadcast.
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
  for (const std::int64_t axis : order) {
    if (model.strides[axis] == 0 && !is_core(axis)) array.shape[axis] = 1;
    if (array.shape[axis] == 1) continue;
    array.strides[axis] = stride;
    stride *= array.shape[axis];
  }
  return array;
}

}  // namespace

void stage_cores(Staging& staging, const Call& call, std::size_t i, DType dtype,
                 const Shape& core_axes, bool may_index_in_int) {
  const ArrayRef& array = call.arrays[i];
  const DType stored = call.operands[i].stored;
  if (element_count(array.shape) == 0) return;
  const bool overflows = may_index_in_int && overflows_int(array, core_axes);
  const std::string reason = overflows ? " has a core that spans more than 2^31 elements"
                                       : reason_to_copy(array, stored, dtype, core_axes);
  if (reason.empty()) return;
  check_may_copy(call, i, reason);
  const std::int64_t size = stored == dtype ? array.element_size : size_of(dtype);
  staging.convert(i, dtype, forward_like(array, size, core_axes, overflows));
}

}  // namespace kufunc::detail
