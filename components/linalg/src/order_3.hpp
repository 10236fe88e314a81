#pragma once

#include "deflation.hpp"
#include "lines.hpp"
#include "rotation.hpp"

// The QR iteration on a real 3 x 3 matrix. It copies a block, from its larger end, to arrays whose
// subscripts are all constants, and which therefore stay in registers.
namespace kufunc::detail {

/// Left and right vectors. Those that are not wanted have no data.
using Bases3 = Kokkos::Array<ScratchMatrix<double>, 2>;

template <int Rows, int BasisCount>
struct RotateInRegisters {
  double (*vectors)[Rows][3];

  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] bool is_left, [[maybe_unused]] int j,
                                              [[maybe_unused]] int k,
                                              [[maybe_unused]] const Rotation& rotation) const {
    if constexpr (BasisCount > 0) {
      auto& basis = vectors[is_left ? 0 : BasisCount - 1];
      KUFUNC_UNROLL
      for (int i = 0; i < 3; ++i) rotation.apply(basis[j][i], basis[k][i]);
    }
  }
};

/// Sweeps a block of `Rows` until it splits, and returns whether it did.
template <template <class> class Method, int Rows, int BasisCount>
KOKKOS_FORCEINLINE_FUNCTION bool split_in_registers(double* d, double* e, int first,
                                                    const Bases3& bases) {
  const int last = first + Rows - 1;
  const UnreducedBlock stored(d, e, first, last, Kokkos::abs(d[first]) < Kokkos::abs(d[last]));
  double own_d[Rows];
  double own_e[Rows - 1];
  double vectors[BasisCount > 0 ? BasisCount : 1][Rows][3];
  const auto for_each_number = [&](const auto& visit) {
    KUFUNC_UNROLL
    for (int k = 0; k < Rows; ++k) {
      visit(stored.d(k), own_d[k]);
      if (k + 1 < Rows) visit(stored.e(k), own_e[k]);
      KUFUNC_UNROLL
      for (int n = 0; n < 3 * BasisCount; ++n) {
        // A block that is numbered from its last row is upper bidiagonal only when transposed.
        const bool is_right = BasisCount == 2 && (n >= 3) != stored.is_reversed();
        visit((is_right ? bases[1] : bases[0])[stored.row(k)][n % 3], vectors[n / 3][k][n % 3]);
      }
    }
  };
  for_each_number([](const double& kept, double& own) { own = kept; });

  const RotateInRegisters<Rows, BasisCount> rotate{vectors};
  Method<RotateInRegisters<Rows, BasisCount>> method(rotate);
  const UnreducedBlock block(own_d, own_e, 0, Rows - 1, false);
  int sweeps_left = Deflation::sweeps_per_value * Rows;
  KUFUNC_DO_NOT_UNROLL
  while (!method.split(block) && --sweeps_left >= 0) method.sweep(block);

  for_each_number([](double& kept, const double& own) { kept = own; });
  return sweeps_left >= 0;
}

/// Returns whether the matrix has become diagonal.
template <template <class> class Method, int BasisCount>
KOKKOS_FORCEINLINE_FUNCTION bool diagonalise_order_3(double* d, double* e, const Bases3& bases) {
  if (e[0] != 0 && e[1] != 0 && !split_in_registers<Method, 3, BasisCount>(d, e, 0, bases))
    return false;
  const int first = e[0] != 0 ? 0 : 1;
  return e[first] == 0 || split_in_registers<Method, 2, BasisCount>(d, e, first, bases);
}

}  // namespace kufunc::detail
