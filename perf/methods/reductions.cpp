#include <kufunc/kufunc.hpp>

#include <string>

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

/// One index for each line, which it adds in double. A scan keeps every running sum.
template <class View>
struct PlainLines {
  View x;
  View sums;
  int axis;

  KOKKOS_FUNCTION void operator()(std::size_t line) const {
    const std::size_t last = sums.extent(axis) - 1;
    double sum = 0;
    for (std::size_t k = 0; k < x.extent(axis); ++k) {
      sum += axis == 0 ? x(k, line) : x(line, k);
      if (k + 1 < x.extent(axis) && last == 0) continue;
      (axis == 0 ? sums(Kokkos::min(k, last), line) : sums(line, Kokkos::min(k, last))) =
          static_cast<float>(sum);
    }
  }
};

/// With few lines, the plain way is a team's reduction for each.
template <class View>
struct PlainTeams {
  View x;
  View sums;
  int axis;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    const int line = team.league_rank();
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, x.extent(axis)),
        [&](std::size_t k, double& sum) { sum += axis == 0 ? x(k, line) : x(line, k); }, total);
    if (team.team_rank() == 0)
      (axis == 0 ? sums(0, line) : sums(line, 0)) = static_cast<float>(total);
  }
};

struct SumFold {
  Vector<float> x;
  KOKKOS_FUNCTION void operator()(std::size_t i, double& sum) const { sum += x(i); }
};

/// Terms are up to 50, and their sums wander as a square root.
double tolerance_for(std::size_t terms) { return 1e-4 * std::sqrt(static_cast<double>(terms)); }

void sum_all(benchmark::State& state) {
  const auto x = random_array<Vector<float>>(side * side);
  const Kokkos::View<float> total("total");
  const Kokkos::View<double> expected("expected");
  const auto agrees = [&] {
    double difference = 0;
    sum(subtract(total, expected), out(difference));
    return std::abs(difference) <= tolerance_for(x.size());
  };
  compare(state,
          {.bytes = bytes_of(x),
           .kufunc = [&] { sum(x, out(total)); },
           .plain = [&] { Kokkos::parallel_reduce("plain", x.size(), SumFold{x}, expected); },
           .agree = agrees});
}

template <class T>
struct PlainIntegerLines {
  Matrix<T> x;
  Vector<std::int64_t> sums;
  int axis;

  KOKKOS_FUNCTION void operator()(std::size_t line) const {
    std::int64_t sum = 0;
    for (std::size_t k = 0; k < x.extent(axis); ++k) sum += axis == 0 ? x(k, line) : x(line, k);
    sums(line) = sum;
  }
};

/// Their sums have 64 bits.
template <class T>
bool add_integers(const std::string& name, int along_axis) {
  return add_case(name + ", axis " + std::to_string(along_axis), [=](benchmark::State& state) {
    const auto x = random_array<Matrix<T>>(side, side * sizeof(float) / sizeof(T));
    const Vector<std::int64_t> sums("sums", x.extent(1 - along_axis));
    const PlainIntegerLines<T> plain{x, Vector<std::int64_t>("expected", sums.size()), along_axis};
    compare(state, {.bytes = bytes_of(x, sums),
                    .kufunc = [&] { sum(x, axis(along_axis), out(sums)); },
                    .plain = [&] { Kokkos::parallel_for("plain", sums.size(), plain); },
                    .agree = [&] { return agree(sums, plain.sums); }});
  });
}

template <class Layout, bool Scans>
void along(benchmark::State& state, std::size_t rows, std::size_t columns, int along_axis) {
  using View = Matrix<float, Layout>;
  const auto x = random_array<View>(rows, columns);
  const View sums("sums", Scans || along_axis == 1 ? rows : 1,
                  Scans || along_axis == 0 ? columns : 1);
  const View expected("expected", sums.layout());
  const std::size_t lines = x.extent(1 - along_axis);
  const auto own = [&] {
    if constexpr (Scans) {
      add.accumulate(x, axis(along_axis), out(sums));
    } else {
      sum(x, axis(along_axis), keepdims, out(sums));
    }
  };
  const auto plain = [&] {
    if (Scans || on_host || lines >= 4096)
      return Kokkos::parallel_for("plain", lines, PlainLines<View>{x, expected, along_axis});
    Kokkos::parallel_for("plain", Kokkos::TeamPolicy<>(static_cast<int>(lines), 512),
                         PlainTeams<View>{x, expected, along_axis});
  };
  compare(state, {.bytes = bytes_of(x, sums), .kufunc = own, .plain = plain, .agree = [&] {
                    return agree(sums, expected, tolerance_for(x.extent(along_axis)));
                  }});
}

template <class Layout = Kokkos::LayoutRight, bool Scans = false>
bool add_along(const std::string& name, std::size_t rows, std::size_t columns, int along_axis) {
  return add_case(name, [=](benchmark::State& state) {
    along<Layout, Scans>(state, rows, columns, along_axis);
  });
}

bool add_shapes() {
  constexpr int bits = 26;
  for (const int along_axis : {0, 1}) {
    for (int i = 0; i <= bits; ++i) {
      const std::string name =
          "sweep: sum 2^" + std::to_string(i) + " rows, axis " + std::to_string(along_axis);
      const std::size_t rows = std::size_t{1} << i;
      add_along(name, rows, (std::size_t{1} << bits) / rows, along_axis);
      add_along<Kokkos::LayoutLeft>(name + ", left", rows, (std::size_t{1} << bits) / rows,
                                    along_axis);
    }
  }
  return true;
}

constexpr std::size_t tall = side * side / 4;

[[maybe_unused]] const bool reduction_cases =
    add_case("sum, all", sum_all) && add_along("sum, axis 0", side, side, 0) &&
    add_along("sum, axis 1", side, side, 1) && add_along("sum (n, 4), axis 0", tall, 4, 0) &&
    add_along("sum (n, 4), axis 1", tall, 4, 1) && add_integers<std::int8_t>("sum int8", 0) &&
    add_integers<std::int8_t>("sum int8", 1) && add_integers<std::int32_t>("sum int32", 0) &&
    add_integers<std::int32_t>("sum int32", 1) &&
    add_along<Kokkos::LayoutRight, true>("cumsum, axis 0", side, side, 0) &&
    add_along<Kokkos::LayoutRight, true>("cumsum, axis 1", side, side, 1) &&
    add_along<Kokkos::LayoutRight, true>("cumsum (n, 4), axis 1", tall, 4, 1) &&
    add_along<Kokkos::LayoutRight, true>("cumsum, one row of 2^24", 1, 1 << 24, 1) && add_shapes();

}  // namespace
}  // namespace kufunc::perf
