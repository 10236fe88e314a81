#include <kufunc/engine/detail/reproducible/bands.hpp>

#include <bit>
#include <limits>

namespace kufunc::detail {
namespace {

Bands::Layout lay_out_bands(const Scatter& scatter) {
  // As many teams as an H100 runs at once.
  constexpr std::int64_t most_teams = 512;
  constexpr std::int64_t round = updates_at_once * team_threads;
  const std::int64_t stretch = divide_up(scatter.walk.size(), most_teams * round) * round;
  const auto last_cell = static_cast<std::uint64_t>(scatter.cell_count - 1);
  return {static_cast<int>(std::bit_width(last_cell / band_count)),
          divide_up(scatter.walk.size(), stretch), stretch, nullptr, nullptr};
}

struct CountsToPlaces {
  std::int32_t* counters;

  KOKKOS_FUNCTION void operator()(int i, std::int32_t& before, bool is_final) const {
    const std::int32_t count = counters[i];
    if (is_final) counters[i] = before;
    before += count;
  }
};

}  // namespace

bool Bands::repay(const Scatter& scatter, std::int64_t cell_size) {
  // Fewer cells are updated a window at a time. With fewer updates, few would share a cache line.
  const std::int64_t cache = cache_bytes(scatter.exec);
  const std::int64_t updates = scatter.walk.size();
  return cache > 0 && scatter.cell_count * cell_size > 2 * cache && updates >= scatter.cell_count &&
         updates <= std::numeric_limits<std::int32_t>::max();
}

Bands::Bands(const Scatter& scatter, std::int64_t update_size)
    : scatter_(scatter),
      update_size_(update_size),
      layout_(lay_out_bands(scatter)),
      counters_(scatter.exec,
                (band_count + 1) * layout_.teams * std::int64_t{sizeof(std::int32_t)}),
      sorted_(scatter.exec, scatter.walk.size() * update_size) {
  layout_.counters = reinterpret_cast<std::int32_t*>(counters_.data());
  layout_.sorted = sorted_.data();
}

void Bands::count_to_places() const {
  with_instance(scatter_.exec, [&]<class Space>(const Space& instance) {
    Kokkos::parallel_scan(
        kernel_label(scatter_.name, "places"),
        Kokkos::RangePolicy<Space>(instance, 0, static_cast<int>((band_count + 1) * layout_.teams)),
        CountsToPlaces{layout_.counters});
  });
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
  Walk<feed::count>::Steps strides{};
  strides[feed::values] = strides[feed::first_index] = update_size_;
  next.walk.add_axis(scatter_.walk.size(), strides, feed::values);
  next.walk.close();
  return next;
}

}  // namespace kufunc::detail
