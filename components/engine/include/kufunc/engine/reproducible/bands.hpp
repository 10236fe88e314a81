#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/reproducible/buckets.hpp>
#include <kufunc/engine/scatter/run_scatter.hpp>

// A device's reproducible scatter into more cells than its cache holds. The updates are first
// sorted into a few bands of neighbouring cells, so that the atomics which follow hit the cache.
namespace kufunc::detail {

inline constexpr int band_count = DeviceTuning::Reproducible::band_count;

class Bands {
 public:
  static bool repay(const Scatter& scatter, std::int64_t cell_size);

  Bands(const Scatter& scatter, std::int64_t update_size);

  /// Each team takes a share of the updates, and has a counter for each band.
  struct BandLayout {
    int band_bits;
    std::int64_t teams;
    std::int64_t share;
    std::int32_t* counters;  ///< by band, with one more for what is left out, and then by team
    std::byte* sorted;
  };
  const BandLayout& layout() const { return layout_; }

  /// Turns the counts into the offsets where each team's updates of each band begin.
  void counts_to_offsets() const;

  /// Describes the scatter of the sorted updates. Those left out come last, with no cell.
  Scatter sorted(DType dtype, std::int64_t value_size) const;

 private:
  const Scatter& scatter_;
  std::int64_t update_size_;
  BandLayout layout_;
  Workspace counters_;
  Workspace sorted_;
};

/// Counts the updates of each band or, once those counts are offsets, puts the updates there.
template <class T, class Stored>
struct BandKernel {
  /// What a mask leaves out has a band of its own, beyond the last cell.
  using PerBand = Kokkos::Array<std::int32_t, band_count + 1>;

  struct Scratch {
    Kokkos::Array<SortedUpdate<T>, updates_per_thread * team_threads> round;  ///< by band
    PerBand counts;
    PerBand starts;   ///< in `round`
    PerBand offsets;  ///< in the sorted updates
  };

  UpdateReader<T, Stored> reader;
  Bands::BandLayout layout;
  bool sorts;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    auto& scratch = *reinterpret_cast<Scratch*>(team_scratch<sizeof(Scratch)>(team));
    // Each count goes one counter further on, so that running sums give the offsets.
    const auto counter = [&](int band) -> std::int32_t& {
      return layout.counters[band * layout.teams + team.league_rank() + (sorts ? 0 : 1)];
    };
    share_in_team(team, band_count + 1, [&](int band) {
      scratch.counts[band] = 0;
      if (sorts) scratch.offsets[band] = counter(band);
    });
    team.team_barrier();

    const std::int64_t begin = team.league_rank() * layout.share;
    const std::int64_t end = Kokkos::min(begin + layout.share, reader.layout().indexer.size());
    const int round = updates_per_thread * team.team_size();
    KUFUNC_DO_NOT_UNROLL
    for (std::int64_t first = begin; first < end; first += round)
      run_round(team, scratch, first,
                static_cast<int>(Kokkos::min<std::int64_t>(end - first, round)));
    team.team_barrier();
    if (sorts) return;
    share_in_team(team, band_count + 1, [&](int band) { counter(band) = scratch.counts[band]; });
    if (team.league_rank() == 0 && team.team_rank() == 0) layout.counters[0] = 0;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION int band_of(std::uint32_t cell) const {
    return cell == reader.layout().cell_count ? band_count
                                              : static_cast<int>(cell >> layout.band_bits);
  }

  /// The updates are sorted in scratch first, so that neighbouring threads write neighbours.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run_round(const Team& team, Scratch& scratch, std::int64_t first,
                                             int count) const {
    const ThreadItems<T> items =
        reader.load(first + team.team_rank(), first + count, team.team_size());
    const auto is_update = [&](int k) { return team.team_rank() + k * team.team_size() < count; };
    const auto cell = [&](int k) {
      return static_cast<std::uint32_t>(items.cells[k] == no_cell ? reader.layout().cell_count
                                                                  : items.cells[k]);
    };
    Kokkos::Array<std::int32_t, updates_per_thread> positions{};
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (is_update(k)) positions[k] = FetchAdd{}(&scratch.counts[band_of(cell(k))], 1);
    }
    if (!sorts) return;

    team.team_barrier();
    share_in_team(team, band_count + 1, [&](int band) {
      std::int32_t start = 0;
      for (int earlier = 0; earlier < band; ++earlier) start += scratch.counts[earlier];
      scratch.starts[band] = start;
    });
    team.team_barrier();
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (is_update(k))
        scratch.round[scratch.starts[band_of(cell(k))] + positions[k]] = {items.values[k].value,
                                                                          cell(k)};
    }
    team.team_barrier();
    share_in_team(team, count, [&](int i) {
      const SortedUpdate<T> update = scratch.round[i];
      const int band = band_of(update.cell);
      reinterpret_cast<SortedUpdate<T>*>(
          layout.sorted)[scratch.offsets[band] + (i - scratch.starts[band])] = update;
    });
    team.team_barrier();
    share_in_team(team, band_count + 1, [&](int band) {
      scratch.offsets[band] += scratch.counts[band];
      scratch.counts[band] = 0;
    });
    team.team_barrier();
  }
};

template <class T, class Stored, class Space>
Scatter sort_into(const Bands& bands, const Space& exec, const Scatter& scatter) {
  using Kernel = BandKernel<T, Stored>;
  const auto policy =
      team_policy<sizeof(typename Kernel::Scratch), DeviceTuning::Scatter::min_resident_teams>(
          exec, bands.layout().teams);
  const UpdateReader<T, Stored> reader(scatter);
  launch_kernel(kernel_label(scatter.name, "count"), policy, Kernel{reader, bands.layout(), false});
  bands.counts_to_offsets();
  launch_kernel(kernel_label(scatter.name, "sort"), policy, Kernel{reader, bands.layout(), true});
  return bands.sorted(dtype_of<T>, sizeof(T));
}

}  // namespace kufunc::detail
