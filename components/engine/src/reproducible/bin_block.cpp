#include <kufunc/backend/cpu_features.hpp>
#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/reproducible/binned_fold.hpp>

#include <algorithm>
#include <memory>

// The host's vectorised loops for binned sums. They read a block twice: for its largest summand,
// which fixes the bins, and then from cache to cut every summand without a branch.
namespace kufunc::detail {
namespace {

/// Contiguous columns of real summands. Summand `i` of every column goes to sum `i`.
template <class T>
struct Columns {
  const std::byte* data;
  std::int64_t step;
  std::int64_t count;

  const T* operator[](std::int64_t column) const {
    return reinterpret_cast<const T*>(data + column * step);
  }
};

template <class T>
BinnedSum empty_sum_for(MagnitudeBound<T> bound) {
  return {.state = BinnedSum::state_for(bound.value())};
}

bool is_finite(const BinnedSum& sum) {
  return (sum.state & (BinnedSum::has_plus_infinity | BinnedSum::has_minus_infinity)) == 0;
}

template <class T>
BinnedSum add_one_by_one(const Columns<T>& columns, std::int64_t i) {
  BinnedSum sum{.state = BinnedSum::state_for(columns[0][i])};
  for (std::int64_t column = 0; column < columns.count; ++column) sum.add(columns[column][i]);
  return sum;
}

/// Memory then delivers the next block while this one is cut.
template <class T>
void prefetch_next_block(const Columns<T>& columns, const T* summands, std::int64_t count) {
  const auto distance = static_cast<std::uintptr_t>(columns.count * columns.step);
  prefetch_bytes<CacheLevel::first>(summands, distance, count * std::int64_t{sizeof(T)});
}

constexpr std::int64_t max_width = HostTuning::Reproducible::max_sums_side_by_side;

/// Sums interleaved rows. Each bin has an array of its own, so that loops over the rows vectorise.
template <class T>
void bin_side_by_side(const Columns<T>& columns, std::int64_t width, BinnedSum* sums) {
  Uninitialized<MagnitudeBound<T>, max_width> storage;
  MagnitudeBound<T>* const bounds = storage.items;
  std::uninitialized_default_construct_n(bounds, width);
  for (std::int64_t column = 0; column < columns.count; ++column) {
    for (std::int64_t i = 0; i < width; ++i) bounds[i].admit(columns[column][i]);
  }

  double scales[max_width];
  std::uint64_t totals[BinnedSum::bins][max_width];
  for (std::int64_t i = 0; i < width; ++i) {
    sums[i] = empty_sum_for(bounds[i]);
    scales[i] = sums[i].scale();
    for (auto& bin : totals) bin[i] = 0;
  }
  for (std::int64_t column = 0; column < columns.count; ++column) {
    const T* const summands = columns[column];
    prefetch_next_block(columns, summands, width);
    for (std::int64_t i = 0; i < width; ++i) {
      const BinnedSum::Cuts cuts = BinnedSum::cut(summands[i] * scales[i]);
      for (int k = 0; k < BinnedSum::bins; ++k) totals[k][i] += cuts[k];
    }
  }

  for (std::int64_t i = 0; i < width; ++i) {
    if (is_finite(sums[i])) {
      sums[i].add_cuts({totals[0][i], totals[1][i], totals[2][i]}, columns.count);
    } else {
      sums[i] = add_one_by_one(columns, i);
    }
  }
}

/// Sums one of the `Components` of a contiguous row.
template <int Components, class T>
BinnedSum bin_row(const Columns<T>& row, int component) {
  const T* const summands = row[0] + component;
  MagnitudeBound<T> bound;
  for (std::int64_t i = 0; i < row.count; ++i) bound.admit(summands[i * Components]);
  BinnedSum sum = empty_sum_for(bound);
  if (!is_finite(sum)) return add_one_by_one(row, component);

  const double scale = sum.scale();
  BinnedSum::Cuts totals{};
  constexpr std::int64_t batch = HostTuning::Reproducible::prefetched_bytes / sizeof(T);
  for (std::int64_t first = 0; first < row.count; first += batch) {
    if (component == 0) prefetch_next_block(row, summands + first * Components, batch * Components);
    const std::int64_t last = std::min(first + batch, row.count);
    for (std::int64_t i = first; i < last; ++i) {
      const BinnedSum::Cuts cuts = BinnedSum::cut(summands[i * Components] * scale);
      for (int k = 0; k < BinnedSum::bins; ++k) totals[k] += cuts[k];
    }
  }
  sum.add_cuts(totals, row.count);
  return sum;
}

template <int Components, class T>
void bin_summands(const ElementBlock& block, BinnedSum* sums) {
  constexpr std::int64_t size = Components * sizeof(T);
  const bool may_vectorise = block.elements <= BinnedSum::max_cuts;
  if (may_vectorise && block.rows > 1 && block.row_step == size) {
    const std::int64_t sum_count = block.rows * Components;
    for (std::int64_t first = 0; first < sum_count; first += max_width) {
      bin_side_by_side<T>(
          {block.data + first * std::int64_t{sizeof(T)}, block.element_step, block.elements},
          std::min(sum_count - first, max_width), sums + first);
    }
    return;
  }
  const bool is_long = may_vectorise && block.element_step == size &&
                       block.elements >= HostTuning::Reproducible::min_vectorised_summands;
  for (std::int64_t row = 0; row < block.rows; ++row) {
    const Columns<T> summands{block.data + row * block.row_step, block.element_step,
                              block.elements};
    for (int component = 0; component < Components; ++component)
      *sums++ =
          is_long ? bin_row<Components>(summands, component) : add_one_by_one(summands, component);
  }
}

void bin_any(const ElementBlock& block, DType dtype, BinnedSum* sums) {
  switch (dtype) {
    case DType::float32: return bin_summands<1, float>(block, sums);
    case DType::complex64: return bin_summands<2, float>(block, sums);
    case DType::float64: return bin_summands<1, double>(block, sums);
    default: return bin_summands<2, double>(block, sums);
  }
}

#ifdef KUFUNC_TARGET_AVX2
/// Unlike a plain sum, this is bound by arithmetic, so wider vectors pay.
KUFUNC_TARGET_AVX2 void bin_with_avx2(const ElementBlock& block, DType dtype, BinnedSum* sums) {
  bin_any(block, dtype, sums);
}
#endif

}  // namespace

void bin_block(const ElementBlock& block, DType dtype, BinnedSum* sums) {
#ifdef KUFUNC_TARGET_AVX2
  if (best_instruction_set() >= InstructionSet::avx2) return bin_with_avx2(block, dtype, sums);
#endif
  bin_any(block, dtype, sums);
}

}  // namespace kufunc::detail
