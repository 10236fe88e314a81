#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/engine/layout/offsets.hpp>
#include <kufunc/engine/map/device/packet.hpp>
#include <kufunc/engine/slices/group_kernel.hpp>

#include <cstdint>

namespace kufunc::detail {

/// Moves a group's slices of one operand between its array and team scratch, with neighbouring
/// threads on neighbouring elements. In scratch a slice keeps its order of axes, and has no gaps.
template <class T, std::size_t Rank>
class ScratchCopy {
  using Word = Packet<std::uint32_t, 4>;
  static constexpr std::uint32_t per_packet =
      packet_bytes % sizeof(T) == 0 ? packet_bytes / sizeof(T) : 0;

 public:
  /// Leaves the operand where it is.
  ScratchCopy() = default;

  /// The copies start at `offset` in a group's scratch, and lie `pitch` elements apart. Turns
  /// `layout` into that of a staged slice.
  ScratchCopy(const Plan& plan, const PlanOperand& operand, SliceLayout& layout,
              std::int64_t offset, std::int64_t pitch, std::uint32_t group_size)
      : size_(static_cast<std::uint32_t>(layout.size())),
        pitch_(static_cast<std::uint32_t>(pitch)),
        offset_(static_cast<std::uint32_t>(offset)),
        interleaves_(slices_interleave(operand, layout)),
        faster_(interleaves_ ? group_size : size_) {
    std::int64_t dense = 1;
    for (const std::int64_t axis : axes_by_stride(layout.strides)) {
      elements_.append_axis(layout.extents[axis], {layout.strides[axis]});
      is_one_run_ = is_one_run_ && (layout.extents[axis] == 1 || layout.strides[axis] == dense);
      layout.strides[axis] = dense;
      dense *= layout.extents[axis];
    }
    dense *= operand.element_size;
    for (int axis = 0; axis < plan.rank(); ++axis) {
      is_one_run_ = is_one_run_ && operand.strides[axis] == dense;
      dense *= plan.extents[axis];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_staged() const { return size_ > 0; }

  KOKKOS_FORCEINLINE_FUNCTION std::byte* staged_slice(const SliceGroup& group,
                                                      std::uint32_t slice) const {
    return group.staged + (offset_ + slice * pitch_ * std::uint32_t{sizeof(T)});
  }

  /// `locate(n)` is slice `n` in the array. Fetching ends with `wait_for_async_copies`.
  template <bool Fetch, class Team, class Locate>
  KOKKOS_FORCEINLINE_FUNCTION void move(const Team& team, const SliceGroup& group,
                                        const Locate& locate) const {
    if (!is_staged()) return;
    auto* const staged = as_shared(reinterpret_cast<T*>(staged_slice(group, 0)));
    const auto rank = static_cast<std::uint32_t>(team.team_rank());
    const auto threads = static_cast<std::uint32_t>(team.team_size());
    const std::uint32_t count = group.size * size_;

    if (is_one_run_) {
      auto* const run = reinterpret_cast<T*>(locate(group.first));
      const bool packs =
          pitch_ == size_ && reinterpret_cast<std::uintptr_t>(run) % packet_bytes == 0;
      std::uint32_t packets = 0;
      if constexpr (per_packet > 0) packets = packs ? count / per_packet : 0;
      for (std::uint32_t i = rank; i < packets; i += threads) {
        copy<Fetch>(reinterpret_cast<Word*>(run)[i], reinterpret_cast<Word*>(staged)[i]);
      }
      for (std::uint32_t i = packets * per_packet + rank; i < count; i += threads) {
        std::uint32_t slice = i;
        const std::uint32_t element = faster_.split(slice);
        copy<Fetch>(run[i], staged[slice * pitch_ + element]);
      }
      return;
    }

    // The threads form a grid with its rows along the faster axis, so that the loops need no
    // divisions, and find each slice once.
    Walk slices{rank, threads};
    Walk elements{faster_.split(slices.first), threads};
    faster_.split(slices.step);
    slices.step = Kokkos::max(slices.step, 1U);
    if (slices.first >= slices.step) return;
    if (interleaves_) Kokkos::kokkos_swap(slices, elements);
    KUFUNC_DO_NOT_UNROLL
    for (std::uint32_t slice = slices.first; slice < group.size; slice += slices.step) {
      auto* const in_array = reinterpret_cast<T*>(locate(group.first + slice));
      KUFUNC_DO_NOT_UNROLL
      for (std::uint32_t i = elements.first; i < size_; i += elements.step)
        copy<Fetch>(in_array[elements_.unrolled_offset(0, i)], staged[slice * pitch_ + i]);
    }
  }

 private:
  struct Walk {
    std::uint32_t first;
    std::uint32_t step;
  };

  template <bool Fetch, class U>
  KOKKOS_FORCEINLINE_FUNCTION static void copy(U& in_array, U& in_scratch) {
    if constexpr (Fetch) {
      async_copy(in_array, in_scratch);
    } else {
      in_array = in_scratch;
    }
  }

  std::uint32_t size_ = 0;
  std::uint32_t pitch_ = 0;
  std::uint32_t offset_ = 0;
  bool is_one_run_ = true;    ///< all slices together are contiguous
  bool interleaves_ = false;  ///< neighbouring threads take neighbouring slices, and not elements
  Divider faster_;
  Indexer<1, std::int64_t, Rank> elements_;
};

}  // namespace kufunc::detail
