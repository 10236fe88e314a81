#include <kufunc/algorithms/detail/compress_kernel.hpp>

namespace kufunc::detail {

Sharing sharing_of(std::span<const CallLeaf> leaves, const Shape& shape,
                   std::span<const ArrayRef> outputs) {
  Sharing worst = Sharing::none;
  for (const CallLeaf& leaf : leaves) {
    if (leaf.memory.is_address) continue;
    const ArrayRef input = footprint(leaf, shape);
    if (!leaf.memory.access.from_device || element_count(input.shape) == 0) return Sharing::unfit;
    for (const ArrayRef& output : outputs) {
      if (overlap(input, output) == Overlap::none) continue;
      if (leaf.depth > 0 || !same_elements(input, output)) return Sharing::unfit;
      worst = Sharing::in_place;
    }
  }
  return worst;
}

}  // namespace kufunc::detail
