#include <kufunc/kufunc.hpp>

#include <limits>

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

/// A thread takes one line in two passes, and skips NaNs.
struct PlainMoments {
  Matrix<float> x;
  Vector<float> results;
  int axis;
  bool is_variance;

  KOKKOS_FUNCTION double mean_about(std::size_t line, double centre, bool squares) const {
    double total = 0;
    double count = 0;
    for (std::size_t k = 0; k < x.extent(axis); ++k) {
      const double deviation = (axis == 0 ? x(k, line) : x(line, k)) - centre;
      if (Kokkos::isnan(deviation)) continue;
      total += squares ? deviation * deviation : deviation;
      ++count;
    }
    return total / count;
  }

  KOKKOS_FUNCTION void operator()(std::size_t line) const {
    const double centre = mean_about(line, 0, false);
    results(line) = static_cast<float>(is_variance ? mean_about(line, centre, true) : centre);
  }
};

template <bool IsVariance, bool SkipsNan, int Axis>
void moments(benchmark::State& state) {
  const auto x = random_array<Matrix<float>>(side, side);
  if constexpr (SkipsNan) into(x, where(lazy(x) > 40)) = std::numeric_limits<float>::quiet_NaN();
  const Vector<float> results("results", side);
  const PlainMoments plain{x, Vector<float>("expected", side), Axis, IsVariance};
  const auto call = [&](const auto&... options) {
    if constexpr (IsVariance) {
      var(x, axis(Axis), out(results), options...);
    } else {
      mean(x, axis(Axis), out(results), options...);
    }
  };
  compare(state, {.bytes = bytes_of(x, results),
                  .kufunc =
                      [&] {
                        if constexpr (SkipsNan) {
                          call(skip_nan);
                        } else {
                          call();
                        }
                      },
                  .plain = [&] { Kokkos::parallel_for("plain", side, plain); },
                  .agree = [&] { return agree(results, plain.results, 1e-3); }});
}

template <class T, class Draw>
struct PlainDraws {
  Vector<T> values;

  KOKKOS_FUNCTION void operator()(std::size_t i) const { values(i) = Draw{}(random::Key(1), i); }
};

template <class T, bool IsNormal>
void draws(benchmark::State& state) {
  using Draw = std::conditional_t<IsNormal, random::op::normal<T>, random::op::uniform<T>>;
  const Vector<T> values("values", side * side);
  const PlainDraws<T, Draw> plain{Vector<T>("expected", values.size())};
  compare(state, {.bytes = bytes_of(values),
                  .kufunc =
                      [&] {
                        if constexpr (IsNormal) {
                          into(values) = random::normal<T>(random::Key(1), arange(values.size()));
                        } else {
                          into(values) = random::uniform<T>(random::Key(1), arange(values.size()));
                        }
                      },
                  .plain = [&] { Kokkos::parallel_for("plain", values.size(), plain); },
                  .agree = [&] { return agree(values, plain.values); }});
}

[[maybe_unused]] const bool statistics_cases =
    add_case("var, axis 0", moments<true, false, 0>) &&
    add_case("var, axis 1", moments<true, false, 1>) &&
    add_case("var, skip_nan, axis 0", moments<true, true, 0>) &&
    add_case("mean, skip_nan, axis 0", moments<false, true, 0>) &&
    add_case("mean, skip_nan, axis 1", moments<false, true, 1>) &&
    add_case("random uniform float32", draws<float, false>) &&
    add_case("random normal float64", draws<double, true>, few_rounds);

}  // namespace
}  // namespace kufunc::perf
