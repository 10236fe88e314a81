#include "everyday.hpp"

namespace kufunc::perf {
namespace {

struct PlainMaskedSum {
  Matrix<float> x;
  Matrix<bool> mask;
  Vector<float> sums;

  KOKKOS_FUNCTION void operator()(std::size_t column) const {
    double total = 0;
    for (std::size_t row = 0; row < everyday_rows; ++row)
      total += mask(row, column) ? x(row, column) : 0;
    sums(column) = static_cast<float>(total);
  }
};

void masked_sum(benchmark::State& state) {
  const auto x = random_array<Matrix<float>>(everyday_rows, everyday_columns);
  const Matrix<bool> mask =
      greater(random_array<Matrix<float>>(everyday_rows, everyday_columns), 0);
  const Vector<float> sums("sums", everyday_columns);
  const PlainMaskedSum plain{x, mask, Vector<float>("expected", sums.size())};
  compare_to_loop(
      state, bytes_of(x, mask), [&] { sum(x, axis(0), where(mask), out(sums)); }, sums, plain.sums,
      0.05, sums.size(), plain);
}

struct PlainArgmax {
  Matrix<float> x;
  Vector<std::int64_t> places;
  int axis;

  KOKKOS_FUNCTION void operator()(std::size_t line) const {
    const auto at = [&](std::size_t k) { return axis == 0 ? x(k, line) : x(line, k); };
    std::size_t best = 0;
    for (std::size_t k = 1; k < x.extent(axis); ++k) best = at(k) > at(best) ? k : best;
    places(line) = static_cast<std::int64_t>(best);
  }
};

template <int Axis>
void largest_places(benchmark::State& state) {
  const auto x = random_array<Matrix<float>>(everyday_rows, everyday_columns);
  const Vector<std::int64_t> places("places", x.extent(1 - Axis));
  const PlainArgmax plain{x, Vector<std::int64_t>("expected", places.size()), Axis};
  compare_to_loop(
      state, bytes_of(x, places), [&] { argmax(x, axis(Axis), out(places)); }, places, plain.places,
      0, places.size(), plain);
}

struct PlainLevelMean {
  Stack<double> x;
  Vector<double> means;

  KOKKOS_FUNCTION void operator()(std::size_t level) const {
    double total = 0;
    for (std::size_t i = 0; i < x.extent(0); ++i) {
      for (std::size_t k = 0; k < x.extent(2); ++k) total += x(i, level, k);
    }
    means(level) = total / static_cast<double>(x.extent(0) * x.extent(2));
  }
};

void level_means(benchmark::State& state) {
  const auto x = random_array<Stack<double>>(everyday_rows / 32, 72, 361);
  const Vector<double> means("means", x.extent(1));
  const PlainLevelMean plain{x, Vector<double>("expected", means.size())};
  compare_to_loop(
      state, bytes_of(x), [&] { mean(x, axis(0, 2), out(means)); }, means, plain.means, 1e-12,
      means.size(), plain);
}

struct PlainRunningSum {
  Vector<float> x, sums;

  KOKKOS_FUNCTION void operator()(std::size_t i, double& total, bool is_final) const {
    total += x(i);
    if (is_final) sums(i) = static_cast<float>(total);
  }
};

void long_running_sum(benchmark::State& state) {
  const auto x = random_array<Vector<float>>(side * side);
  const Vector<float> sums("sums", x.size());
  const PlainRunningSum plain{x, Vector<float>("expected", x.size())};
  compare(state, {.bytes = bytes_of(x, sums),
                  .kufunc = [&] { add.accumulate(x, out(sums)); },
                  .plain = [&] { Kokkos::parallel_scan("plain", x.size(), plain); },
                  .agree = [&] { return agree(sums, plain.sums, 1e-4 * side); }});
}

/// Segments of one length. It leaves out the last one, which may be too long for one thread.
struct PlainSegment {
  Vector<float> x, sums;
  std::size_t length;

  KOKKOS_FUNCTION void operator()(std::size_t segment) const {
    float total = 0;
    for (std::size_t k = 0; k < length; ++k) total += x(segment * length + k);
    sums(segment) = total;
  }
};

template <std::size_t Length>
void segment_sums(benchmark::State& state) {
  constexpr std::size_t count = everyday_size / 64;
  const auto x = random_array<Vector<float>>(everyday_size);
  const auto starts = eval(arange(count) * std::int64_t{Length});
  const Vector<float> sums("sums", count);
  const PlainSegment plain{x, Vector<float>("expected", count), Length};
  const auto loops = [&] {
    Kokkos::parallel_for("plain", count - 1, plain);
    sum(slice(x, 0, (count - 1) * Length, everyday_size), out(select(plain.sums, 0, -1)));
  };
  compare(state, {.bytes = bytes_of(x, starts, sums),
                  .kufunc = [&] { add.reduceat(x, starts, out(sums)); },
                  .plain = loops,
                  .agree = [&] { return allclose(sums, plain.sums, rtol(1e-4), atol(1e-2)); }});
}

[[maybe_unused]] const bool everyday_reduction_cases =
    add_case("masked sum, axis 0", masked_sum) && add_case("argmax, axis 0", largest_places<0>) &&
    add_case("argmax, axis 1", largest_places<1>) && add_case("mean, axes 0 and 2", level_means) &&
    add_case("cumsum, one long row", long_running_sum) &&
    add_case("reduceat, segments of 64", segment_sums<64>) &&
    add_case("reduceat, one has half", segment_sums<32>);

}  // namespace
}  // namespace kufunc::perf
