#pragma once

#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/scatter/tables.hpp>

namespace kufunc::detail {

/// A host thread, which has a table to itself.
struct TeamOfOne {
  KOKKOS_FUNCTION static int team_rank() { return 0; }
  KOKKOS_FUNCTION static int team_size() { return 1; }
  KOKKOS_FUNCTION static void team_barrier() {}
};

/// Whether the team's first updates name cells that its last ones, some hundreds later, name again.
/// If not, the hardware's own additions are faster than a table. `seen` is scratch.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION bool has_hot_cells(
    const Team& team, const Kokkos::Array<std::int64_t, updates_at_once>& cells, Tag* seen) {
  constexpr int bits = team_bits + 1;
  constexpr int slots = 1 << bits;
  // With cells at random, this many repeats take a few thousand cells, which hardware can bear.
  constexpr Tag enough = 8;
  const auto slot = [&](std::int64_t cell) {
    return &seen[slot_of<bits>(static_cast<std::uint32_t>(cell))];
  };
  Tag* const repeats = seen + slots;

  share_in_team(team, slots + 1, [&](int i) { seen[i] = 0; });
  team.team_barrier();
  if (cells[0] != no_cell) Exchange{}(slot(cells[0]), tag_of(cells[0]));
  team.team_barrier();
  const std::int64_t last = cells[updates_at_once - 1];
  if (last != no_cell && *slot(last) == tag_of(last)) FetchAdd{}(repeats, Tag{1});
  team.team_barrier();
  const bool are_enough = *repeats >= Kokkos::min(Tag{enough}, static_cast<Tag>(team.team_size()));
  team.team_barrier();
  return are_enough;
}

template <Fold F, class Cell, class Stored, bool Shared>
class ScatterKernel {
  using Table = TableFor<F, Cell, Shared>;

 public:
  static constexpr std::size_t scratch_bytes = Table::bytes;

  ScatterKernel(const F& fold, const Scatter& scatter) : fold_(fold), reader_(scatter) {
    const std::int64_t count = scatter.indexer.size();
    // A table with a slot for every cell is best kept long, as far as that leaves enough teams.
    // Any other fills up, and then stops gathering.
    constexpr std::int64_t teams = 1024;
    const bool keeps_table = !Table::lists_updates && scatter.cell_count <= Table::slots;
    batch_ = Table::slots *
             (keeps_table ? std::clamp<std::int64_t>(count / (teams * Table::slots), 1, 16) : 1);
    if (!Table::lists_updates)
      batch_ = std::max<std::int64_t>(batch_, updates_at_once * team_threads);
    uses_table_ = count > Table::slots / 4 && scatter.cell_count <= max_tagged_cells;
    probes_ = AddsNatively<F, Cell> && !keeps_table;
    // One probe serves several batches, while that leaves many teams.
    batches_ = probes_
                   ? static_cast<int>(std::clamp<std::int64_t>(count / (8 * teams * batch_), 1, 4))
                   : 1;
  }

  /// The updates for a team.
  std::int64_t share() const { return batch_ * batches_; }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    run_share(team, team.league_rank(), team_scratch<scratch_bytes>(team));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run_share(const Team& team, std::int64_t number,
                                             std::byte* scratch) const {
    const std::int64_t begin = number * batch_ * batches_;
    const std::int64_t end =
        Kokkos::min(begin + batch_ * batches_, reader_.updates().indexer.size());
    bool uses_table = uses_table_;
    if constexpr (AddsNatively<F, Cell>) {
      if (uses_table && probes_) {
        const auto first = reader_.load(begin + team.team_rank(), end, team.team_size());
        uses_table = has_hot_cells(team, first.cells, reinterpret_cast<Tag*>(scratch));
      }
    }
    KUFUNC_DO_NOT_UNROLL
    for (std::int64_t first = begin; first < end; first += batch_)
      run_batch(team, first, Kokkos::min(first + batch_, end), scratch, uses_table);
  }

 private:
  /// Without the table, each update goes straight to its cell.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run_batch(const Team& team, std::int64_t begin, std::int64_t end,
                                             std::byte* scratch, bool uses_table) const {
    auto* const cells = reinterpret_cast<Cell*>(reader_.updates().cells);
    const Table table(fold_, cells, reader_.updates().cell_count, scratch);
    if (uses_table) {
      share_in_team(team, Table::slots, [&](int slot) { table.clear(slot); });
      team.team_barrier();
    }

    KUFUNC_DO_NOT_UNROLL
    for (int done = 0; begin + done < end; done += updates_at_once * team.team_size()) {
      const auto items = reader_.load(begin + done + team.team_rank(), end, team.team_size());
      if (uses_table) {
        table.add(team, done + team.team_rank(), items);
        continue;
      }
      KUFUNC_UNROLL
      for (int k = 0; k < updates_at_once; ++k) {
        if (items.cells[k] != no_cell)
          atomic_fold(fold_, &cells[items.cells[k]], items.values[k].value);
      }
    }
    if (!uses_table) return;
    team.team_barrier();
    share_in_team(team, Table::slots, [&](int slot) { table.deliver(slot); });
    team.team_barrier();
  }

  F fold_;
  UpdateReader<typename F::Element, Stored> reader_;
  std::int64_t batch_;
  int batches_;
  bool uses_table_;
  bool probes_;
};

}  // namespace kufunc::detail
