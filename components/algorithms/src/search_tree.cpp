#include <kufunc/algorithms/detail/search_tree.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/engine/map/device/team.hpp>

#include <Kokkos_BitManipulation.hpp>

namespace kufunc::detail {
namespace {

template <class Key>
struct FillTreeNode {
  const Key* table;
  std::int64_t length;
  KeyCoding<Key> coding;
  Key* nodes;
  int depth;

  KOKKOS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t node = i + 1;
    const int level = 31 - Kokkos::countl_zero(node);
    const std::uint32_t entry = ((2 * (node - (1U << level)) + 1) << (depth - 1 - level)) - 1;
    nodes[node] = entry < length ? coding.rank_of(coding.key_of(table[entry])) : ~Key{0};
  }
};

}  // namespace

template <class Key>
SearchTree<Key>::SearchTree(Executor exec, std::string_view name, const Key* table,
                            std::int64_t length, KeyCoding<Key> coding)
    : depth_(ceil_log2(length + 1)), memory_(exec, std::int64_t{sizeof(Key)} << depth_) {
  with_instance(exec, [&](const auto& instance) {
    launch_kernel(
        kernel_label(name, "tree"), thread_policy(instance, (1U << depth_) - 1),
        FillTreeNode<Key>{table, length, coding, reinterpret_cast<Key*>(memory_.data()), depth_});
  });
}

template class SearchTree<std::uint32_t>;
template class SearchTree<std::uint64_t>;

}  // namespace kufunc::detail
