#include <kufunc/engine/scatter/run_scatter.hpp>

namespace kufunc::detail {

namespace {

struct Mark {
  using Element = bool;
  using Accumulator = bool;
  using Result = bool;
  [[maybe_unused]] static constexpr bool is_reorderable = true;
  [[maybe_unused]] static constexpr bool is_addition = false;

  KOKKOS_FUNCTION static bool map(bool element, std::int64_t /*index*/) { return element; }
  KOKKOS_FUNCTION bool operator()(bool a, bool b) const { return a || b; }
  KOKKOS_FUNCTION static bool finish(bool acc) { return acc; }
};

}  // namespace

std::int64_t count_windows(const Scatter& scatter, std::int64_t cell_size) {
  // On an H100, with 50 MiB, a target of 64 MiB takes 3.4, 2.2, 1.9 and 2.4 ms in 1 to 4 windows.
  const std::int64_t cache = cache_bytes(scatter.exec);
  const std::int64_t bytes = scatter.cell_count * cell_size;
  const bool repays =
      3 * bytes > 2 * cache && bytes <= 2 * cache && scatter.indexer.size() >= scatter.cell_count;
  return repays && !scatter.is_sorted && !scatter.cells_may_vary ? ceil_div(bytes, cache * 9 / 20)
                                                                 : 1;
}

void mark_cells(const Scatter& scatter) {
  with_kernel_space(scatter.exec, [&]<class Space>(std::type_identity<Space>) {
    run_scatter<Space, bool, bool>(Mark{}, scatter);
  });
}

}  // namespace kufunc::detail
