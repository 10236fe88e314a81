#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/reproducible/bands.hpp>
#include <kufunc/engine/scan/running_counts.hpp>

#include <bit>
#include <limits>

namespace kufunc::detail {
namespace {

Bands::BandLayout lay_out_bands(const Scatter& scatter) {
  // The kernel's launch bounds let half of the device's threads run at once.
  const std::int64_t max_teams = std::max<std::int64_t>(resident_teams(scatter.exec) / 2, 1);
  constexpr std::int64_t round = updates_per_thread * team_threads;
  const std::int64_t share = ceil_div(scatter.indexer.size(), max_teams * round) * round;
  const auto last_cell = static_cast<std::uint64_t>(scatter.cell_count - 1);
  return {static_cast<int>(std::bit_width(last_cell / band_count)),
          ceil_div(scatter.indexer.size(), share), share, nullptr, nullptr};
}

/// There is one for each band and team, after a first that stays 0.
std::int64_t count_counters(const Bands::BandLayout& layout) {
  return 1 + (band_count + 1) * layout.teams;
}

}  // namespace

bool Bands::repay(const Scatter& scatter, std::int64_t cell_size) {
  // Fewer cells are updated a window at a time. With fewer updates, few would share a cache line.
  const std::int64_t cache = cache_bytes(scatter.exec);
  const std::int64_t updates = scatter.indexer.size();
  // An update that changed its cell between the count and the sort would overrun its band.
  return !scatter.cells_may_vary && cache > 0 &&
         scatter.cell_count * cell_size >
             cache * DeviceTuning::Scatter::max_windowed_percent / 100 &&
         updates >= scatter.cell_count && updates <= std::numeric_limits<std::int32_t>::max();
}

Bands::Bands(const Scatter& scatter, std::int64_t update_size)
    : scatter_(scatter),
      update_size_(update_size),
      layout_(lay_out_bands(scatter)),
      counters_(scatter.exec, count_counters(layout_) * std::int64_t{sizeof(std::int32_t)}),
      sorted_(scatter.exec, scatter.indexer.size() * update_size) {
  layout_.counters = reinterpret_cast<std::int32_t*>(counters_.data());
  layout_.sorted = sorted_.data();
}

void Bands::counts_to_offsets() const {
  accumulate_counts(scatter_.exec, scatter_.name, layout_.counters, count_counters(layout_));
}

Scatter Bands::sorted(DType dtype, std::int64_t value_size) const {
  Scatter next;
  next.exec = scatter_.exec;
  next.name = scatter_.name;
  next.cells = scatter_.cells;
  next.window_end = next.cell_count = scatter_.cell_count;
  next.is_sorted = true;
  next.values = {layout_.sorted, dtype};
  next.indices[next.index_count++] = {
      {layout_.sorted + value_size, DType::int32}, next.cell_count, 1};
  ScatterIndexer::Steps strides{};
  strides[scatter_operand::values] = strides[scatter_operand::first_index] = update_size_;
  next.indexer.add_axis(scatter_.indexer.size(), strides, scatter_operand::values);
  next.indexer.close();
  return next;
}

}  // namespace kufunc::detail
