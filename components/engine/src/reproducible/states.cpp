#include <kufunc/engine/detail/reproducible/states.hpp>
#include <kufunc/engine/detail/transfer.hpp>

#include <cstddef>

namespace kufunc::detail {

CellStates::CellStates(const Scatter& scatter, int parts)
    : scatter_(scatter),
      count_(scatter.cell_count * parts),
      storage_(scatter.exec, count_ * std::int64_t{sizeof(std::uint32_t)}) {
  constexpr std::uint32_t empty = 0;
  copy_elements(scatter.exec, scatter.name, {as_bytes(&empty), sizeof(empty), {}, {}, true},
                make_array_ref(storage_.data(), sizeof(empty), {count_}, {1}));
}

void CellStates::give_to_cells() const {
  constexpr std::int64_t size = sizeof(std::uint32_t);
  copy_elements(scatter_.exec, scatter_.name, make_array_ref(storage_.data(), size, {count_}, {1}),
                make_array_ref(scatter_.cells + offsetof(BinnedSum, state), size, {count_},
                               {std::int64_t{sizeof(BinnedSum)} / size}));
}

}  // namespace kufunc::detail
