// Instantiates the copies, scans and products that a kernel may call.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

namespace columns {

namespace ku = kufunc;

struct Physics {
  Kokkos::View<double**, Kokkos::LayoutRight> thickness;
  Kokkos::View<double**, Kokkos::LayoutRight> pressure;
  Kokkos::View<double**> mixing;
  Kokkos::View<double***, Kokkos::LayoutRight> tracers;
  Kokkos::View<double***, Kokkos::LayoutRight> mixed;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    const int column = team.league_rank();
    const auto dp = Kokkos::subview(thickness, column, Kokkos::ALL);
    const auto before = Kokkos::subview(tracers, column, Kokkos::ALL, Kokkos::ALL);
    const auto after = Kokkos::subview(mixed, column, Kokkos::ALL, Kokkos::ALL);
    double total = 0;
    ku::vecdot(team, dp, dp, ku::out(total));
    ku::add.accumulate(team, dp, ku::initial(total), ku::include_initial,
                       ku::out(Kokkos::subview(pressure, column, Kokkos::ALL)));
    ku::matmul(team, mixing, before, ku::out(after));
    team.team_barrier();
    ku::multiply.accumulate(team, after, ku::axis(1), ku::out(after));
    ku::copy(team, 0, ku::out(dp));
  }
};

struct Rotate {
  Kokkos::View<Kokkos::complex<float>*, Kokkos::LayoutRight> results;

  KOKKOS_FUNCTION void operator()(int i) const {
    ku::device::LocalArray<Kokkos::complex<float>, 3, 3> matrix;
    ku::device::LocalArray<Kokkos::complex<float>, 3> vector;
    ku::copy(ku::this_thread, results(i), ku::out(matrix.view()));
    ku::matvec(ku::this_thread, matrix.view(), Kokkos::subview(results, Kokkos::pair(0, 3)),
               ku::out(vector.view()));
    ku::add.accumulate(ku::this_thread, vector.view(), ku::out(vector.view()));
    ku::vecdot(ku::this_thread, vector.view(), vector.view(), ku::out(results(i)));
  }
};

void launch(const Physics& physics, const Rotate& rotate) {
  Kokkos::parallel_for(Kokkos::TeamPolicy<>(1, Kokkos::AUTO), physics);
  Kokkos::parallel_for(1, rotate);
}

}  // namespace columns
