#include "lapack_routines.hpp"

#include <kufunc/backend/capture.hpp>
#include <kufunc/backend/vendor_gemm.hpp>

#include <algorithm>

#include "determinant.hpp"
#include "lapack_checks.hpp"
#include "lapack_piece.hpp"
#include "least_squares.hpp"

namespace kufunc::detail {
namespace {

using enum LapackRoutine;

/// LAPACK counts pivots from 1. One that names no row spoils its slice, and swaps nothing.
struct RenumberPivots {
  int from;
  int to;
  DenseStack<int> is_spoiled;

  KOKKOS_FUNCTION void operator()(const ColumnShare<int>& share) const {
    share.update([&](int i, int pivot) {
      if (pivot >= from && pivot - from < share.rows) return pivot - from + to;
      Kokkos::atomic_store(&is_spoiled.of(share), 1);
      return i + to;
    });
  }
};

/// Fills a stack of numbers with determinants, or with their signs if there are `logarithms`.
template <class T>
struct MultiplyPivots {
  DenseStack<T> factors;
  DenseStack<int> pivots;
  DenseStack<double> logarithms;

  KOKKOS_FUNCTION void operator()(const ColumnShare<T>& share) const {
    Determinant<T> product;
    for (int k = 0; k < factors.rows; ++k)
      product.multiply(factors.column(share.matrix, k)[k],
                       pivots.column(share.matrix, 0)[k] != k + 1);
    *share.data = logarithms.data == nullptr ? product.value() : product.sign();
    if (logarithms.data != nullptr) logarithms.of(share) = product.logarithm();
  }
};

/// LAPACK's divide and conquer can fail, and even write out of bounds, on entries that are some 300
/// decades apart. This clears those that are 150 below the largest, and so far below its rounding.
struct DropNegligible {
  Scales scales;

  template <class T>
  KOKKOS_FUNCTION void operator()(const ColumnShare<T>& share) const {
    const double least = scaled(scales.largest.of(share), -500 - scales.exponent(share));
    share.update([&](int /*i*/, T x) { return larger_part(x) < least ? T{} : x; });
  }
};

/// LAPACK may give a singular value of -0.
struct DropSigns {
  KOKKOS_FUNCTION void operator()(const ColumnShare<double>& share) const {
    share.update([](int /*i*/, double x) { return Kokkos::abs(x); });
  }
};

/// Divides each singular vector by its value, or clears it if that is below the cut-off.
struct DivideByValues {
  DenseStack<double> values;
  double relative_cutoff;

  template <class T>
  KOKKOS_FUNCTION void operator()(const ColumnShare<T>& share) const {
    const double* const own = values.column(share.matrix, 0);
    const double weight = own[share.column] > relative_cutoff * own[0] ? 1 / own[share.column] : 0;
    share.update([&](int /*i*/, T x) { return x * weight; });
  }
};

/// Solves for the last input by calling `solve(b)`, and writes the output.
template <class Piece, class Solve>
void solve_for_sides(Piece& piece, const Solve& solve) {
  const std::size_t output = piece.call().plan.input_count;
  const auto b = piece.load(output - 1);
  const auto is_spoiled = piece.template zeros<int>(b.columns);
  piece.prepare(b, {is_spoiled});
  solve(b);
  piece.store(b, output, {.marks = {is_spoiled}});
}

/// Runs a routine that gives the values of `a`, and checks them.
template <class Space, class T>
void find_spectrum(LapackPiece<Space, T>& piece, const LapackCall& lapack, const DenseStack<T>& a,
                   Part part, const DenseStack<double>& values) {
  const auto squares = piece.template allocate<double>(1, a.columns);
  piece.edit(squares, SquareColumns<T>{a, part});
  piece.run(lapack);
  piece.edit(values, CheckSpectrum{piece.info(), squares, a.rows + a.columns,
                                   part == Part::hermitian, piece.faults()});
}

template <class Space, class T>
void run_piece(Lu routine, LapackPiece<Space, T>& piece) {
  const auto a = piece.load(0);
  const auto pivots = piece.template allocate<int>(a.rows, 1);
  piece.prepare(a, {});
  piece.run({getrf, a, pivots}, routine == Lu::solve || routine == Lu::inv);
  piece.edit(a, CheckPivots{piece.faults()});
  // Infinities become NaN within the library, which need not then find a pivot.
  piece.edit(pivots, RenumberPivots{1, routine == Lu::factor ? 0 : 1, piece.is_spoiled()});
  const auto solve = [&](const DenseStack<T>& b) { piece.run({getrs, a, pivots, b}); };
  if (routine == Lu::solve) return solve_for_sides(piece, solve);
  if (routine == Lu::inv) {
    const auto inverse = piece.allocate(a.rows, a.rows);
    piece.edit(inverse, CopyCorner<T>{});
    solve(inverse);
    return piece.store(inverse, 1);
  }
  if (routine == Lu::factor) {
    piece.store(a, 1);
    return piece.store(pivots, 2);
  }
  const auto products = piece.allocate(1, 1);
  const auto logarithms = piece.template allocate<double>(1, routine == Lu::slogdet ? 1 : 0);
  piece.edit(products, MultiplyPivots<T>{a, pivots, logarithms});
  piece.store(products, 1);
  if (routine == Lu::slogdet) piece.store(logarithms, 2);
}

template <class Space, class T>
void run_piece(Substitution routine, LapackPiece<Space, T>& piece) {
  const auto a = piece.load(0);
  if (routine == Substitution::lu) {
    const auto pivots = piece.template load<int>(1);
    piece.edit(pivots, RenumberPivots{0, 1, piece.is_spoiled()});
    piece.prepare(a, {.needs_diagonal = true});
    piece.edit(a, CheckPivots{piece.faults()});
    return solve_for_sides(piece,
                           [&](const DenseStack<T>& b) { piece.run({getrs, a, pivots, b}); });
  }
  const bool is_upper = piece.call().is_upper;
  piece.prepare(a, {.part = is_upper ? Part::upper : Part::lower, .needs_diagonal = true});
  piece.edit(a, CheckPivots{piece.faults()});
  solve_for_sides(piece, [&](const DenseStack<T>& b) {
    const auto pass = [&](bool is_adjoint) {
      piece.run({.routine = trsm, .a = a, .b = b, .is_upper = is_upper, .is_adjoint = is_adjoint});
    };
    if (routine == Substitution::triangular) return pass(false);
    pass(is_upper);
    pass(!is_upper);
  });
}

template <class Space, class T>
void run_piece(Hermitian routine, LapackPiece<Space, T>& piece) {
  const auto a = piece.load(0);
  if (routine == Hermitian::cholesky) {
    piece.prepare(a, {.part = Part::hermitian});
    piece.run({potrf, a}, true);
    return piece.store(a, 1, {Part::lower});
  }
  const Scales scales{piece.template zeros<double>(1)};
  const auto values = piece.template allocate<double>(a.rows, 1);
  const bool has_vectors = routine == Hermitian::eigh;
  piece.prepare(a, {.part = Part::hermitian, .scales = scales});
  piece.edit(a, DropNegligible{scales});
  find_spectrum(piece, {.routine = heevd, .a = a, .vector = values, .has_vectors = has_vectors}, a,
                Part::hermitian, values);
  piece.store(values, 1, {.times = scales});
  if (!has_vectors) return;
  piece.edit(a, CheckUnitColumns{piece.faults()});
  piece.store(a, 2);
}

template <class Space, class T>
void run_qr_piece(LapackPiece<Space, T>& piece) {
  const auto a = piece.load(0);
  const Scales scales{piece.template zeros<double>(a.columns)};
  const auto factors = piece.allocate(std::min(a.rows, a.columns), 1);
  const auto q = piece.allocate(a.rows, piece.sides_of(1).second);
  piece.prepare(a, {.scales = scales});
  piece.run({geqrf, a, factors});
  piece.edit(q, CopyCorner<T>{a});
  piece.run({ungqr, q, factors});
  piece.edit(q, CheckUnitColumns{piece.faults()});
  piece.store(q, 1);
  piece.store(a, 2, {.part = Part::upper, .times = scales});
}

/// With `transposes`, it takes the transpose of `a`.
template <class Space, class T>
DenseStack<T> product_of(LapackPiece<Space, T>& piece, const DenseStack<T>& a, bool transposes,
                         const DenseStack<T>& b) {
  const auto c = piece.allocate(transposes ? a.columns : a.rows, b.columns);
  const auto operand = [](const DenseStack<T>& x, bool is_transposed) {
    return GemmOperand{as_bytes(x.data), x.rows, std::int64_t{x.rows} * x.columns, is_transposed};
  };
  vendor_gemm(piece.call().exec,
              {dtype_of<T>, c.rows, c.columns, b.rows, static_cast<int>(piece.call().slice_count()),
               operand(a, transposes), operand(b, false), operand(c, false)});
  return c;
}

/// A wide matrix is replaced by its transpose, which swaps and transposes U and the adjoint of V.
template <class Space, class T>
void run_piece(Orthogonal routine, LapackPiece<Space, T>& piece) {
  if (routine == Orthogonal::qr) return run_qr_piece(piece);
  const bool is_wide = piece.sides_of(0).first < piece.sides_of(0).second;
  const auto a = piece.load(0, is_wide);
  const bool has_vectors = routine != Orthogonal::svdvals;
  const int vectors = has_vectors ? a.columns : 0;
  const int longer_vectors = routine == Orthogonal::svd
                                 ? std::max(piece.sides_of(1).second, piece.sides_of(3).first)
                                 : vectors;
  const Scales scales{piece.template zeros<double>(1)};
  const auto values = piece.template allocate<double>(a.columns, 1);
  const auto u = piece.allocate(a.rows, longer_vectors);
  const auto vh = piece.allocate(vectors, vectors);
  piece.prepare(a, {.scales = scales});
  find_spectrum(piece, {gesvd, a, values, u, vh, has_vectors}, a, Part::all, values);
  piece.edit(values, DropSigns{});

  if (routine == Orthogonal::svdvals) return piece.store(values, 1, {.times = scales});
  for (const auto& factor : {u, vh}) piece.edit(factor, CheckUnitColumns{piece.faults()});
  if (routine == Orthogonal::svd) {
    piece.store(is_wide ? vh : u, 1, {}, is_wide);
    piece.store(values, 2, {.times = scales});
    return piece.store(is_wide ? u : vh, 3, {}, is_wide);
  }
  // A product cannot conjugate a factor, so these two work on the conjugate of their answer.
  if (routine == Orthogonal::pinv) {
    piece.edit(u, DivideByValues{values, pseudo_inverse_cutoff});
    return piece.store(product_of(piece, u, false, vh), 1, {.conjugates = true, .over = scales},
                       !is_wide);
  }
  piece.edit(u, DivideByValues{values, least_squares_cutoff(a.rows, a.columns)});
  const auto b = piece.load(1);
  const Survey sides{.is_spoiled = piece.template zeros<int>(b.columns),
                     .scales = {piece.template zeros<double>(b.columns)}};
  piece.prepare(b, sides, true);
  const auto coefficients = product_of(piece, is_wide ? vh : u, !is_wide, b);
  piece.store(product_of(piece, is_wide ? u : vh, !is_wide, coefficients), 2,
              {Part::all, true, sides.scales, scales, {sides.is_spoiled}});
}

bool suits_lapack(const SliceCall& call, const LapackThreshold& threshold) {
  if (!has_vendor_gemm(call.exec) || call.slice_count() == 0) return false;
  for (std::size_t i = 0; i < call.layouts.size(); ++i) {
    const std::int64_t size = call.layouts[i].size();
    if (size == 0 || size > max_lapack_elements || !can_make_dense(call, i)) return false;
  }
  const Shape& a = call.layouts[0].extents;
  const std::int64_t side = std::min(a[0], a[1]);
  return side >= threshold.side ||
         (!runs_on_host(call.exec) && side >= DeviceLinalgTuning::min_vendor_side &&
          element_count(a) / threshold.elements_per_matrix >= call.slice_count());
}

/// No input overlaps an output, so kufunc's own kernels can start these slices again.
template <class Routine>
void redo_faulty_slices(Routine routine, DType dtype, SliceCall call,
                        const std::vector<int>& faults) {
  if (faults.empty()) return;
  call.may_copy = false;  // which keeps the call from the library
  const int* next = faults.data();
  for_each_stack_piece(
      call,
      [&](const SliceCall& part) {
        return std::count(next, next + part.slice_count(), *next) == part.slice_count();
      },
      [&](const SliceCall& part) {
        if (*next != 0) run_routine(routine, dtype, part);
        next += part.slice_count();
      });
}

template <class Routine>
bool run_if_large(Routine routine, DType dtype, const SliceCall& call,
                  LapackThreshold LapackThresholds::* kind) {
  const bool on_host = runs_on_host(call.exec);
  if (!suits_lapack(call, (on_host ? HostLinalgTuning::lapack : DeviceLinalgTuning::lapack).*kind))
    return false;
  refuse_capture(call.exec, call.name,
                 "cuSOLVER takes matrices of this size, and fences; pass ku::no_copy");
  // Halving must still leave a matrix for each of a host's threads.
  const std::int64_t bytes = call.elements_per_slice() * size_of(dtype);
  const std::int64_t for_threads = on_host ? 2 * available_threads(call.exec) : 1;
  const std::int64_t slices = std::max(max_dense_piece_bytes(call.exec) / bytes,
                                       std::min(for_threads, max_total_scratch_bytes / bytes));
  with_space_and_type(
      call, dtype, [&]<class Space, class T>(std::type_identity<Space>, std::type_identity<T>) {
        for_each_stack_piece(
            call, [&](const SliceCall& part) { return part.slice_count() <= slices; },
            [&](const SliceCall& part) {
              LapackPiece<Space, T> piece(part, in_single_precision(dtype));
              run_piece(routine, piece);
              redo_faulty_slices(routine, dtype, part, piece.read_faults());
            });
      });
  return true;
}

}  // namespace

bool run_in_lapack(Lu routine, DType dtype, const SliceCall& call) {
  return run_if_large(routine, dtype, call, &LapackThresholds::elimination);
}

bool run_in_lapack(Substitution routine, DType dtype, const SliceCall& call) {
  // With few right-hand sides, a host would take longer to copy a matrix than to use it.
  if (runs_on_host(call.exec) &&
      call.layouts.back().extents[1] < HostLinalgTuning::min_lapack_sides)
    return false;
  return run_if_large(routine, dtype, call, &LapackThresholds::elimination);
}

bool run_in_lapack(Hermitian routine, DType dtype, const SliceCall& call) {
  return run_if_large(
      routine, dtype, call,
      routine == Hermitian::cholesky ? &LapackThresholds::cholesky : &LapackThresholds::eigh);
}

bool run_in_lapack(Orthogonal routine, DType dtype, const SliceCall& call) {
  if (routine == Orthogonal::qr) return run_if_large(routine, dtype, call, &LapackThresholds::qr);
  return run_if_large(
      routine, dtype, call,
      routine == Orthogonal::lstsq ? &LapackThresholds::lstsq : &LapackThresholds::svd);
}

}  // namespace kufunc::detail
