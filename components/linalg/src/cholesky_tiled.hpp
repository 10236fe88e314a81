#pragma once

#include "register_tiles.hpp"

namespace kufunc::detail {

/// Cholesky's factorisation in register tiles, of which only the lower triangles are used.
template <int Side>
struct TiledCholesky {
  using Line = GridLine<Side>;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& l,
                                              ScratchMatrix<double> scratch) const {
    const ThreadGrid<Side, Threads> grid(team, a);
    const Records<Line> lines{scratch.data};
    Tile<Side> tile;
    grid.template load<Triangle::lower>(a, tile);

    bool is_definite = true;
    int turn = 0;
    grid.for_each_step(a.rows(), [&](auto block, int line) {
      is_definite = step<decltype(block)::value>(grid, lines, line, turn ^= 1, tile) && is_definite;
    });
    grid.template store<Triangle::lower>(tile, l, is_definite);
  }

  /// Finishes a column, subtracts it from the later ones, and returns whether its pivot is
  /// positive.
  template <int Block, class Grid>
  KOKKOS_FORCEINLINE_FUNCTION static bool step(const Grid& grid, Records<Line> lines, int line,
                                               int turn, Tile<Side>& tile) {
    if (grid.is_in_column(line)) {
      KUFUNC_UNROLL
      for (int i = Block; i < Side; ++i) lines[grid.row].column[turn][i] = tile[i][Block];
    }
    grid.team.sync();
    const double square = lines[line].column[turn][Block];
    const double diagonal = Kokkos::sqrt(square);
    const double inverse = 1 / diagonal;
    Kokkos::Array<double, Side> across;
    KUFUNC_UNROLL
    for (int j = Block; j < Side; ++j) across[j] = lines[grid.column].column[turn][j] * inverse;
    KUFUNC_UNROLL
    for (int i = Block; i < Side; ++i) {
      const double down = lines[grid.row].column[turn][i] * inverse;
      if (grid.column == line) tile[i][Block] = i == Block && grid.row == line ? diagonal : down;
      KUFUNC_UNROLL
      for (int j = Block; j <= i; ++j) {
        if (j > Block || grid.column > line) tile[i][j] -= down * across[j];
      }
    }
    return square > 0;
  }
};

}  // namespace kufunc::detail
