#pragma once

#include <kufunc/kufunc.hpp>

// The physics of an atmosphere's columns, which columns.py has in NumPy: once as calls on whole
// arrays, and once as one kernel with a team for each column. Levels count from the top.
namespace columns {

namespace ku = kufunc;

/// A climate code's SIMD pack, whose copy constructor is written by hand.
struct Pack {
  static constexpr int width = 8;
  double lanes[width]{};

  Pack() = default;
  KOKKOS_FUNCTION Pack(const Pack& other) {
    for (int i = 0; i < width; ++i) lanes[i] = other.lanes[i];
  }
  Pack& operator=(const Pack&) = default;
};

/// A new field of packs, seen as (columns, levels) numbers. The last pack may have lanes to spare.
template <class Space>
auto packed_field(int columns, int levels) {
  const Kokkos::View<Pack**, Kokkos::LayoutRight, Space> packs(
      "packs", columns, (levels + Pack::width - 1) / Pack::width);
  return ku::slice(ku::reshape(ku::as_scalars<double>(packs), columns, -1), 1, 0, levels);
}

inline constexpr double top = 100;  ///< the pressure above the first level, in Pa

template <class Space>
struct Atmosphere {
  using Field = decltype(packed_field<Space>(0, 0));

  Field dp, t, q;                             ///< thickness in Pa, temperature, specific humidity
  Kokkos::View<double*, Space> targets;       ///< the pressures of `aloft`
  Field p, humidity, height, aloft, coldest;  ///< the results; `coldest` has one level
};

KOKKOS_FUNCTION auto relative_humidity(auto&& p, auto&& t, auto&& q) {
  const auto celsius = ku::lazy(t) - 273.15;
  return ku::lazy(q) * p / (380.2 * ku::exp.lazy(17.67 * celsius / (celsius + 243.5)));
}

/// In metres, by the hypsometric equation.
KOKKOS_FUNCTION auto depth(auto&& dp, auto&& p, auto&& t, auto&& q) {
  return 29.27 * ku::lazy(t) * (1 + 0.61 * ku::lazy(q)) * dp / p;
}

void diagnose(auto&& exec, auto&& air) {
  const auto& [dp, t, q, targets, p, humidity, height, aloft, coldest] = air;
  ku::into(exec, p) = ku::add.accumulate(exec, dp, ku::axis(1)) - ku::lazy(dp) / 2 + top;
  ku::into(exec, humidity) = relative_humidity(p, t, q);
  const auto upwards = ku::flip(depth(dp, p, t, q), 1);
  ku::add.accumulate(exec, upwards, ku::axis(1), ku::out(ku::flip(height, 1)));
  ku::interp(exec, targets, p, t, ku::out(aloft));
  const auto level = ku::argmin(exec, t, ku::axis(1), ku::keepdims);
  ku::into(exec, coldest, ku::unchecked) = ku::take_along_axis(p, level, 1);
}

template <class Space>
struct DiagnoseColumn {
  Atmosphere<Space> air;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Space>::member_type& team) const {
    const int i = team.league_rank();
    const auto dp = ku::subview(air.dp, i);
    const auto t = ku::subview(air.t, i);
    const auto q = ku::subview(air.q, i);
    const auto p = ku::subview(air.p, i);
    ku::add.accumulate(team, dp, ku::out(p));
    team.team_barrier();
    ku::into(team, p) -= ku::lazy(dp) / 2 - double{top};
    team.team_barrier();
    ku::into(team, ku::subview(air.humidity, i)) = relative_humidity(p, t, q);
    ku::add.accumulate(team, ku::flip(depth(dp, p, t, q), 0),
                       ku::out(ku::flip(ku::subview(air.height, i), 0)));
    ku::interp(team, air.targets, p, t, ku::out(ku::subview(air.aloft, i)));
    std::int64_t level = 0;
    ku::argmin(team, t, ku::out(level));
    ku::into(team, ku::subview(air.coldest, i)) = p(level);
  }
};

template <class Space>
void diagnose_in_teams(const Space& exec, const Atmosphere<Space>& air) {
  // Every thread sets up each call, so a column of 70 levels gets no more than a warp.
  const Kokkos::TeamPolicy<Space> teams(exec, static_cast<int>(air.dp.extent(0)),
                                        ku::warp::size_on(exec));
  Kokkos::parallel_for("columns", teams, DiagnoseColumn<Space>{air});
}

}  // namespace columns
