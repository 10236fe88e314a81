#include <kufunc/algorithms/detail/sort_rows.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/engine/map/device/team.hpp>

#include <algorithm>
#include <utility>

#include "spare_rows.hpp"

// A merge sort in which each key finds its own place: it counts the keys of the neighbouring run
// that precede it. Teams make runs in scratch, and each further doubling is one kernel.
//
//   runs [1 4 6] [2 4 5]:   the first 4 has 1 key before it and 1 in the other run, so it goes to 2
namespace kufunc::detail {
namespace {

constexpr int tile = DeviceTuning::Algorithms::keys_per_team;

/// Where key `i` of a row goes when its runs of `width`, a power of two, are merged in pairs.
template <class Key, class Index>
KOKKOS_FORCEINLINE_FUNCTION Index merged_position(const KeyRows<Key>& rows, const Key* row,
                                                  Index length, Index width, Index i) {
  const Index own = i & -width;
  const Index other = own ^ width;
  if (other >= length) return i;
  const Key key = rows.rank_of(row[i]);
  const std::int64_t before =
      count_leading(Kokkos::min(width, length - other), [&](std::int64_t j) {
        const Key entry = rows.rank_of(row[other + j]);
        return entry < key || (entry == key && other < own);
      });
  return (own & ~width) + (i - own) + static_cast<Index>(before);
}

/// A team takes several whole rows, or a tile of a longer one.
template <class Key>
struct SortTiles {
  static constexpr std::size_t scratch_bytes =
      2 * std::size_t{tile} * (sizeof(Key) + sizeof(std::int16_t));

  KeyRows<Key> from;
  KeyRows<Key> to;
  std::int64_t first_team;

  KOKKOS_FUNCTION std::int64_t rows_per_team() const {
    return Kokkos::max<std::int64_t>(tile / from.length, 1);
  }
  KOKKOS_FUNCTION std::int64_t teams_per_row() const { return (from.length + tile - 1) / tile; }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const std::int64_t number = first_team + team.league_rank();
    const std::int64_t row = number / teams_per_row() * rows_per_team();
    const std::int64_t column = number % teams_per_row() * tile;
    const auto length = static_cast<int>(Kokkos::min<std::int64_t>(from.length - column, tile));
    const int count = length * static_cast<int>(Kokkos::min(rows_per_team(), from.rows - row));
    const std::int64_t start = row * from.length + column;

    auto* const keys = reinterpret_cast<Key*>(team_scratch<scratch_bytes>(team));
    auto* const origins = reinterpret_cast<std::int16_t*>(keys + 2 * tile);
    share_in_team(team, count, [&](int i) {
      keys[i] = from.keys[start + i];
      origins[i] = static_cast<std::int16_t>(i % length);
    });
    int half = 0;
    for (int width = 1; width < length; width *= 2, half ^= tile) {
      team.team_barrier();
      share_in_team(team, count, [&](int i) {
        const int first = i - i % length;
        const int place = (half ^ tile) + first +
                          merged_position(from, keys + half + first, length, width, i - first);
        keys[place] = keys[half + i];
        if (to.order != nullptr) origins[place] = origins[half + i];
      });
    }
    team.team_barrier();
    share_in_team(team, count, [&](int i) {
      to.keys[start + i] = keys[half + i];
      if (to.order != nullptr) to.order[start + i] = column + origins[half + i];
    });
  }
};

template <class Key>
struct MergeRuns {
  KeyRows<Key> from;
  KeyRows<Key> to;
  std::int64_t width;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const std::int64_t first = i - i % from.length;
    const std::int64_t place =
        first + merged_position(from, from.keys + first, from.length, width, i - first);
    to.keys[place] = from.keys[i];
    if (to.order != nullptr) to.order[place] = from.order[i];
  }
};

}  // namespace

template <class Key>
void merge_sort_rows(Executor exec, std::string_view name, const KeyRows<Key>& rows) {
  const std::int64_t size = rows.rows * rows.length;
  const int passes = ceil_log2(ceil_div<std::int64_t>(rows.length, tile));
  const SpareRows<Key> spare(exec, rows, passes > 0);
  // The last pass has to end in the caller's arrays.
  KeyRows<Key> from = passes % 2 == 0 ? rows : spare.rows();
  KeyRows<Key> to = passes % 2 == 0 ? spare.rows() : rows;

  with_instance(exec, [&]<class Space>(const Space& instance) {
    // A league's size is an int.
    constexpr std::int64_t max_teams = std::int64_t{1} << 30;
    SortTiles<Key> tiles{rows, from, 0};
    const std::int64_t teams = ceil_div(rows.rows, tiles.rows_per_team()) * tiles.teams_per_row();
    for (; tiles.first_team < teams; tiles.first_team += max_teams) {
      launch_kernel(kernel_label(name, "tiles"),
                    team_policy<SortTiles<Key>::scratch_bytes>(
                        instance, std::min(teams - tiles.first_team, max_teams)),
                    tiles);
    }
    for (std::int64_t width = tile; width < rows.length; width *= 2) {
      launch_kernel(kernel_label(name, "merge"),
                    Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(instance, 0, size),
                    MergeRuns<Key>{from, to, width});
      std::swap(from, to);
    }
  });
}

template void merge_sort_rows(Executor, std::string_view, const KeyRows<std::uint32_t>&);
template void merge_sort_rows(Executor, std::string_view, const KeyRows<std::uint64_t>&);

}  // namespace kufunc::detail
