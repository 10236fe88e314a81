#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/core/divider.hpp>
#include <kufunc/core/slot.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <cstdint>

namespace kufunc::detail {

/// Traverses a block of slices, rows and columns, in an array and in team scratch at once.
/// Neighbouring threads take neighbouring elements of the array.
class BlockTraversal {
 public:
  struct BlockAxis {
    std::int64_t extent;
    std::int64_t stride;
    std::int64_t scratch_stride;
  };
  /// The numbers of slices, rows and columns.
  using Counts = Kokkos::Array<int, 3>;

  BlockTraversal(const std::array<BlockAxis, 3>& axes, int threads);

  /// Calls `visit(offset, scratch_offset)` on this thread's part of the first `counts` elements.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const Counts& counts,
                                              const Visit& visit) const {
    move(team, counts, [](std::int64_t offset, int /*scratch_offset*/) { return offset; }, visit);
  }

  /// Calls `store(load(offset, scratch_offset), scratch_offset)` instead, with several loads before
  /// their stores. A thread divides once to find its start in the two faster axes, and steps along
  /// the slowest.
  template <class Team, class Load, class Store>
  KOKKOS_FORCEINLINE_FUNCTION void move(const Team& team, const Counts& counts, const Load& load,
                                        const Store& store) const {
    const int end = count_along(2, counts);
    KUFUNC_DO_NOT_UNROLL
    for (int start = team.team_rank(); start < start_count_; start += team.team_size()) {
      auto rest = static_cast<std::uint32_t>(start);
      const auto x = static_cast<int>(fastest_.split(rest));
      const auto y = static_cast<int>(middle_.split(rest));
      auto z = static_cast<int>(rest);
      if (x >= count_along(0, counts) || y >= count_along(1, counts)) continue;
      std::int64_t offset = x * strides_[0] + y * strides_[1] + z * strides_[2];
      int scratch_offset =
          x * scratch_strides_[0] + y * scratch_strides_[1] + z * scratch_strides_[2];
      const auto move_next = [&]<int Count>(std::integral_constant<int, Count>) {
        Kokkos::Array<Slot<decltype(load(offset, 0))>, Count> loaded;
        KUFUNC_UNROLL
        for (int k = 0; k < Count; ++k, offset += jump_)
          loaded[k] = load(offset, scratch_offset + k * scratch_jump_);
        KUFUNC_UNROLL
        for (int k = 0; k < Count; ++k, scratch_offset += scratch_jump_)
          store(loaded[k].value, scratch_offset);
      };
      // The compiler cannot unroll a loop with a run-time step, so this one takes four at a time.
      KUFUNC_DO_NOT_UNROLL
      for (; z + 3 * step_ < end; z += 4 * step_) move_next(std::integral_constant<int, 4>{});
      KUFUNC_DO_NOT_UNROLL
      for (; z < end; z += step_) move_next(std::integral_constant<int, 1>{});
    }
  }

 private:
  // This selects an entry, because a run-time subscript would move `counts` out of registers.
  KOKKOS_FORCEINLINE_FUNCTION int count_along(int k, const Counts& counts) const {
    if (order_[k] == 0) return counts[0];
    return order_[k] == 1 ? counts[1] : counts[2];
  }

  Kokkos::Array<std::int64_t, 3> strides_;  ///< in the array, where 32 bits might not do
  Kokkos::Array<int, 3> scratch_strides_;
  Kokkos::Array<int, 3> order_;  ///< the axes, from the array's fastest
  // An Indexer here would cost the scan of floats 8 more registers.
  Divider fastest_;
  Divider middle_;
  int step_;           ///< along the slowest
  std::int64_t jump_;  ///< the same step, as an offset
  int scratch_jump_;
  int start_count_;
};

}  // namespace kufunc::detail
