#pragma once

#include "least_squares.hpp"
#include "register_tiles.hpp"

// Householder QR in register tiles, for `qr` and for `lstsq` at full rank. It neither scales nor
// pivots. A matrix that would need that is left to the general kernels, with a NaN in its first
// result.
namespace kufunc::detail {

/// What the threads of row p of the grid read, and those of its column p.
template <int Side, int Width>
struct ReflectionLine {
  Tile<2, Side> column;
  Tile<2, Width> row;
};

/// Reflection k is I - factor v v^T, where v is `head` and then the entries below the diagonal.
struct ReflectionNote {
  double head;
  double factor;
  double diagonal;
};

/// If it `Solves`, a tile has one more column, of a right-hand side.
template <int Side, bool Solves>
struct QrTiles {
  static constexpr int width = Solves ? Side + 1 : Side;
  using Line = ReflectionLine<Side, width>;

  Records<Line> lines;
  ColumnSums<width> sums;
  Records<ReflectionNote> notes;
};

template <int Side, bool Solves, class Threads>
class TiledQr {
  using Scratch = QrTiles<Side, Solves>;
  using Row = ColumnSums<Scratch::width>::Row;
  using Column = Kokkos::Array<double, Side>;
  static constexpr int width = Scratch::width;

 public:
  /// Each column of the grid takes one right-hand side, from number `first_side` on.
  KOKKOS_FORCEINLINE_FUNCTION TiledQr(const Threads& team, const MatrixRef& a, const MatrixRef& b,
                                      int first_side, const Scratch& scratch)
      : grid_(team, a),
        scratch_(scratch),
        steps_(Kokkos::min(a.rows(), a.columns())),
        side_(first_side + grid_.column) {
    grid_.load(a, tile_);
    if constexpr (Solves) {
      KUFUNC_UNROLL
      for (int i = 0; i < Side; ++i)
        tile_[i][Side] = has_side_entry(b, i) ? b.get<double>(grid_.row_at(i), side_) : 0;
    }
    square_norm_ = scratch.sums.total(grid_, own_square_norm());
    if constexpr (Solves) has_light_row_ = has_light_row(a);
    is_in_range_ = !Kokkos::isnan(square_norm_);
    grid_.for_each_step(steps_,
                        [&](auto block, int line) { clear_column<decltype(block)::value>(line); });
    team.sync();
  }

  /// Q takes the place of the reflections, from the last one back.
  KOKKOS_FORCEINLINE_FUNCTION void store_factors(const MatrixRef& q, const MatrixRef& r) {
    grid_.template store<Triangle::upper>(tile_, r, true);
    for_each_upper(
        [&](int i, int j) { tile_[i][j] = i == j && grid_.row == grid_.column ? 1 : 0; });
    grid_.template for_each_step<false>(
        steps_, [&](auto block, int line) { extend_q<decltype(block)::value>(line); });
    grid_.store(tile_, q, is_in_range_);
  }

  /// Returns whether the solutions stand, which takes every singular value to be above `cutoff`
  /// times the largest. The Frobenius norms of R and of its inverse bound that ratio.
  KOKKOS_FORCEINLINE_FUNCTION bool store_solutions(const MatrixRef& x, double cutoff) {
    grid_.template for_each_step<false>(
        steps_, [&](auto block, int line) { substitute<decltype(block)::value>(line); });
    double square = has_light_row_ ? no_answer<double>() : 0;
    for_each_upper([&](int i, int j) { square += tile_[i][j] * tile_[i][j]; });
    // The margin allows for the rounding errors of R and of its inverse.
    constexpr double margin = 16;
    const double limit = 1 / (margin * cutoff);
    const bool stands =
        scratch_.sums.total(grid_, square) * square_norm_ < limit * limit && is_in_range_;
    KUFUNC_UNROLL
    for (int i = 0; i < Side; ++i) {
      if (has_side_entry(x, i)) x.set(grid_.row_at(i), side_, tile_[i][Side]);
    }
    return stands;
  }

 private:
  // Within these bounds, no square or product overflows, or loses digits that count.
  static constexpr double min_entry = 0x1p-200;
  static constexpr double max_entry = 0x1p200;
  static constexpr double min_square = 0x1p-700;
  /// A row with less of the sum of all squares is light.
  static constexpr double min_row_share = 0x1p-24;

  KOKKOS_FORCEINLINE_FUNCTION bool has_side_entry(const MatrixRef& sides, int i) const {
    return grid_.has_matrix && grid_.row_at(i) < sides.rows() && side_ < sides.columns();
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_upper(const Visit& visit) const {
    KUFUNC_UNROLL
    for (int entry = 0; entry < Side * Side; ++entry) {
      if (grid_.template is_in<Triangle::upper>(entry / Side, entry % Side))
        visit(entry / Side, entry % Side);
    }
  }

  /// It is NaN if an entry is out of range.
  KOKKOS_FORCEINLINE_FUNCTION double own_square_norm() const {
    double square = 0;
    bool is_in_range = true;
    KUFUNC_UNROLL
    for (int entry = 0; entry < Side * width; ++entry) {
      const double size = Kokkos::abs(tile_[entry / width][entry % width]);
      is_in_range &= size == 0 || (size > min_entry && size < max_entry);
      if (entry % width < Side) square += size * size;
    }
    return is_in_range ? square : no_answer<double>();
  }

  /// Without pivoting, the rounding errors of heavy rows would swamp such a row, as in a fit with
  /// very unequal weights.
  KOKKOS_FORCEINLINE_FUNCTION bool has_light_row(const MatrixRef& a) const {
    Row squares{};
    KUFUNC_UNROLL
    for (int entry = 0; entry < Side * Side; ++entry)
      squares[entry / Side] += squared_modulus(tile_[entry / Side][entry % Side]);
    const ThreadGrid<Side, Threads> transposed(grid_.team, a, !a.is_row_major());
    scratch_.sums.template add<0, Side>(transposed, squares);
    bool is_found = false;
    KUFUNC_UNROLL
    for (int i = 0; i < Side; ++i) {
      const double square = scratch_.sums.of(grid_.row)[i];
      is_found |= square != 0 && square < min_row_share * square_norm_;
    }
    return is_found;
  }

  /// Writes this thread's entries of the step's column to scratch, with zeros down to the diagonal.
  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION void offer_column(int line) const {
    KUFUNC_UNROLL
    for (int i = Block; i < Side; ++i)
      scratch_.lines[grid_.row].column[0][i] = i > Block || grid_.row > line ? tile_[i][Block] : 0;
  }

  /// Leaves the step's row in scratch, and the products of every column with the one that was
  /// offered. Returns this thread's entries of that.
  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION Column multiply_columns(int line) const {
    grid_.team.sync();
    Column v{};
    KUFUNC_UNROLL
    for (int i = Block; i < Side; ++i) v[i] = scratch_.lines[grid_.row].column[0][i];
    const Row products = column_products<Block, Block, width>(v, tile_);
    if (grid_.is_in_row(line)) {
      KUFUNC_UNROLL
      for (int j = Block; j < width; ++j) scratch_.lines[grid_.column].row[0][j] = tile_[Block][j];
    }
    scratch_.sums.template add<Block>(grid_, products);
    return v;
  }

  /// Follows `multiply_columns`. In its own block, it reflects the columns from `first_line` on.
  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION void reflect(int line, int first_line, Column v,
                                           const ReflectionNote& note) {
    const auto& top = scratch_.lines[grid_.column].row[0];
    if (grid_.row == line) v[Block] = note.head;
    KUFUNC_UNROLL
    for (int j = Block; j < width; ++j) {
      const double weight = (scratch_.sums.of(grid_.column)[j] + note.head * top[j]) *
                            (j > Block || grid_.column >= first_line ? note.factor : 0);
      KUFUNC_UNROLL
      for (int i = Block; i < Side; ++i) tile_[i][j] -= weight * v[i];
    }
  }

  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION void clear_column(int line) {
    if (grid_.is_in_column(line)) offer_column<Block>(line);
    const Column v = multiply_columns<Block>(line);
    const double alpha = scratch_.lines[line].row[0][Block];
    const double below = scratch_.sums.of(line)[Block];
    is_in_range_ &= below == 0 || below > min_square;
    // As in LAPACK, a column that is clear already keeps its sign.
    ReflectionNote note{0, 0, alpha};
    if (below != 0) {
      const double norm = Kokkos::copysign(Kokkos::sqrt(alpha * alpha + below), alpha);
      note = {alpha + norm, 1 / (norm * (alpha + norm)), -norm};
    }
    if (grid_.team.rank == 0) scratch_.notes[Block * grid_.size + line] = note;
    reflect<Block>(line, line + 1, v, note);
    if (grid_.row == line && grid_.column == line) tile_[Block][Block] = note.diagonal;
  }

  /// Puts a unit vector in the place of a reflection's, and applies the reflection.
  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION void extend_q(int line) {
    if (grid_.is_in_column(line)) {
      offer_column<Block>(line);
      KUFUNC_UNROLL
      for (int i = Block; i < Side; ++i) tile_[i][Block] = i == Block && grid_.row == line ? 1 : 0;
    }
    const Column v = multiply_columns<Block>(line);
    reflect<Block>(line, line, v, scratch_.notes[Block * grid_.size + line]);
  }

  /// Takes one unknown out of the rows above it. R's column then makes way for the identity's, as
  /// one more right-hand side, so that R turns into its inverse.
  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION void substitute(int line) {
    turn_ ^= 1;
    auto& column = scratch_.lines[grid_.row].column[turn_];
    auto& row = scratch_.lines[grid_.column].row[turn_];
    if (grid_.is_in_column(line)) {
      KUFUNC_UNROLL
      for (int i = 0; i <= Block; ++i) {
        column[i] = i < Block || grid_.row < line ? tile_[i][Block] : 0;
        tile_[i][Block] = i == Block && grid_.row == line ? 1 : 0;
      }
    }
    if (grid_.is_in_row(line)) {
      const double inverse = 1 / scratch_.notes[Block * grid_.size + line].diagonal;
      KUFUNC_UNROLL
      for (int j = Block; j < width; ++j)
        row[j] = tile_[Block][j] =
            j > Block || grid_.column >= line ? tile_[Block][j] * inverse : 0;
    }
    grid_.team.sync();
    const Column above = column;
    KUFUNC_UNROLL
    for (int j = Block; j < width; ++j) {
      KUFUNC_UNROLL
      for (int i = 0; i <= Block; ++i) tile_[i][j] -= above[i] * row[j];
    }
  }

  ThreadGrid<Side, Threads> grid_;
  Scratch scratch_;
  int steps_;
  int side_;
  int turn_ = 0;
  bool is_in_range_;
  bool has_light_row_ = false;  ///< among this thread's
  double square_norm_;
  Tile<Side, width> tile_;
};

/// If it `Solves`, the operands are `a`, `b` and `x`, and otherwise `a`, `q` and `r`.
template <int Side, bool Solves>
struct TiledQrRoutine {
  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& second, const MatrixRef& third,
                                              ScratchMatrix<double> lines,
                                              ScratchMatrix<double> sums,
                                              ScratchMatrix<double> notes) const {
    using Factors = TiledQr<Side, Solves, Threads>;
    const QrTiles<Side, Solves> scratch{{lines.data}, {{sums.data}}, {notes.data}};
    if constexpr (Solves) {
      const double cutoff = least_squares_cutoff(a.rows(), a.columns());
      bool stands = true;
      KUFUNC_DO_NOT_UNROLL
      for (int first = 0; first < third.columns(); first += grid_size<Side>(a.rows(), a.columns()))
        stands &= Factors(team, a, second, first, scratch).store_solutions(third, cutoff);
      if (!stands && team.rank == 0) third.set(0, 0, 0.0, false);
    } else {
      Factors(team, a, a, 0, scratch).store_factors(second, third);
    }
  }
};

}  // namespace kufunc::detail
