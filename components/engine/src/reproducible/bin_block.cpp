#include <kufunc/backend/cpu_features.hpp>
#include <kufunc/engine/reproducible/binned_fold.hpp>

#include <algorithm>
#include <memory>

// The host's vectorised loops for binned sums. They read a block twice: for its largest term, which
// fixes the bins, and then from cache to cut every term without a branch.
namespace kufunc::detail {
namespace {

/// Rows of real terms without gaps, whose columns are summed.
template <class T>
struct Rows {
  const std::byte* data;
  std::int64_t step;
  std::int64_t count;

  const T* operator[](std::int64_t row) const {
    return reinterpret_cast<const T*>(data + row * step);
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
BinnedSum add_one_by_one(const Rows<T>& rows, std::int64_t column) {
  BinnedSum sum{.state = BinnedSum::state_for(rows[0][column])};
  for (std::int64_t row = 0; row < rows.count; ++row) sum.add(rows[row][column]);
  return sum;
}

/// So that memory delivers the next block while this one is cut.
template <class T>
void ask_for_next_block(const Rows<T>& rows, const T* terms, std::int64_t count) {
  const auto distance = static_cast<std::uintptr_t>(rows.count * rows.step);
  prefetch_stretch<CacheLevel::first>(terms, distance, count * std::int64_t{sizeof(T)});
}

/// So that their scales and totals, 16 KiB, stay in the first-level cache.
constexpr std::int64_t max_columns = 512;

/// Lines side by side. Each bin has an array of its own, so that loops over the lines vectorise.
template <class T>
void bin_columns(const Rows<T>& rows, std::int64_t width, BinnedSum* sums) {
  Uninitialized<MagnitudeBound<T>, max_columns> storage;
  MagnitudeBound<T>* const bounds = storage.items;
  std::uninitialized_default_construct_n(bounds, width);
  for (std::int64_t row = 0; row < rows.count; ++row) {
    for (std::int64_t i = 0; i < width; ++i) bounds[i].admit(rows[row][i]);
  }

  double scales[max_columns];
  std::uint64_t totals[BinnedSum::bins][max_columns];
  for (std::int64_t i = 0; i < width; ++i) {
    sums[i] = empty_sum_for(bounds[i]);
    scales[i] = sums[i].scale();
    for (auto& bin : totals) bin[i] = 0;
  }
  for (std::int64_t row = 0; row < rows.count; ++row) {
    const T* const terms = rows[row];
    ask_for_next_block(rows, terms, width);
    for (std::int64_t i = 0; i < width; ++i) {
      const BinnedSum::Cuts cuts = BinnedSum::cut(terms[i] * scales[i]);
      for (int k = 0; k < BinnedSum::bins; ++k) totals[k][i] += cuts[k];
    }
  }

  for (std::int64_t i = 0; i < width; ++i) {
    if (is_finite(sums[i])) {
      sums[i].add_cuts({totals[0][i], totals[1][i], totals[2][i]}, rows.count);
    } else {
      sums[i] = add_one_by_one(rows, i);
    }
  }
}

/// One of the `Parts` of a line without gaps.
template <int Parts, class T>
BinnedSum bin_line(const Rows<T>& line, int part) {
  const T* const terms = line[0] + part;
  MagnitudeBound<T> bound;
  for (std::int64_t i = 0; i < line.count; ++i) bound.admit(terms[i * Parts]);
  BinnedSum sum = empty_sum_for(bound);
  if (!is_finite(sum)) return add_one_by_one(line, part);

  const double scale = sum.scale();
  BinnedSum::Cuts totals{};
  constexpr std::int64_t batch = 512 / sizeof(T);
  for (std::int64_t first = 0; first < line.count; first += batch) {
    if (part == 0) ask_for_next_block(line, terms + first * Parts, batch * Parts);
    const std::int64_t last = std::min(first + batch, line.count);
    for (std::int64_t i = first; i < last; ++i) {
      const BinnedSum::Cuts cuts = BinnedSum::cut(terms[i * Parts] * scale);
      for (int k = 0; k < BinnedSum::bins; ++k) totals[k] += cuts[k];
    }
  }
  sum.add_cuts(totals, line.count);
  return sum;
}

/// Shorter lines do not repay setting up the loops.
constexpr std::int64_t min_vectorised_terms = 16;

template <int Parts, class T>
void bin_terms(const ElementBlock& block, BinnedSum* sums) {
  constexpr std::int64_t size = Parts * sizeof(T);
  const bool may_vectorise = block.elements <= BinnedSum::max_cuts;
  if (may_vectorise && block.rows > 1 && block.row_step == size) {
    const std::int64_t columns = block.rows * Parts;
    for (std::int64_t first = 0; first < columns; first += max_columns) {
      bin_columns<T>(
          {block.data + first * std::int64_t{sizeof(T)}, block.element_step, block.elements},
          std::min(columns - first, max_columns), sums + first);
    }
    return;
  }
  const bool is_long =
      may_vectorise && block.element_step == size && block.elements >= min_vectorised_terms;
  for (std::int64_t line = 0; line < block.rows; ++line) {
    const Rows<T> terms{block.data + line * block.row_step, block.element_step, block.elements};
    for (int part = 0; part < Parts; ++part)
      *sums++ = is_long ? bin_line<Parts>(terms, part) : add_one_by_one(terms, part);
  }
}

void bin_any(const ElementBlock& block, DType dtype, BinnedSum* sums) {
  switch (dtype) {
    case DType::float32: return bin_terms<1, float>(block, sums);
    case DType::complex64: return bin_terms<2, float>(block, sums);
    case DType::float64: return bin_terms<1, double>(block, sums);
    default: return bin_terms<2, double>(block, sums);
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
