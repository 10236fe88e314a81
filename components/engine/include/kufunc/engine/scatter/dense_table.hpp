#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/scatter/gather_tables.hpp>
#include <kufunc/engine/scatter/update_readers.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace kufunc::detail {

/// A team's own copy of a small target of sums, such as a histogram. It has a slot for every cell,
/// and a sum has an identity, so unlike the other tables it needs no tags and no barrier to add.
template <class T>
class DenseTable {
 public:
  static constexpr std::size_t bytes = DeviceTuning::Scatter::dense_table_bytes;
  static constexpr std::int64_t slots = bytes / sizeof(T);

  KOKKOS_FORCEINLINE_FUNCTION DenseTable(T* cells, std::int64_t cell_count, std::byte* scratch)
      : cells_(cells),
        sums_(reinterpret_cast<T*>(scratch)),
        count_(static_cast<int>(cell_count)),
        replica_bits_(replica_bits_for(cell_count, slots)) {}

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void clear(const Team& team) const {
    share_in_team(team, count_ << replica_bits_,
                  [&](int slot) { sums_[slot] = neutral_term<T>(); });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Team& team, const ThreadItems<T>& items) const {
    T* const own = sums_ + (team.team_rank() & ((1 << replica_bits_) - 1));
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (items.cells[k] != no_cell)
        add_to(own + (static_cast<int>(items.cells[k]) << replica_bits_), items.values[k].value);
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void flush(const Team& team) const {
    share_in_team(team, count_, [&](int cell) {
      auto sum = static_cast<Wrapping>(neutral_term<T>());
      for (int slot = cell << replica_bits_; slot < (cell + 1) << replica_bits_; ++slot)
        sum += static_cast<Wrapping>(sums_[slot]);
      // A cell that no update names is not touched, since it may lie in a gap of the target.
      if (Kokkos::bit_cast<Bits>(sum) != Kokkos::bit_cast<Bits>(neutral_term<T>()))
        Kokkos::atomic_add(cells_ + cell, static_cast<T>(sum));
    });
  }

 private:
  using Bits = UnsignedOfSize<sizeof(T)>;
  using Wrapping = std::conditional_t<std::integral<T>, Bits, T>;

  /// Scratch adds only 32 bits at once, and more in a loop of compare-and-swap. So a long integer
  /// is added as two words, of which the upper one seldom changes.
  KOKKOS_FORCEINLINE_FUNCTION static void add_to(T* sum, T value) {
    if constexpr (std::integral<T> && sizeof(T) == 8) {
      static_assert(std::endian::native == std::endian::little);
      auto* const words = reinterpret_cast<std::uint32_t*>(sum);
      const auto lower = static_cast<std::uint32_t>(value);
      const std::uint64_t carry =
          (std::uint64_t{intrinsics::fetch_add(words, lower)} + lower) >> 32;
      const auto upper = static_cast<std::uint32_t>((static_cast<Bits>(value) >> 32) + carry);
      if (upper != 0) intrinsics::fetch_add(words + 1, upper);
    } else {
      intrinsics::fetch_add(sum, value);
    }
  }

  T* cells_;
  T* sums_;
  int count_;
  int replica_bits_;
};

}  // namespace kufunc::detail
