#include <kufunc/engine/map/fused.hpp>

namespace kufunc::detail {

bool Fused::operator()(int inner, std::int64_t extent, int outer) const {
  return std::ranges::all_of(leaves, [&](const ArrayRef& leaf) {
    return stride(leaf, outer) == stride(leaf, inner) * extent;
  });
}

ArrayRef Fused::leader(const Shape& shape) const {
  const auto bytes = [](const ArrayRef& leaf) {
    return element_count(without_broadcast(leaf).shape) * (leaf.is_address ? 1 : leaf.element_size);
  };
  ArrayRef broadcast{nullptr, 1, shape, Strides::filled(rank, 0)};
  if (leaves.empty()) return broadcast;
  const ArrayRef& largest = *std::ranges::max_element(leaves, {}, bytes);
  broadcast.data = largest.data;
  broadcast.element_size = largest.element_size;
  for (int axis = 0; axis < rank; ++axis) broadcast.strides[axis] = stride(largest, axis);
  return broadcast;
}

}  // namespace kufunc::detail
