// Both forms of the column job, beside a plain Kokkos loop with a thread for each column.
#include "jobs/columns.hpp"

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

using Atmosphere = columns::Atmosphere<Space>;

constexpr int column_levels = 70;
constexpr int column_targets = 16;

struct PlainColumn {
  Atmosphere air;

  KOKKOS_FUNCTION void operator()(int i) const {
    double above = 0;
    int coldest = 0;
    for (int k = 0; k < column_levels; ++k) {
      above += air.dp(i, k);
      air.p(i, k) = above - air.dp(i, k) / 2 + columns::top;
      const double celsius = air.t(i, k) - 273.15;
      air.humidity(i, k) =
          air.q(i, k) * air.p(i, k) / (380.2 * Kokkos::exp(17.67 * celsius / (celsius + 243.5)));
      if (air.t(i, k) < air.t(i, coldest)) coldest = k;
    }
    air.coldest(i, 0) = air.p(i, coldest);

    double height = 0;
    for (int k = column_levels - 1; k >= 0; --k) {
      height += 29.27 * air.t(i, k) * (1 + 0.61 * air.q(i, k)) * air.dp(i, k) / air.p(i, k);
      air.height(i, k) = height;
    }

    int k = 0;
    for (int target = 0; target < column_targets; ++target) {
      while (k < column_levels - 2 && air.p(i, k + 1) <= air.targets(target)) ++k;
      const double share = (air.targets(target) - air.p(i, k)) / (air.p(i, k + 1) - air.p(i, k));
      air.aloft(i, target) =
          air.t(i, k) + Kokkos::clamp(share, 0., 1.) * (air.t(i, k + 1) - air.t(i, k));
    }
  }
};

template <bool IsOneKernel>
void diagnose_columns(benchmark::State& state) {
  constexpr int count = side * side / 512;
  const auto field = [](int levels = column_levels) {
    return columns::packed_field<Space>(count, levels);
  };
  const auto around = [&](double middle, double scale) {
    auto values = field();
    into(values) = middle + scale * lazy(random_array<Matrix<double>>(count, column_levels));
    return values;
  };
  const Atmosphere air{around(1400, 5),
                       around(250, 0.5),
                       around(0.005, 1e-4),
                       eval(linspace(5e3, 9e4, column_targets)),
                       field(),
                       field(),
                       field(),
                       field(column_targets),
                       field(1)};
  const PlainColumn plain{{air.dp, air.t, air.q, air.targets, field(), field(), field(),
                           field(column_targets), field(1)}};
  compare(state, {.bytes = 6 * bytes_of(air.dp) + bytes_of(air.aloft),
                  .kufunc =
                      [&] {
                        if constexpr (IsOneKernel) {
                          columns::diagnose_in_teams(Space{}, air);
                        } else {
                          columns::diagnose(Space{}, air);
                        }
                      },
                  .plain = [&] { Kokkos::parallel_for("plain", count, plain); },
                  .agree =
                      [&] {
                        return allclose(air.humidity, plain.air.humidity) &&
                               allclose(air.height, plain.air.height) &&
                               allclose(air.aloft, plain.air.aloft) &&
                               allclose(air.coldest, plain.air.coldest);
                      }});
}

[[maybe_unused]] const bool column_cases =
    add_case("job: columns, whole arrays", diagnose_columns<false>) &&
    add_case("job: columns, one kernel", diagnose_columns<true>);

}  // namespace
}  // namespace kufunc::perf
