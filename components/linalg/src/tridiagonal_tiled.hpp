#pragma once

#include "iteration_pass.hpp"
#include "reflector.hpp"
#include "register_tiles.hpp"

// What Tridiagonal does, for a real matrix in register tiles, as the first of `eigh`'s passes.
//
// Registers cannot be swapped by a run-time index, so the pivots stay where they are. Each
// reflection clears a column but for its largest entry, whose row names the next column. The
// tridiagonal matrix has its rows in that order.
namespace kufunc::detail {

template <int Side>
struct TridiagonalTiles {
  /// One thread's entries of a column, with zeros in the rows that are finished.
  struct Offer {
    Kokkos::Array<double, Side> entries;
    double square;
    int best_key;  ///< or -1 if all rows are finished
  };

  struct Step {
    double tau;
    GridSlot column;
  };

  Records<Offer> offers;  ///< one for each row of the grid
  ColumnSums<Side + 1> sums;
  Records<Step> steps;
};

template <int Side, class Threads>
class TiledTridiagonal {
  using Scratch = TridiagonalTiles<Side>;
  using Line = Kokkos::Array<double, Side>;
  using Products = ColumnSums<Side + 1>::Row;
  static constexpr int slot_mask = (Side << GridSlot::line_bits) - 1;

 public:
  /// Reads the lower triangle, and leaves the diagonals and the scale in the checkpoint. If it
  /// `has_vectors`, it leaves Q there too.
  KOKKOS_FORCEINLINE_FUNCTION TiledTridiagonal(const Threads& team, const MatrixRef& a,
                                               const Checkpoints& kept, bool has_vectors,
                                               const Scratch& scratch)
      : grid_(team, a, false),
        scratch_(scratch),
        n_(a.rows()),
        diagonals_(kept.numbers(team.slice)),
        vectors_(has_vectors ? kept.vectors<double>(team.slice) : nullptr) {
    const double scale = load(a);
    if (team.rank == 0) kept.scale(team.slice) = scale;
    GridSlot column;
    KUFUNC_DO_NOT_UNROLL
    for (int k = 0; k < n_; ++k) column = reflect(k, column);
    if (has_vectors) form_q();
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool has_row(int i) const {
    return grid_.has_matrix && grid_.row_at(i) < n_;
  }

  /// Calls `visit(entry of the tile, row, column)` for those within the matrix.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_entry(const Visit& visit) {
    KUFUNC_UNROLL
    for (int entry = 0; entry < Side * Side; ++entry) {
      const int i = entry / Side;
      const int j = entry % Side;
      if (has_row(i) && grid_.column_at(j) < n_)
        visit(tile_[i][j], grid_.row_at(i), grid_.column_at(j));
    }
  }

  /// Returns the scale, or NaN if an entry is not finite.
  KOKKOS_FORCEINLINE_FUNCTION double load(const MatrixRef& a) {
    grid_.load_symmetric(a, tile_);
    double largest = 0;
    KUFUNC_UNROLL
    for (int i = 0; i < Side; ++i) {
      open_rows_ |= has_row(i) ? 1U << i : 0;
      KUFUNC_UNROLL
      for (int j = 0; j < Side; ++j) largest = larger_or_nan(largest, Kokkos::abs(tile_[i][j]));
    }
    largest =
        scratch_.sums.total(grid_, largest, [](double x, double y) { return larger_or_nan(x, y); });
    const double scale = scale_for(largest);
    KUFUNC_UNROLL
    for (int entry = 0; entry < Side * Side; ++entry) tile_[entry / Side][entry % Side] *= scale;
    return Kokkos::isfinite(largest) ? scale : no_answer<double>();
  }

  /// Orders entries by their leading bits, and then by their slots. Any of the nearly largest will
  /// do as the pivot, and integers compare far faster.
  KOKKOS_FORCEINLINE_FUNCTION static int key_of(double entry, GridSlot slot) {
    const auto leading = static_cast<int>(Kokkos::bit_cast<std::int64_t>(entry) >> 32);
    return (leading & (INT32_MAX - slot_mask)) | (slot_mask - slot.number);
  }

  /// Writes this thread's entries of a column to scratch, and its diagonal entry, if it has that.
  KOKKOS_FORCEINLINE_FUNCTION void offer_column(int k, GridSlot column) const {
    auto& offer = scratch_.offers[grid_.row];
    KUFUNC_UNROLL
    for (int j = 0; j < Side; ++j) {
      // With a comparison, the compiler would index the tile at run time, and keep it in memory.
      if ((1U << column.block() >> j & 1U) == 0) continue;
      KUFUNC_UNROLL
      for (int i = 0; i < Side; ++i) offer.entries[i] = tile_[i][j];
    }
    if (grid_.row == column.line()) diagonals_[k] = offer.entries[column.block()];
    double square = 0;
    int best_key = -1;
    KUFUNC_UNROLL
    for (int i = 0; i < Side; ++i) {
      const bool is_open = (open_rows_ >> i & 1U) != 0;
      const double entry = offer.entries[i] = is_open ? offer.entries[i] : 0;
      square += entry * entry;
      if (is_open) best_key = Kokkos::max(best_key, key_of(entry, GridSlot::of(i, grid_.row)));
    }
    offer.square = square;
    offer.best_key = best_key;
  }

  KOKKOS_FORCEINLINE_FUNCTION Reflector<double> choose_reflector(GridSlot& pivot) const {
    double square = 0;
    int best_key = -1;
    KUFUNC_UNROLL_BY(4)
    for (int line = 0; line < grid_.size; ++line) {
      square += scratch_.offers[line].square;
      best_key = Kokkos::max(best_key, scratch_.offers[line].best_key);
    }
    pivot = {~best_key & slot_mask};
    return {scratch_.offers[pivot.line()].entries[pivot.block()], square, [&] {
              return sum_of(0, grid_.size * Side, [&](int i) {
                return squared_modulus(scaled_up(scratch_.offers[i / Side].entries[i % Side]));
              });
            }};
  }

  /// Returns the next column.
  KOKKOS_FORCEINLINE_FUNCTION GridSlot reflect(int k, GridSlot column) {
    if (grid_.row == column.line()) open_rows_ &= ~(1U << column.block());
    if (grid_.is_in_column(column.line())) offer_column(k, column);
    grid_.team.sync();
    GridSlot pivot;
    const Reflector<double> reflector = choose_reflector(pivot);
    const double tau = reflector.tau();
    if (grid_.team.rank == 0) {
      diagonals_[n_ + k] = k + 1 < n_ ? reflector.beta() : 0;
      scratch_.steps[k] = {tau, column};
    }
    const auto entry_of_v = [&](int line, int block) {
      const double element = reflector.element(scratch_.offers[line].entries[block]);
      return GridSlot::of(block, line).number == pivot.number ? 1 : element;
    };

    Line down;
    Line across;
    KUFUNC_UNROLL
    for (int i = 0; i < Side; ++i) {
      down[i] = entry_of_v(grid_.row, i);
      across[i] = entry_of_v(grid_.column, i);
    }
    KUFUNC_DO_NOT_UNROLL
    for (int i = grid_.column; vectors_ != nullptr && has_row(i); i += grid_.size)
      vectors_[k * n_ + grid_.row_at(i)] = entry_of_v(grid_.row, i);
    // The last of these gives v^T A v.
    Products products = column_products<0, 0, Side + 1>(down, tile_);
    KUFUNC_UNROLL
    for (int j = 0; j < Side; ++j) products[Side] += products[j] * across[j];
    scratch_.sums.template add<0>(grid_, products);

    const double correction = scratch_.sums.total_of_last(grid_) * tau * tau * -0.5;
    Line w_down;
    KUFUNC_UNROLL
    for (int i = 0; i < Side; ++i)
      w_down[i] = tau * scratch_.sums.of(grid_.row)[i] + correction * down[i];
    KUFUNC_UNROLL
    for (int j = 0; j < Side; ++j) {
      const double w = tau * scratch_.sums.of(grid_.column)[j] + correction * across[j];
      KUFUNC_UNROLL
      for (int i = 0; i < Side; ++i)
        tile_[i][j] = tile_[i][j] - down[i] * w - w_down[i] * across[j];
    }
    return pivot;
  }

  KOKKOS_FORCEINLINE_FUNCTION Line load_vector(int k) const {
    Line v;
    KUFUNC_UNROLL
    for (int i = 0; i < Side; ++i)
      v[i] = k >= 0 && has_row(i) ? vectors_[k * n_ + grid_.row_at(i)] : 0;
    return v;
  }

  /// Applies the reflections, from the last back, to the permutation of the columns. Each leaves
  /// the earlier columns as they are. Q then takes the place of their vectors.
  KOKKOS_FORCEINLINE_FUNCTION void form_q() {
    tile_ = {};
    for_each_entry([&](double& entry, int i, int j) {
      const GridSlot column = scratch_.steps[j].column;
      entry = column.block() * grid_.size + column.line() == i ? 1 : 0;
    });
    Line next = load_vector(n_ - 2);
    grid_.template for_each_step<false>(n_ - 1, [&](auto block, int line) {
      constexpr int first = decltype(block)::value;
      const int k = first * grid_.size + line;
      const Line v = next;
      next = load_vector(k - 1);
      scratch_.sums.template add<first, Side>(grid_, column_products<0, first, Side + 1>(v, tile_));
      KUFUNC_UNROLL
      for (int j = first; j < Side; ++j) {
        const double weight = scratch_.steps[k].tau * scratch_.sums.of(grid_.column)[j];
        KUFUNC_UNROLL
        for (int i = 0; i < Side; ++i) tile_[i][j] -= weight * v[i];
      }
    });
    for_each_entry([&](double entry, int i, int j) { vectors_[j * n_ + i] = entry; });
  }

  ThreadGrid<Side, Threads> grid_;
  Scratch scratch_;
  int n_;
  double* diagonals_;
  double* vectors_;
  unsigned open_rows_ = 0;  ///< has a bit for each row of the tile that is not finished
  Tile<Side> tile_{};
};

template <int Side>
struct TiledTridiagonalRoutine {
  Checkpoints kept;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& /*w*/, const MatrixRef& v,
                                              ScratchMatrix<double> offers,
                                              ScratchMatrix<double> sums,
                                              ScratchMatrix<double> steps) const {
    const TiledTridiagonal<Side, Threads> reduced(team, a, kept, v.rows() > 0,
                                                  {{offers.data}, {{sums.data}}, {steps.data}});
  }
};

}  // namespace kufunc::detail
