#include <kufunc/algorithms/detail/compress_kernel.hpp>

namespace kufunc::detail {
namespace {

struct ClearWord {
  std::uint64_t* words;

  KOKKOS_FUNCTION void operator()(std::uint32_t i) const { words[i] = 0; }
};

}  // namespace

Workspace make_tile_counts(Executor exec, std::string_view name, std::int64_t tiles) {
  Workspace memory(exec, (tiles + 2) * std::int64_t{sizeof(std::uint64_t)});
  with_instance(exec, [&](const auto& instance) {
    launch_kernel(kernel_label(name, "clear"),
                  thread_policy(instance, static_cast<std::uint32_t>(tiles + 2)),
                  ClearWord{reinterpret_cast<std::uint64_t*>(memory.data())});
  });
  return memory;
}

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
