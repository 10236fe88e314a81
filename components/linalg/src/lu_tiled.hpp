#pragma once

#include <kufunc/backend/tuning/linalg_tuning.hpp>

#include "determinant.hpp"
#include "register_tiles.hpp"

// Gaussian elimination with partial pivoting, in register tiles.
namespace kufunc::detail {

/// What is known of row k once step k is done.
struct PivotNote {
  double pivot;
  double reciprocal;  ///< of the pivot times its `division_scale`, or 0 if it is zero
  int swapped_row;
  int original_row;
};

template <int Side, class Threads>
class TiledLu {
  using Line = GridLine<Side>;
  static constexpr int sides_at_once = DeviceLinalgTuning::Tiles::right_sides;
  using Sides = Tile<Side, sides_at_once>;
  // The buffers of a Line's row, in a step of the elimination.
  enum : std::uint8_t { diagonal_row, pivot_row };

 public:
  KOKKOS_FORCEINLINE_FUNCTION TiledLu(const Threads& team, const MatrixRef& a, Records<Line> lines,
                                      Records<PivotNote> notes)
      : grid_(team, a), lines_(lines), notes_(notes), n_(a.rows()) {
    grid_.load(a, tile_);
    for (int k = team.rank; k < n_; k += team.size) notes[k].original_row = k;
    grid_.for_each_step(n_, [&](auto block, int line) { eliminate<decltype(block)::value>(line); });
    team.sync();
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_determinant(bool as_logarithm, const MatrixRef& first,
                                                     const MatrixRef& second) const {
    if (grid_.team.rank != 0) return;
    Determinant<double> product;
    for (int k = 0; k < n_; ++k) product.multiply(notes_[k].pivot, notes_[k].swapped_row != k);
    product.write(as_logarithm, first, second);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_factors(const MatrixRef& factors,
                                                 const MatrixRef& pivots) const {
    for (int k = grid_.team.rank; k < n_; k += grid_.team.size)
      pivots.pivot(k) = notes_[k].swapped_row;
    // A NaN anywhere reaches the last pivot.
    grid_.store(tile_, factors, !Kokkos::isnan(notes_[n_ - 1].pivot));
  }

  /// The right-hand sides are dealt to the grid as the matrix is, a few to each thread at a time.
  /// If it `inverts`, they are the identity's columns.
  KOKKOS_FORCEINLINE_FUNCTION void solve(bool inverts, const MatrixRef& b, const MatrixRef& x) {
    KUFUNC_DO_NOT_UNROLL
    for (int first = 0; first < x.columns(); first += sides_at_once * grid_.size) {
      Sides sides{};
      const auto for_each_entry = [&](const auto& visit) {
        KUFUNC_UNROLL
        for (int entry = 0; entry < Side * sides_at_once; ++entry) {
          const int i = entry / sides_at_once;
          const int j = entry % sides_at_once;
          const int column = first + grid_.column_at(j);
          if (grid_.has_matrix && grid_.row_at(i) < n_ && column < x.columns())
            visit(sides[i][j], grid_.row_at(i), column);
        }
      };
      for_each_entry([&](double& entry, int row, int column) {
        const int original = notes_[row].original_row;
        entry = inverts ? double(original == column) : b.get<double>(original, column);
      });
      grid_.for_each_step(
          n_, [&](auto block, int line) { substitute<true, decltype(block)::value>(line, sides); });
      grid_.template for_each_step<false>(n_, [&](auto block, int line) {
        substitute<false, decltype(block)::value>(line, sides);
      });
      for_each_entry(
          [&](double entry, int row, int column) { x.set(row, column, entry, !is_singular_); });
    }
  }

 private:
  /// An entry of a column.
  struct Candidate : GridSlot {
    double value;

    /// The first of the largest wins.
    KOKKOS_FORCEINLINE_FUNCTION void consider(const Candidate& other) {
      const bool wins_tie = Kokkos::abs(other.value) >= Kokkos::abs(value);
      const bool is_larger = Kokkos::abs(other.value) > Kokkos::abs(value);
      const bool wins = other.number < number ? wins_tie : is_larger;
      value = wins ? other.value : value;
      number = wins ? other.number : number;
    }
  };

  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(int line) {
    turn_ ^= 1;
    if (grid_.is_in_column(line)) offer_column<Block>(line);
    if (grid_.is_in_row(line)) lines_[grid_.column].row[diagonal_row] = tile_[Block];
    grid_.team.sync();

    // The search starts on the diagonal, which a column of zeros or NaNs therefore leaves in place.
    const double diagonal = lines_[line].column[turn_][Block];
    Candidate best{GridSlot::of(Block, line), diagonal};
    // Offers are compared in pairs, so that most comparisons need not wait for each other.
    KUFUNC_DO_NOT_UNROLL
    for (int first = 0; first < grid_.size; first += 4) {
      const auto better_of_two = [&](int other) {
        const auto offer = [&](int i) {
          const Line& offered = lines_[Kokkos::min(i, grid_.size - 1)];
          return Candidate{offered.candidate_slot, offered.candidate};
        };
        Candidate better = offer(other);
        better.consider(offer(other + 1));
        return better;
      };
      Candidate better = better_of_two(first);
      better.consider(better_of_two(first + 2));
      best.consider(better);
    }
    if (grid_.is_in_row(best.line())) give_up_row<Block>(best.block());
    const double scale = division_scale(best.value);
    const double reciprocal = best.value == 0 ? 0 : 1 / (best.value * scale);
    is_singular_ = is_singular_ || best.value == 0;
    if (grid_.team.rank == 0) {
      const int row = best.block() * grid_.size + best.line();
      PivotNote& note = notes_[Block * grid_.size + line];
      Kokkos::kokkos_swap(note.original_row, notes_[row].original_row);
      note = {best.value, reciprocal, row, note.original_row};
      if (best.number != GridSlot::of(Block, line).number)
        lines_[best.line()].column[turn_][best.block()] = diagonal;
    }
    grid_.team.sync();
    subtract_pivot_row<Block>(line, scale, reciprocal);
  }

  /// Writes the step's column to scratch, with this thread's best pivot.
  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION void offer_column(int line) const {
    Line& own = lines_[grid_.row];
    // Rows beyond the matrix hold only zeros and NaNs, and neither is offered.
    Candidate best{GridSlot::of(Side, 0), 0};
    KUFUNC_UNROLL
    for (int i = Block; i < Side; ++i) {
      const double value = own.column[turn_][i] = tile_[i][Block];
      if ((i > Block || grid_.row > line) && Kokkos::abs(value) > Kokkos::abs(best.value))
        best = {GridSlot::of(i, grid_.row), value};
    }
    own.candidate = best.value;
    own.candidate_slot = {best.number};
  }

  /// Writes the pivot's row to scratch, and takes the diagonal's row in its place.
  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION void give_up_row(int block) {
    Line& own = lines_[grid_.column];
    KUFUNC_UNROLL
    for (int i = Block; i < Side; ++i) {
      // With a comparison, the compiler would index the tile by `block`, and keep it in memory.
      if ((1U << block >> i & 1U) == 0) continue;
      own.row[pivot_row] = tile_[i];
      tile_[i] = own.row[diagonal_row];
    }
  }

  template <int Block>
  KOKKOS_FORCEINLINE_FUNCTION void subtract_pivot_row(int line, double scale, double reciprocal) {
    Kokkos::Array<double, Side> top = lines_[grid_.column].row[pivot_row];
    if (grid_.row == line) tile_[Block] = top;
    // No multiplier is infinite, so this leaves the finished columns as they are.
    if (grid_.column <= line) top[Block] = 0;
    Kokkos::Array<double, Side> down = lines_[grid_.row].column[turn_];
    if (scale != 1) [[unlikely]] {
      KUFUNC_UNROLL
      for (int i = Block; i < Side; ++i) down[i] *= scale;
    }
    KUFUNC_UNROLL
    for (int i = Block; i < Side; ++i) {
      if (i == Block && grid_.row <= line) continue;
      const double multiplier = down[i] * reciprocal;
      if (grid_.column == line) tile_[i][Block] = multiplier;
      KUFUNC_UNROLL
      for (int j = Block; j < Side; ++j) tile_[i][j] -= multiplier * top[j];
    }
  }

  /// Takes one unknown out of the rows below it, by L, or out of those above it, by U.
  template <bool IsForward, int Block>
  KOKKOS_FORCEINLINE_FUNCTION void substitute(int line, Sides& sides) {
    constexpr int begin = IsForward ? Block : 0;
    constexpr int end = IsForward ? Side : Block + 1;
    turn_ ^= 1;
    if (grid_.is_in_column(line)) {
      KUFUNC_UNROLL
      for (int i = begin; i < end; ++i) lines_[grid_.row].column[turn_][i] = tile_[i][Block];
    }
    if (grid_.is_in_row(line)) {
      const PivotNote& note = notes_[Block * grid_.size + line];
      KUFUNC_UNROLL
      for (int j = 0; j < sides_at_once; ++j) {
        double& unknown = sides[Block][j];
        if (!IsForward) unknown = unknown * division_scale(note.pivot) * note.reciprocal;
        lines_[grid_.column].row[turn_][j] = unknown;
      }
    }
    grid_.team.sync();
    KUFUNC_UNROLL
    for (int i = begin; i < end; ++i) {
      if (i == Block && (IsForward ? grid_.row <= line : grid_.row >= line)) continue;
      KUFUNC_UNROLL
      for (int j = 0; j < sides_at_once; ++j)
        sides[i][j] -= lines_[grid_.row].column[turn_][i] * lines_[grid_.column].row[turn_][j];
    }
  }

  ThreadGrid<Side, Threads> grid_;
  Records<Line> lines_;
  Records<PivotNote> notes_;
  int n_;
  int turn_ = 0;
  bool is_singular_ = false;
  Tile<Side> tile_;
};

/// If it `Solves`, the operands are `a`, `b` and `x`, and otherwise `a` and up to two outputs.
template <int Side, bool Solves>
struct TiledLuRoutine {
  Lu routine;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& second, const MatrixRef& third,
                                              ScratchMatrix<double> lines,
                                              ScratchMatrix<double> notes) const {
    TiledLu<Side, Threads> lu(team, a, {lines.data}, {notes.data});
    if constexpr (Solves) {
      lu.solve(routine == Lu::inv, second, third);
    } else if (routine == Lu::factor) {
      lu.store_factors(second, third);
    } else {
      lu.store_determinant(routine == Lu::slogdet, second, third);
    }
  }
};

}  // namespace kufunc::detail
