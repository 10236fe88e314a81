#include <kufunc/backend/label.hpp>
#include <kufunc/core/divider.hpp>
#include <kufunc/engine/map/device/team.hpp>

#include <algorithm>

#include "row_sorts.hpp"

// A merge sort along the merge path of Odeh and others (2012). Each thread sorts a few keys in its
// registers. To merge two runs, it finds by bisection where its share of the result starts in each
// of them, and merges from there. Teams do that in scratch, and each further doubling is a kernel.
//
//   runs [1 4 6] [2 4 5], in shares of 2:   [1 2] starts at 0 and 0, [4 4] at 1 and 1, [5 6] at 2
//   and 2
namespace kufunc::detail {
namespace {

/// How many of the first `merged` keys of a merge come from its first run, which wins ties.
/// `second_wins(i, j)` says whether key j of the second run precedes key i of the first.
template <class Index, class Wins>
KOKKOS_FORCEINLINE_FUNCTION Index taken_from_first(Index merged, Index first_size,
                                                   Index second_size, const Wins& second_wins) {
  Index low = Kokkos::max<Index>(merged - second_size, 0);
  Index high = Kokkos::min(merged, first_size);
  while (low < high) {
    const Index middle = (low + high) >> 1;
    if (second_wins(middle, merged - 1 - middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// Two buffers of keys in a team's scratch, and if `HasOrigins` where each key came from.
template <class Key, bool HasOrigins>
class MergeBuffers {
 public:
  static constexpr int share = sizeof(Key) == 4 ? DeviceTuning::Algorithms::narrow_keys_per_thread
                                                : DeviceTuning::Algorithms::wide_keys_per_thread;
  static constexpr int tile = share * team_threads;
  /// A merge reads one key beyond a run.
  static constexpr int room = tile + 1;
  static constexpr std::size_t bytes =
      2 * std::size_t{room} * (sizeof(Key) + (HasOrigins ? sizeof(std::int16_t) : 0));

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION MergeBuffers(const Team& team, KeyCoding<Key> coding)
      : keys_(reinterpret_cast<Key*>(team_scratch<bytes>(team))),
        origins_(reinterpret_cast<std::int16_t*>(keys_ + 2 * room)),
        coding_(coding) {}

  KOKKOS_FORCEINLINE_FUNCTION Key bits(int i) const { return coding_.bits_of(keys_[current_ + i]); }
  KOKKOS_FORCEINLINE_FUNCTION int origin(int i) const { return origins_[current_ + i]; }

  /// Loads the first `count` places. One at which `address(i)` is null gets a key that stays last.
  template <class Team, class Address>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Team& team, int count, const Address& address) const {
    share_in_team(team, team_threads, [&](int thread) {
      Key loaded[share];
      KUFUNC_UNROLL
      for (int k = 0; k < share; ++k) {
        const int i = thread + k * team_threads;
        const Key* const from = i < count ? address(i) : nullptr;
        loaded[k] = from == nullptr ? coding_.bits_of(~Key{0}) : *from;
      }
      KUFUNC_UNROLL
      for (int k = 0; k < share; ++k) {
        const int i = thread + k * team_threads;
        keys_[i] = coding_.key_of(loaded[k]);
        if constexpr (HasOrigins) origins_[i] = static_cast<std::int16_t>(i);
      }
    });
    team.team_barrier();
  }

  /// Sorts the share that starts at `first`. Only neighbours are exchanged, so ties keep their
  /// order.
  KOKKOS_FORCEINLINE_FUNCTION void sort_share(int first) const {
    Key keys[share];
    int origins[share];
    KUFUNC_UNROLL
    for (int k = 0; k < share; ++k) {
      keys[k] = keys_[first + k];
      origins[k] = first + k;
    }
    KUFUNC_UNROLL
    for (int round = 0; round < share; ++round) {
      KUFUNC_UNROLL
      for (int k = 1 + round % 2; k < share; k += 2) {
        if (!coding_.precedes(keys[k], keys[k - 1])) continue;
        Kokkos::kokkos_swap(keys[k], keys[k - 1]);
        Kokkos::kokkos_swap(origins[k], origins[k - 1]);
      }
    }
    KUFUNC_UNROLL
    for (int k = 0; k < share; ++k) {
      keys_[first + k] = keys[k];
      if constexpr (HasOrigins) origins_[first + k] = static_cast<std::int16_t>(origins[k]);
    }
  }

  /// Of the merge of the runs from `start` to `middle` and from there to `end`, writes the share at
  /// `first` into the other buffer.
  KOKKOS_FORCEINLINE_FUNCTION void merge_share(int start, int middle, int end, int first) const {
    const Key* const keys = keys_ + current_;
    int a =
        start + taken_from_first(first - start, middle - start, end - middle, [&](int i, int j) {
          return coding_.precedes(keys[middle + j], keys[start + i]);
        });
    int b = middle + first - a;
    Key key_a = keys[a];
    Key key_b = keys[b];
    const int to = room - current_ + first;
    KUFUNC_UNROLL
    for (int k = 0; k < share; ++k) {
      const bool takes_b = b < end && (a >= middle || coding_.precedes(key_b, key_a));
      const int taken = takes_b ? b : a;
      keys_[to + k] = takes_b ? key_b : key_a;
      if constexpr (HasOrigins) origins_[to + k] = origins_[current_ + taken];
      const Key next = keys[taken + 1];
      a = takes_b ? a : taken + 1;
      b = takes_b ? taken + 1 : b;
      key_a = takes_b ? key_a : next;
      key_b = takes_b ? next : key_b;
    }
  }

  /// Follows the merges of all shares.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void turn(const Team& team) {
    team.team_barrier();
    current_ = room - current_;
  }

 private:
  Key* keys_;
  std::int16_t* origins_;
  KeyCoding<Key> coding_;
  int current_ = 0;
};

/// What one kernel writes. Only the last of an `argsort` has no values.
template <class Key>
struct SortedRuns {
  Key* values;
  std::int64_t* order;
};

/// A team takes several whole rows, or a tile of a longer one. Each is padded to whole shares.
template <class Key, bool HasOrder>
struct SortTiles {
  using Buffers = MergeBuffers<Key, HasOrder>;
  static constexpr int share = Buffers::share;
  static constexpr int tile = Buffers::tile;

  KeyRows<Key> rows;
  SortedRuns<Key> to;
  Divider pitch{round_up<std::int64_t>(std::min<std::int64_t>(rows.length, tile), share)};
  int rows_per_team = tile / static_cast<int>(pitch.divisor());
  std::int64_t teams_per_row = ceil_div<std::int64_t>(rows.length, tile);
  std::int64_t first_team = 0;

  std::int64_t teams() const {
    return ceil_div<std::int64_t>(rows.rows, rows_per_team) * teams_per_row;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const std::int64_t number = first_team + team.league_rank();
    const std::int64_t row = teams_per_row == 1 ? number * rows_per_team : number / teams_per_row;
    const std::int64_t column = teams_per_row == 1 ? 0 : (number - row * teams_per_row) * tile;
    const std::int64_t start = row * rows.length + column;
    const auto length = static_cast<int>(Kokkos::min<std::int64_t>(rows.length - column, tile));
    const auto padded = static_cast<int>(pitch.divisor());
    const int count =
        padded * static_cast<int>(Kokkos::min<std::int64_t>(rows_per_team, rows.rows - row));
    // From a place in scratch to its element among the team's, or to -1 in the padding.
    const auto element_at = [&](int place) {
      auto own_row = static_cast<std::uint32_t>(place);
      const auto position = static_cast<int>(pitch.split(own_row));
      return position < length ? static_cast<int>(own_row) * length + position : -1;
    };
    const auto position_at = [&](int place) {
      auto own_row = static_cast<std::uint32_t>(place);
      return static_cast<int>(pitch.split(own_row));
    };

    Buffers buffers(team, rows.coding);
    buffers.load(team, count, [&](int place) {
      const int element = element_at(place);
      return element < 0 ? nullptr : rows.input + start + element;
    });
    share_in_team(team, count / share, [&](int thread) { buffers.sort_share(thread * share); });
    team.team_barrier();
    for (int shares = 1; shares * share < padded; shares *= 2) {
      share_in_team(team, count / share, [&](int thread) {
        const int first = thread * share;
        const int position = position_at(first);
        const int row_end = first - position + padded;
        const int pair = first - (position / share & (2 * shares - 1)) * share;
        buffers.merge_share(pair, Kokkos::min(pair + shares * share, row_end),
                            Kokkos::min(pair + 2 * shares * share, row_end), first);
      });
      buffers.turn(team);
    }
    share_in_team(team, count, [&](int place) {
      const int element = element_at(place);
      if (element < 0) return;
      if (!HasOrder || to.values != nullptr) to.values[start + element] = buffers.bits(place);
      if constexpr (HasOrder)
        to.order[start + element] = column + position_at(buffers.origin(place));
    });
  }
};

/// A team makes one tile of the merge of two runs, each of `width` values.
template <class Key, bool HasOrder>
struct MergeRuns {
  using Buffers = MergeBuffers<Key, HasOrder>;
  static constexpr int share = Buffers::share;
  static constexpr int tile = Buffers::tile;

  KeyRows<Key> rows;
  SortedRuns<Key> from;
  SortedRuns<Key> to;
  std::int64_t tiles_per_run;
  std::int64_t teams_per_row = ceil_div<std::int64_t>(rows.length, tile);
  std::int64_t first_team = 0;

  std::int64_t teams() const { return rows.rows * teams_per_row; }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const std::int64_t number = first_team + team.league_rank();
    const std::int64_t row = number / teams_per_row;
    const std::int64_t own_tile = number - row * teams_per_row;
    const std::int64_t row_end = (row + 1) * rows.length;
    const std::int64_t first = row * rows.length + own_tile * tile;
    const std::int64_t start = first - (own_tile & (2 * tiles_per_run - 1)) * tile;
    const std::int64_t middle = Kokkos::min(start + tiles_per_run * tile, row_end);
    const std::int64_t end = Kokkos::min(middle + tiles_per_run * tile, row_end);
    const auto count = static_cast<int>(Kokkos::min<std::int64_t>(end - first, tile));

    // Neighbouring threads find the two ends side by side.
    const KeyCoding<Key> coding = rows.coding;
    auto* const splits = reinterpret_cast<std::int64_t*>(
        team_scratch<Buffers::bytes>(team, 2 * sizeof(std::int64_t), alignof(std::int64_t)));
    share_in_team(team, 2, [&](int side) {
      splits[side] =
          start + taken_from_first(first - start + side * std::int64_t{count}, middle - start,
                                   end - middle, [&](std::int64_t i, std::int64_t j) {
                                     return coding.precedes(coding.key_of(from.values[middle + j]),
                                                            coding.key_of(from.values[start + i]));
                                   });
    });
    team.team_barrier();
    const std::int64_t a = splits[0];
    const auto from_a = static_cast<int>(splits[1] - a);
    const std::int64_t b = middle + first - a - from_a;
    const auto source = [&](int place) { return (place < from_a ? a : b) + place; };

    Buffers buffers(team, coding);
    buffers.load(team, count, [&](int place) { return from.values + source(place); });
    share_in_team(team, team_threads,
                  [&](int thread) { buffers.merge_share(0, from_a, tile, thread * share); });
    buffers.turn(team);
    share_in_team(team, count, [&](int place) {
      if (!HasOrder || to.values != nullptr) to.values[first + place] = buffers.bits(place);
      if constexpr (HasOrder) to.order[first + place] = from.order[source(buffers.origin(place))];
    });
  }
};

template <class Space, class Kernel>
void launch_tiles(const Space& exec, const std::string& label, Kernel kernel) {
  // A league's size is an int.
  constexpr std::int64_t max_teams = std::int64_t{1} << 30;
  constexpr std::size_t bytes = Kernel::Buffers::bytes;
  for (; kernel.first_team < kernel.teams(); kernel.first_team += max_teams) {
    const std::int64_t teams = std::min(kernel.teams() - kernel.first_team, max_teams);
    launch_kernel(label, team_policy<bytes>(exec, teams, bytes + scratch_boundary), kernel);
  }
}

template <bool HasOrder, class Space, class Key>
void merge_sort(const Space& exec, std::string_view name, const KeyRows<Key>& rows) {
  const std::int64_t size = rows.rows * rows.length;
  const int passes =
      ceil_log2(ceil_div<std::int64_t>(rows.length, MergeBuffers<Key, HasOrder>::tile));
  const Spare<Key> values(&exec, passes > 0 ? size : 0);
  const Spare<Key> more_values(&exec, HasOrder && passes > 1 ? size : 0);
  const Spare<std::int64_t> order(&exec, HasOrder && passes > 0 ? size : 0);
  // The passes go to and fro, and the last ends in the caller's array.
  const auto runs_after = [&](int pass) -> SortedRuns<Key> {
    if ((passes - pass) % 2 == 1) return {values.data(), order.data()};
    return {HasOrder && pass < passes ? more_values.data() : rows.sorted, rows.order};
  };
  launch_tiles(exec, kernel_label(name, "tiles"), SortTiles<Key, HasOrder>{rows, runs_after(0)});
  for (int pass = 0; pass < passes; ++pass) {
    launch_tiles(exec, kernel_label(name, "merge"),
                 MergeRuns<Key, HasOrder>{rows, runs_after(pass), runs_after(pass + 1),
                                          std::int64_t{1} << pass});
  }
}

}  // namespace

template <class Key>
void merge_sort_rows(Executor exec, std::string_view name, const KeyRows<Key>& rows) {
  const auto& device = *std::get<const Kokkos::DefaultExecutionSpace*>(exec);
  if (rows.order != nullptr) return merge_sort<true>(device, name, rows);
  merge_sort<false>(device, name, rows);
}

template void merge_sort_rows(Executor, std::string_view, const KeyRows<std::uint32_t>&);
template void merge_sort_rows(Executor, std::string_view, const KeyRows<std::uint64_t>&);

}  // namespace kufunc::detail
