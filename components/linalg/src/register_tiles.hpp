#pragma once

#include <utility>

#include "sub_team.hpp"

// A real matrix in the registers of a square grid of threads, which hold far more than a team's
// scratch. Entries are dealt cyclically, so that all threads have work until the last steps. With a
// grid of 4 x 4, the thread in row 1 and column 2 has the *tile* of rows 1, 5, 9... and columns 2,
// 6, 10...
//
// A step passes one row and one column through scratch, and each value that a thread loads from
// there serves a whole row or column of its tile. Registers cannot be indexed at run time, so the
// steps are compiled once for each *block*, which is the index in a tile of their row and column.
namespace kufunc::detail {

template <int Rows, int Columns = Rows>
using Tile = Kokkos::Array<Kokkos::Array<double, Columns>, Rows>;

/// A thread's share of v^T A, from a row and a column of its tile on. Other products are zero.
template <int FirstRow, int FirstColumn, int Width, std::size_t Rows, class OwnTile>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, Width> column_products(
    const Kokkos::Array<double, Rows>& v, const OwnTile& tile) {
  Kokkos::Array<double, Width> products{};
  KUFUNC_UNROLL
  for (int i = FirstRow; i < int{Rows}; ++i) {
    KUFUNC_UNROLL
    for (int j = FirstColumn; j < int{OwnTile::value_type::size()}; ++j)
      products[j] += v[i] * tile[i][j];
  }
  return products;
}

/// A row's block and line, in one number that orders as the rows do.
struct GridSlot {
  static constexpr int line_bits = 5;

  int number = 0;

  KOKKOS_FORCEINLINE_FUNCTION static GridSlot of(int block, int line) {
    return {block << line_bits | line};
  }
  KOKKOS_FORCEINLINE_FUNCTION int block() const { return number >> line_bits; }
  KOKKOS_FORCEINLINE_FUNCTION int line() const { return number & ((1 << line_bits) - 1); }
};

/// What the threads of row p of the grid read, and those of its column p. Steps use the two buffers
/// in turn, so that one step's stores need not wait for the loads of the step before.
template <int Side>
struct GridLine {
  Tile<2, Side> column;
  Tile<2, Side> row;
  double candidate;  ///< for a pivot
  GridSlot candidate_slot;
};

enum class Triangle : std::uint8_t { both, lower, upper };

template <int Side>
KOKKOS_FORCEINLINE_FUNCTION int grid_size(int rows, int columns) {
  return (Kokkos::max(rows, columns) + Side - 1) / Side;
}

template <int Side, class Threads>
struct ThreadGrid {
  const Threads& team;
  int size;
  bool has_matrix;  ///< a thread without one reads another's scratch, and writes nothing
  int row;
  int column;
  int row_step;  ///< from one row's ranks to the next one's

  /// Neighbouring threads get neighbouring entries of `like`.
  KOKKOS_FORCEINLINE_FUNCTION ThreadGrid(const Threads& threads, const MatrixRef& like)
      : ThreadGrid(threads, like, like.is_row_major()) {}

  KOKKOS_FORCEINLINE_FUNCTION ThreadGrid(const Threads& threads, const MatrixRef& like,
                                         bool by_rows)
      : team(threads),
        size(grid_size<Side>(like.rows(), like.columns())),
        has_matrix(threads.rank != idle_rank),
        row(has_matrix ? threads.rank / size : 0),
        column(has_matrix ? threads.rank % size : 0),
        row_step(by_rows ? size : 1) {
    if (!by_rows) Kokkos::kokkos_swap(row, column);
  }

  KOKKOS_FORCEINLINE_FUNCTION int row_at(int i) const { return row + size * i; }
  KOKKOS_FORCEINLINE_FUNCTION int column_at(int j) const { return column + size * j; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_in_row(int line) const { return has_matrix && row == line; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_in_column(int line) const {
    return has_matrix && column == line;
  }

  /// Each triangle includes the diagonal.
  template <Triangle Part>
  KOKKOS_FORCEINLINE_FUNCTION bool is_in(int i, int j) const {
    if (Part == Triangle::lower) return j < i || (j == i && column <= row);
    return Part == Triangle::both || j > i || (j == i && column >= row);
  }

  /// Entries beyond the matrix, or outside its `Part`, become zero.
  template <Triangle Part = Triangle::both, class OwnTile>
  KOKKOS_FORCEINLINE_FUNCTION void load(const MatrixRef& input, OwnTile& tile) const {
    for_each_entry(input, [&](int i, int j, const auto* entry, bool exists) {
      tile[i][j] = exists && is_in<Part>(i, j) ? *entry : 0;
    });
  }

  /// Reads only the lower triangle.
  KOKKOS_FORCEINLINE_FUNCTION void load_symmetric(const MatrixRef& input, Tile<Side>& tile) const {
    load<Triangle::lower>(input, tile);
    for_each_entry(input.transposed(), [&](int i, int j, const auto* entry, bool exists) {
      if (exists && !is_in<Triangle::lower>(i, j)) tile[i][j] = *entry;
    });
  }

  /// Writes NaN unless `has_answer`. It writes zeros outside the matrix's `Part`.
  template <Triangle Part = Triangle::both>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Tile<Side>& tile, const MatrixRef& output,
                                         bool has_answer) const {
    for_each_entry(output, [&](int i, int j, auto* entry, bool exists) {
      if (exists) set_result(*entry, is_in<Part>(i, j) ? tile[i][j] : 0, has_answer);
    });
  }

  /// Calls `step(block, line)` for each k = block * size + line below n. The block is a constant.
  template <bool IsForward = true, class Step>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_step(int n, const Step& step) const {
    for_each_step<IsForward>(n, step, std::make_integer_sequence<int, Side>{});
  }

 private:
  /// Calls `visit(i, j, address, exists)`. The addresses are stepped outside the caller's tests,
  /// which leaves it too little to need branches.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_entry(const MatrixRef& matrix,
                                                  const Visit& visit) const {
    const int rows = has_matrix ? matrix.rows() : 0;
    matrix.with_address(row, column, [&](auto* first, std::size_t down, std::size_t across) {
      KUFUNC_UNROLL
      for (int i = 0; i < Side; ++i, first += down * static_cast<unsigned>(size)) {
        auto* entry = first;
        const int columns = row_at(i) < rows ? matrix.columns() : 0;
        KUFUNC_UNROLL
        for (int j = 0; j < Side; ++j, entry += across * static_cast<unsigned>(size))
          visit(i, j, entry, column_at(j) < columns);
      }
    });
  }

  template <bool IsForward, class Step, int... Number>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_step(
      int n, const Step& step, std::integer_sequence<int, Number...> /*blocks*/) const {
    const auto take_steps = [&](auto block) {
      const int lines = Kokkos::min(size, n - decltype(block)::value * size);
      KUFUNC_DO_NOT_UNROLL
      for (int line = 0; line < lines; ++line) step(block, IsForward ? line : lines - 1 - line);
    };
    (take_steps(std::integral_constant<int, (IsForward ? Number : Side - 1 - Number)>{}), ...);
  }
};

/// Scratch for `count` records, as the rows of a ScratchMatrix.
template <class Record>
Shape records_shape(std::int64_t count) {
  return padded_shape(count, sizeof(Record) / sizeof(double));
}

template <class Record>
struct Records {
  double* data;

  KOKKOS_FORCEINLINE_FUNCTION Record& operator[](int i) const {
    const int offset = i * int{sizeof(Record) / sizeof(double) | 1};
    return *reinterpret_cast<Record*>(data + offset);
  }
};

/// Adds up a row of numbers from each thread, in each column of a grid.
template <int Width>
struct ColumnSums {
  using Row = Kokkos::Array<double, Width>;

  Records<Row> rows;  ///< the sums of each column, and then each thread's terms

  static Shape shape(std::int64_t grid_size) {
    return records_shape<Row>(grid_size * (grid_size + 1));
  }

  KOKKOS_FORCEINLINE_FUNCTION const Row& of(int column) const { return rows[column]; }

  struct Plus {
    KOKKOS_FORCEINLINE_FUNCTION double operator()(double x, double y) const { return x + y; }
  };

  /// Takes the entries from `First` up to `End`, and has two barriers.
  template <int First, int End = Width, class Grid, class Combine = Plus>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Grid& grid, const Row& own,
                                       Combine combine = {}) const {
    // In the order of the ranks, neighbouring threads use different memory banks.
    const auto terms_of = [&](int row) -> Row& {
      return rows[grid.size + grid.team.rank + (row - grid.row) * grid.row_step];
    };
    if (grid.has_matrix) {
      KUFUNC_UNROLL
      for (int j = First; j < End; ++j) terms_of(grid.row)[j] = own[j];
    }
    grid.team.sync();
    KUFUNC_DO_NOT_UNROLL
    for (int j = First + grid.row; grid.has_matrix && j < End; j += grid.size) {
      double sum = 0;
      KUFUNC_UNROLL_BY(4)
      for (int row = 0; row < grid.size; ++row) sum = combine(sum, terms_of(row)[j]);
      rows[grid.column][j] = sum;
    }
    grid.team.sync();
  }

  /// Follows `add`, and goes on across the columns.
  template <class Grid, class Combine = Plus>
  KOKKOS_FORCEINLINE_FUNCTION double total_of_last(const Grid& grid, Combine combine = {}) const {
    double sum = 0;
    KUFUNC_UNROLL_BY(4)
    for (int column = 0; column < grid.size; ++column) sum = combine(sum, of(column)[Width - 1]);
    return sum;
  }

  /// Every thread gets the sum of one number from each.
  template <class Grid, class Combine = Plus>
  KOKKOS_FORCEINLINE_FUNCTION double total(const Grid& grid, double own,
                                           Combine combine = {}) const {
    Row row{};
    row[Width - 1] = own;
    add<Width - 1>(grid, row, combine);
    return total_of_last(grid, combine);
  }
};

}  // namespace kufunc::detail
