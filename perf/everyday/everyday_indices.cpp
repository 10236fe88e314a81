#include "everyday.hpp"

namespace kufunc::perf {
namespace {

constexpr std::size_t indexed_width = 16;
constexpr std::size_t indexed_rows = everyday_size / indexed_width;

Vector<std::int64_t> random_indices(std::size_t count, std::size_t extent) {
  const Vector<std::int64_t> indices("indices", count);
  into(indices) = (random::uniform(random::Key(1), arange(count)) * extent).astype<std::int64_t>();
  return indices;
}

template <bool Gathers>
struct PlainIndexedRows {
  Matrix<float> from, to;
  Vector<std::int64_t> indices;

  KOKKOS_FUNCTION void operator()(std::size_t element) const {
    const std::size_t row = element / indexed_width;
    const std::size_t k = element % indexed_width;
    if constexpr (Gathers) {
      to(row, k) = from(indices(row), k);
    } else {
      Kokkos::atomic_add(&to(indices(row), k), from(row, k));
    }
  }
};

template <bool Gathers>
void indexed_rows_of_16(benchmark::State& state) {
  const auto from = random_array<Matrix<float>>(indexed_rows, indexed_width);
  const auto indices = random_indices(indexed_rows, indexed_rows);
  const Matrix<float> to("to", from.layout());
  const PlainIndexedRows<Gathers> plain{from, Matrix<float>("expected", from.layout()), indices};
  const auto call = [&] {
    if constexpr (Gathers) {
      into(to) = take(from, indices, 0);
    } else {
      add.at(to, indices, from);
    }
  };
  compare_to_loop(state, bytes_of(from, indices, to) + (Gathers ? 0 : bytes_of(to)), call, to,
                  plain.to, 1e-3, everyday_size, plain);
}

struct PlainAtomicMaximum {
  Vector<float> values, target;
  Vector<std::int64_t> indices;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    Kokkos::atomic_max(&target(indices(i)), values(i));
  }
};

void largest_in_cells(benchmark::State& state) {
  const auto values = random_array<Vector<float>>(everyday_size);
  const Vector<float> target("target", 1 << 16);
  const PlainAtomicMaximum plain{values, Vector<float>("expected", target.size()),
                                 random_indices(everyday_size, target.size())};
  compare_to_loop(
      state, bytes_of(values, plain.indices), [&] { maximum.at(target, plain.indices, values); },
      target, plain.target, 0, everyday_size, plain);
}

[[maybe_unused]] const bool everyday_index_cases =
    add_case("take, rows of 16", indexed_rows_of_16<true>) &&
    add_case("add.at, rows of 16", indexed_rows_of_16<false>) &&
    add_case("maximum.at, 2^16 cells", largest_in_cells);

}  // namespace
}  // namespace kufunc::perf
