#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/reduce/fold_build.hpp>
#include <kufunc/engine/scatter/run_scatter.hpp>

namespace kufunc::detail {

namespace {

struct LogicalOrFold : SimpleFold<bool> {
  KOKKOS_FUNCTION bool operator()(bool a, bool b) const { return a || b; }
};

}  // namespace

std::int64_t count_windows(const Scatter& scatter, std::int64_t cell_size) {
  using Tuning = DeviceTuning::Scatter;
  const std::int64_t cache = cache_bytes(scatter.exec);
  const std::int64_t bytes = scatter.cell_count * cell_size;
  const bool repays = bytes > cache * Tuning::min_windowed_percent / 100 &&
                      bytes <= cache * Tuning::max_windowed_percent / 100 &&
                      scatter.indexer.size() >= scatter.cell_count;
  if (!repays || scatter.is_sorted || scatter.cells_may_vary) return 1;
  return ceil_div(bytes, cache * Tuning::window_percent / 100);
}

void mark_cells(const Scatter& scatter) {
  with_kernel_space(scatter.exec, [&]<class Space>(std::type_identity<Space>) {
    run_scatter<Space, bool, bool>(CompactFold<LogicalOrFold>{}, scatter);
  });
}

}  // namespace kufunc::detail
