#pragma once

#include <kufunc/backend/device_facts.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/scatter/dense_table.hpp>
#include <kufunc/engine/scatter/gather_tables.hpp>

#include <algorithm>
#include <type_traits>

namespace kufunc::detail {

/// How many teams the device runs at once, rounded down to a power of two.
inline std::int64_t resident_teams(Executor exec) {
  return std::int64_t{1} << floor_log2(resident_threads(exec) / team_threads);
}

/// A host thread, which has a table to itself.
struct TeamOfOne {
  KOKKOS_FUNCTION static int team_rank() { return 0; }
  KOKKOS_FUNCTION static int team_size() { return 1; }
  KOKKOS_FUNCTION static void team_barrier() {}
};

/// `has_hot_cells` has a slot for each of 2 to this power cells, and a counter.
inline constexpr int probe_bits = team_bits + 1;
inline constexpr std::size_t probe_bytes = ((1U << probe_bits) + 1) * sizeof(Tag);

/// Whether the team's first updates name cells that its last ones, some hundreds later, name again.
/// If not, the hardware's own additions are faster than a table. `seen` is scratch.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION bool has_hot_cells(
    const Team& team, const Kokkos::Array<std::int64_t, updates_per_thread>& cells, Tag* seen) {
  constexpr int slots = 1 << probe_bits;
  constexpr Tag enough = DeviceTuning::Scatter::hot_repeats;
  const auto slot = [&](std::int64_t cell) {
    return &seen[hash_slot<probe_bits>(static_cast<std::uint32_t>(cell))];
  };
  Tag* const repeats = seen + slots;

  share_in_team(team, slots + 1, [&](int i) { seen[i] = 0; });
  team.team_barrier();
  if (cells[0] != no_cell) Exchange{}(slot(cells[0]), tag_of(cells[0]));
  team.team_barrier();
  const std::int64_t last = cells[updates_per_thread - 1];
  if (last != no_cell && *slot(last) == tag_of(last)) FetchAdd{}(repeats, Tag{1});
  team.team_barrier();
  const bool are_enough = *repeats >= Kokkos::min(Tag{enough}, static_cast<Tag>(team.team_size()));
  team.team_barrier();
  return are_enough;
}

/// Applies updates that commute. A team takes a share of them, a batch at a time, through a table.
/// `Shared` says whether a team has several threads.
template <Fold F, class Cell, class Reader, bool Shared>
class ScatterKernel {
  using Tuning = DeviceTuning::Scatter;
  using Table = TableFor<F, Cell, Shared>;
  static constexpr bool may_be_dense =
      Shared && AddsNatively<F, Cell> && !AddsAtomically<F> && std::is_arithmetic_v<Cell>;
  static constexpr bool may_drop = Shared && !Table::lists_updates && !AddsNatively<F, Cell> &&
                                   std::same_as<Cell, typename F::Element>;

 public:
  static constexpr std::size_t scratch_bytes =
      std::max({Table::bytes, probe_bytes, may_be_dense ? Tuning::dense_table_bytes : 0});

  ScatterKernel(const F& fold, const Scatter& scatter) : fold_(fold), reader_(scatter) {
    const std::int64_t count = scatter.indexer.size();
    // A table with a slot for every cell is kept for many updates, as far as that leaves enough
    // teams. Any other table fills up, and would then stop gathering.
    const std::int64_t teams = resident_teams(scatter.exec);
    if constexpr (may_be_dense) is_dense_ = scatter.cell_count <= DenseTable<Cell>::slots;
    const bool keeps_table =
        is_dense_ || (!Table::lists_updates && scatter.cell_count <= Table::slots);
    batch_ = Table::slots * (keeps_table ? std::clamp<std::int64_t>(count / (teams * Table::slots),
                                                                    1, Tuning::max_updates_per_slot)
                                         : 1);
    if (!Table::lists_updates)
      batch_ = std::max<std::int64_t>(batch_, updates_per_thread * team_threads);
    uses_table_ = count > Table::slots / Tuning::max_slots_per_update &&
                  scatter.cell_count <= max_tagged_cells;
    probes_ = (AddsNatively<F, Cell> || may_drop) && !keeps_table;
    batches_ = probes_ ? static_cast<int>(std::clamp<std::int64_t>(
                             count / (Tuning::waves * teams * batch_), 1,
                             std::max<std::int64_t>(Tuning::max_updates_per_probe / batch_, 1)))
                       : 1;
  }

  /// How many updates a team takes.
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
        Kokkos::min(begin + batch_ * batches_, reader_.layout().indexer.size());
    if constexpr (may_be_dense) {
      if (is_dense_ && uses_table_) return run_dense(team, begin, end, scratch);
    }
    bool uses_table = uses_table_;
    if constexpr (AddsNatively<F, Cell> || may_drop) {
      if (uses_table && probes_) {
        auto first = reader_.load(begin + team.team_rank(), end, team.team_size());
        if constexpr (may_drop)
          drop_absorbed(reinterpret_cast<Cell*>(reader_.layout().cells), first);
        uses_table = has_hot_cells(team, first.cells, reinterpret_cast<Tag*>(scratch));
      }
    }
    KUFUNC_DO_NOT_UNROLL
    for (std::int64_t first = begin; first < end; first += batch_)
      run_batch(team, number, first, Kokkos::min(first + batch_, end), scratch, uses_table);
  }

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run_dense(const Team& team, std::int64_t begin, std::int64_t end,
                                             std::byte* scratch) const {
    const DenseTable<Cell> table(reinterpret_cast<Cell*>(reader_.layout().cells),
                                 reader_.layout().cell_count, scratch);
    table.clear(team);
    team.team_barrier();
    KUFUNC_DO_NOT_UNROLL
    for (; begin < end; begin += updates_per_thread * team.team_size())
      table.add(team, reader_.load(begin + team.team_rank(), end, team.team_size()));
    team.team_barrier();
    table.flush(team);
    team.team_barrier();
  }

  /// A stale cell will do here, since an update that it absorbs may count as having come when the
  /// cell held that.
  KOKKOS_FORCEINLINE_FUNCTION void drop_absorbed(Cell* cells,
                                                 ThreadItems<typename F::Element>& items) const {
    using Bits = BitsOf<Cell>;
    Kokkos::Array<Bits, updates_per_thread> held{};
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (items.cells[k] != no_cell)
        held[k] = load_stale(reinterpret_cast<Bits*>(cells + items.cells[k]));
    }
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (items.cells[k] != no_cell && is_absorbed<Cell>(fold_, held[k], items.values[k].value))
        items.cells[k] = no_cell;
    }
  }

  /// Without the table, each update goes straight to its cell.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run_batch(const Team& team, std::int64_t share,
                                             std::int64_t begin, std::int64_t end,
                                             std::byte* scratch, bool uses_table) const {
    auto* const cells = reinterpret_cast<Cell*>(reader_.layout().cells);
    const Table table(fold_, cells, reader_.layout().cell_count, scratch);
    if (uses_table) {
      share_in_team(team, Table::slots, [&](int slot) { table.clear(slot); });
      team.team_barrier();
    }

    KUFUNC_DO_NOT_UNROLL
    for (int done = 0; begin + done < end; done += updates_per_thread * team.team_size()) {
      auto items = reader_.load(begin + done + team.team_rank(), end, team.team_size());
      if constexpr (may_drop) {
        if (Extremum<F> || reader_.layout().cell_count > Table::slots) drop_absorbed(cells, items);
      }
      if (uses_table) {
        table.add(team, done + team.team_rank(), items);
        continue;
      }
      KUFUNC_UNROLL
      for (int k = 0; k < updates_per_thread; ++k) {
        if (items.cells[k] != no_cell)
          atomic_fold(fold_, &cells[items.cells[k]], items.values[k].value);
      }
    }
    if (!uses_table) return;
    team.team_barrier();
    // Teams start at different slots, or they would all contend for the same cells at once.
    const auto start = static_cast<int>(share * team_threads % Table::slots);
    share_in_team(team, Table::slots,
                  [&](int slot) { table.flush_slot((start + slot) % Table::slots); });
    team.team_barrier();
  }

  F fold_;
  Reader reader_;
  std::int64_t batch_;
  int batches_;
  bool uses_table_;
  bool is_dense_ = false;
  bool probes_;  ///< each team asks `has_hot_cells` whether to use the table
};

}  // namespace kufunc::detail
