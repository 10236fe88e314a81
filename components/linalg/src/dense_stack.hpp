#pragma once

#include <kufunc/backend/tuning/linalg_tuning.hpp>
#include <kufunc/backend/vendor_lapack.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/slices/run_slices.hpp>
#include <kufunc/linalg/detail/scaling.hpp>

#include <functional>

// The copies of matrices that LAPACK works on, and the kernels that prepare and finish them.
namespace kufunc::detail {

/// A thread's share of one column: the rows from `first` on that lie `step` apart.
template <class T>
struct ColumnShare {
  T* data;
  std::int64_t matrix;
  int column;
  int first;
  int step;
  int rows;

  /// Does `x = updated(row, x)`.
  template <class Updated>
  KOKKOS_FORCEINLINE_FUNCTION void update(const Updated& updated) const {
    for (int i = first; i < rows; i += step) data[i] = updated(i, data[i]);
  }
};

/// Column-major matrices that follow each other without gaps.
template <class T>
struct DenseStack {
  T* data = nullptr;
  int rows = 0;
  int columns = 0;

  KOKKOS_FORCEINLINE_FUNCTION T* column(std::int64_t matrix, int j) const {
    return data + (matrix * columns + j) * rows;
  }

  /// For a stack that has one number for each column of another, or one for each matrix.
  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION T& of(const ColumnShare<U>& share) const {
    return *column(share.matrix, columns == 1 ? 0 : share.column);
  }

  // NOLINTNEXTLINE(google-explicit-constructor): it only forgets the type
  operator LapackStack() const { return {as_bytes(data), rows, columns, sizeof(T)}; }
};

template <class T, class Edit>
struct EditColumns {
  DenseStack<T> stack;
  Edit edit;
  int lanes;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t matrix = item / lanes / stack.columns;
    const auto j = static_cast<int>(item / lanes % stack.columns);
    edit(ColumnShare<T>{stack.column(matrix, j), matrix, j, static_cast<int>(item % lanes), lanes,
                        stack.rows});
  }
};

/// Calls `edit(share)` on all shares of all columns.
template <class Space, class T, class Edit>
void edit_columns(const SliceCall& call, const DenseStack<T>& stack, const Edit& edit) {
  const std::int64_t columns = call.slice_count() * stack.columns;
  if constexpr (RunsOnHost<Space>) {
    const auto share = [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
      const EditColumns<T, Edit> kernel{stack, edit, 1};
      for (std::int64_t column = first; column < last; ++column) kernel(column);
    };
    share_on_host(call.exec, call.name, {"columns", columns, stack.rows, 0}, std::cref(share));
  } else {
    const int lanes = ceil_div(stack.rows, DeviceLinalgTuning::load_batch);
    launch_kernel(kernel_label(call.name, "columns"),
                  Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(
                      *std::get<const Space*>(call.exec), 0, columns * lanes),
                  EditColumns<T, Edit>{stack, edit, lanes});
  }
}

/// The part of a matrix that counts. That of a Hermitian matrix has a real diagonal.
enum class Part : std::uint8_t { all, lower, upper, hermitian };

KOKKOS_FORCEINLINE_FUNCTION bool is_in_part(Part part, int row, int column) {
  return part == Part::all || (part == Part::upper ? row <= column : row >= column);
}

/// The largest entries of some matrices or columns, by which they are scaled if it is not empty.
struct Scales {
  DenseStack<double> largest;

  /// Ordinary numbers are left as they are. Huge ones come down only until their squares exist,
  /// which leaves the most room for small entries beside them.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION int exponent(const ColumnShare<T>& share) const {
    constexpr int lowest = -64;
    const int own = largest.data == nullptr ? 0 : exponent_of(largest.of(share));
    return own < lowest ? own : Kokkos::max(own - max_scaled_exponent, 0);
  }
};

/// LAPACK may print, stop or never end on a NaN. So this marks what has no answer, and clears such
/// entries, as well as those outside the part. Where there are `scales`, it finds them, and an
/// infinity has no answer either.
struct Survey {
  DenseStack<int> is_spoiled{};
  Part part = Part::all;
  bool needs_diagonal = false;
  Scales scales{};

  template <class T>
  KOKKOS_FUNCTION void operator()(const ColumnShare<T>& share) const {
    const bool is_scaled = scales.largest.data != nullptr;
    double largest = 0;
    bool is_bad = false;
    share.update([&](int i, T x) {
      if (!is_in_part(part, i, share.column)) return T{};
      if (i == share.column && part == Part::hermitian) x = Kokkos::real(x);
      const double size = larger_part(x);
      if (Kokkos::isnan(size) || (is_scaled && Kokkos::isinf(size)) ||
          (needs_diagonal && i == share.column && size == 0)) {
        is_bad = true;
        return T{};
      }
      largest = Kokkos::max(largest, size);
      return x;
    });
    if (is_bad) Kokkos::atomic_store(&is_spoiled.of(share), 1);
    if (is_scaled && largest > Kokkos::atomic_load(&scales.largest.of(share)))
      Kokkos::atomic_max(&scales.largest.of(share), largest);
  }
};

/// Turns LAPACK's results into kufunc's. With no marks it also scales an operand for LAPACK.
struct Adjust {
  Part part = Part::all;
  bool conjugates = false;
  Scales times{};
  Scales over{};
  /// Where one of these is not 0, the result is NaN. Any of them may be empty.
  DenseStack<int> marks[3]{};

  template <class T>
  KOKKOS_FUNCTION void operator()(const ColumnShare<T>& share) const {
    bool is_spoiled = false;
    for (const DenseStack<int>& own : marks)
      is_spoiled = is_spoiled || (own.data != nullptr && own.of(share) != 0);
    const int exponent = times.exponent(share) - over.exponent(share);
    if (!is_spoiled && exponent == 0 && part == Part::all && !(Complex<T> && conjugates)) return;
    share.update([&](int i, T x) {
      if (is_spoiled) return no_answer<T>();
      if (!is_in_part(part, i, share.column)) return T{};
      if (exponent != 0) x = scaled(x, exponent);
      return conjugates ? conjugated(x) : x;
    });
  }
};

/// Copies the corner of another stack, and continues it as the identity does.
template <class T>
struct CopyCorner {
  DenseStack<T> source{};

  KOKKOS_FUNCTION void operator()(const ColumnShare<T>& share) const {
    for (int i = share.first; i < share.rows; i += share.step) {
      share.data[i] = share.column < source.columns ? source.column(share.matrix, share.column)[i]
                                                    : T(i == share.column ? 1 : 0);
    }
  }
};

}  // namespace kufunc::detail
