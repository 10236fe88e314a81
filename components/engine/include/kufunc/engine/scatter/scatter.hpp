#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/core/slot.hpp>
#include <kufunc/engine/layout/any_data.hpp>
#include <kufunc/engine/layout/indexer.hpp>
#include <kufunc/engine/map/fused.hpp>

#include <string_view>

namespace kufunc::detail {

/// The operands of a ScatterIndexer: these three, and then each index array. The target's strides
/// are those of the axes that no index names.
namespace scatter_operand {
enum : std::uint8_t { values, mask, target, first_index };
inline constexpr std::size_t count = first_index + max_rank;
}  // namespace scatter_operand

using ScatterIndexer = Indexer<scatter_operand::count>;

struct IndexArray {
  AnyData indices;
  std::int64_t wrap = 0;    ///< what a negative index gains
  std::int64_t stride = 0;  ///< of the target's axis, in elements
};

/// The part of a Scatter that is copied into kernels. A *cell* is an element of the target,
/// numbered from the lowest in memory. Offsets count bytes, except in the target, where they count
/// cells.
struct ScatterLayout {
  ScatterIndexer indexer;
  AnyData values;  ///< null if there is one value for all
  const std::byte* mask = nullptr;
  std::byte* cells = nullptr;
  std::int64_t cell_count = 0;
  std::int64_t first_cell = 0;    ///< the one whose indices are all 0
  std::int64_t window_begin = 0;  ///< only the cells in this range are updated
  std::int64_t window_end = 0;
  int index_count = 0;
  Kokkos::Array<IndexArray, max_rank> indices{};

  KOKKOS_FORCEINLINE_FUNCTION bool is_in_window(std::int64_t cell) const {
    return cell >= window_begin && cell < window_end;
  }
};

/// The execution space can access every array, and there is at least one update.
struct Scatter : ScatterLayout {
  Executor exec;
  std::string_view name;
  DType cell_dtype = DType::user;              ///< `user` also for BinnedCells
  const std::uint32_t* cell_states = nullptr;  ///< of BinnedCells, once a device has found them
  bool is_sorted = false;                      ///< neighbouring updates have neighbouring cells
  /// A user's functor computes the indices or the mask, and might give others if it ran again.
  bool cells_may_vary = false;
  AnyData value;  ///< null, or the one value, on the host
  /// Its body, if any, gives each index, none of them negative, and then the value.
  Fused fused;
};

/// Converts the cells that one scatter updates to those of another, which differs only in its
/// target. Both have a built-in `cell_dtype`. With `spares_equal` it first reads each cell, and
/// writes only a change, so that many updates of one cell do not queue.
void convert_updated_cells(const Scatter& from, const Scatter& to, bool spares_equal);

}  // namespace kufunc::detail
