#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/scatter/run_scatter.hpp>

#include <bit>
#include <cstdlib>
#include <limits>

namespace kufunc::detail {

namespace {

/// Threads that meet on a cell write the same bytes.
struct ConvertUpdatedCells {
  using Reader = UpdateReader<bool, bool, true>;
  using Arrangement = StripedArrangement<updates_per_thread>;

  struct Target {
    explicit Target(const Scatter& scatter)
        : reader(scatter), dtype(scatter.cell_dtype), size(size_of(dtype)) {}

    Reader reader;
    DType dtype;
    std::int64_t size;
  };

  Target from;
  Target to;
  Kind kind;  ///< of `from`
  bool spares_equal;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t first = Arrangement::first_item(thread);
    const std::int64_t end = from.reader.layout().indexer.size();
    if (first >= end) return;
    const auto sources = from.reader.load(first, end, team_threads).cells;
    const auto targets = to.reader.load(first, end, team_threads).cells;
    KUFUNC_DO_NOT_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (sources[k] == no_cell) continue;
      alignas(16) std::byte value[16];
      convert_cell(from.reader.layout().cells + sources[k] * from.size, value);
      std::byte* const cell = to.reader.layout().cells + targets[k] * to.size;
      bool is_spared = spares_equal;
      for (int i = 0; is_spared && i < to.size; ++i) is_spared = cell[i] == value[i];
      for (int i = 0; !is_spared && i < to.size; ++i) cell[i] = value[i];
    }
  }

  /// It goes through the widest type of the source's kind, which holds the value exactly.
  KOKKOS_FUNCTION void convert_cell(const std::byte* cell, std::byte* value) const {
    if (kind == Kind::complex) {
      write_converted(value, to.dtype, read_converted<Kokkos::complex<double>>(cell, from.dtype));
    } else if (kind == Kind::real) {
      write_converted(value, to.dtype, read_converted<double>(cell, from.dtype));
    } else if (kind == Kind::signed_integer) {
      write_converted(value, to.dtype, read_converted<std::int64_t>(cell, from.dtype));
    } else {
      write_converted(value, to.dtype, read_converted<std::uint64_t>(cell, from.dtype));
    }
  }
};

}  // namespace

SimpleUpdates SimpleUpdates::of(const Scatter& scatter, std::int64_t value_size) {
  using namespace scatter_operand;  // NOLINT(google-build-using-namespace)
  constexpr std::int64_t limit = std::numeric_limits<int>::max() / 2;
  constexpr std::int64_t word = sizeof(int);
  const IndexArray& array = scatter.indices[0];
  // An index that is in range then fits its lower word.
  if (std::endian::native != std::endian::little || scatter.indexer.rank() > 2 ||
      scatter.index_count != 1 || scatter.mask != nullptr || scatter.indexer.size() > limit ||
      !is_integer(array.indices.dtype) || size_of(array.indices.dtype) < word ||
      scatter.cell_count > limit || std::abs(scatter.first_cell) > limit || array.stride == 0 ||
      array.wrap > limit)
    return {};

  SimpleUpdates simple{true, Divider(scatter.indexer.run()), {},
                       {},   static_cast<int>(array.wrap),   static_cast<int>(array.stride)};
  for (Steps* steps = &simple.along; const auto& axis : scatter.indexer.listed_axes()) {
    const auto in_units = [&](std::size_t operand, std::int64_t unit) {
      const std::int64_t step = axis.strides[operand] / unit;
      simple.applies = simple.applies && axis.strides[operand] % unit == 0 &&
                       std::abs(step) <= limit / axis.extent;
      return static_cast<int>(step);
    };
    *steps = {scatter.values.data == nullptr ? 0 : in_units(values, value_size),
              in_units(first_index, word), in_units(target, 1)};
    steps = &simple.across;
  }
  return simple;
}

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

void convert_updated_cells(const Scatter& from, const Scatter& to, bool spares_equal) {
  using Kernel = ConvertUpdatedCells;
  with_instance(from.exec, [&](const auto& instance) {
    launch_kernel(
        kernel_label(from.name, "convert"),
        Kernel::Arrangement::policy(instance, from.indexer.size()),
        Kernel{Kernel::Target(from), Kernel::Target(to), kind_of(from.cell_dtype), spares_equal});
  });
}

}  // namespace kufunc::detail
