#include <kufunc/linalg/detail/tridiagonal_dispatch.hpp>

#include "sub_team.hpp"

namespace kufunc::detail {
namespace {

template <class T>
struct SolveTridiagonal {
  template <class In, class Out>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const In& below, const In& diagonal, const In& above,
                                              const In& side, const Out& x) const {
    const auto read = [&](Band band, int i) {
      const auto at = static_cast<std::size_t>(i);
      if (band == Band::lower) return InDouble<T>(below(at));
      if (band == Band::diagonal) return InDouble<T>(diagonal(at));
      return InDouble<T>(band == Band::upper ? above(at) : side(at));
    };
    solve_tridiagonal_system<InDouble<T>>(x.extent_int(0), read, [&](int i, InDouble<T> value) {
      x(static_cast<std::size_t>(i)) = static_cast<T>(value);
    });
  }
};

/// The same in one pass over memory. A sub-team brings its system into scratch, where one thread
/// replaces each row by a pivot's, and then the right-hand side by the unknowns.
template <class Stored>
struct SolveTridiagonalInScratch {
  using T = InDouble<Stored>;

  /// It has a row for each operand, and a last column of zeros.
  static Shape scratch(std::int64_t n) { return padded_shape(4, n + 1); }

  template <class Threads, class In, class Out>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const In& below,
                                              const In& diagonal, const In& above, const In& side,
                                              const Out& x, ScratchMatrix<T> bands) const {
    const int n = x.extent_int(0);
    fetch(team, below, bands[0] + 1, n);
    fetch(team, diagonal, bands[1], n + 1);
    fetch(team, above, bands[2], n + 1);
    fetch(team, side, bands[3], n + 1);
    wait_for_async_copies();
    team.sync();
    if (team.rank == 0) solve(bands, n);
    team.sync();
    for (int i = team.rank; i < n; i += team.size) x(i) = static_cast<Stored>(bands[3][i]);
  }

  /// An entry waits in the place of a `T` without conversion, so that its copy can be asynchronous.
  KOKKOS_FORCEINLINE_FUNCTION static Stored& waiting(T& place) {
    return *reinterpret_cast<Stored*>(&place);
  }

  template <class Threads, class In>
  KOKKOS_FORCEINLINE_FUNCTION static void fetch(const Threads& team, const In& band, T* places,
                                                int count) {
    const int length = band.extent_int(0);
    KUFUNC_UNROLL_BY(4)
    for (int i = team.rank; i < length; i += team.size) async_copy(band(i), waiting(places[i]));
    for (int i = length + team.rank; i < count; i += team.size) waiting(places[i]) = Stored{};
  }

  KOKKOS_FORCEINLINE_FUNCTION static void solve(ScratchMatrix<T> bands, int n) {
    const auto entry = [&](int band, int i) { return T(waiting(bands[band][i])); };
    const auto given_row = [&](int i) {
      return TridiagonalRow<T>{entry(0, i), entry(1, i), entry(2, i), entry(3, i)};
    };
    // Each row is loaded a step early, since no load may pass a division.
    TridiagonalFront<T> front{entry(1, 0), entry(2, 0), entry(3, 0), 0};
    TridiagonalRow<T> row = given_row(1);
    bool has_reciprocals = true;
    for (int i = 0; i < n; ++i) {
      const TridiagonalRow<T> later = given_row(Kokkos::min(i + 2, n));
      compiler_barrier();
      const TridiagonalRow<T> pivot = front.eliminate(row);
      bands[0][i] = pivot.diagonal;
      bands[1][i] = pivot.upper;
      bands[2][i] = pivot.second;
      bands[3][i] = pivot.side;
      has_reciprocals = has_reciprocals && has_reciprocal(pivot.diagonal);
      row = later;
    }
    // Without a test for each row, the loop unrolls, and its loads run ahead.
    if (has_reciprocals) return substitute<true>(bands, n);
    substitute<false>(bands, n);
  }

  template <bool HasReciprocals>
  KOKKOS_FORCEINLINE_FUNCTION static void substitute(ScratchMatrix<T> bands, int n) {
    T next{};
    T after_next{};
    update_line(StridedLine<T>{bands[3] + (n - 1), -1}, 0, n, 1, [&](int k, T side) {
      const int i = n - 1 - k;
      const TridiagonalRow<T> row{bands[0][i], bands[1][i], bands[2][i], side};
      const T unknown = row.template solve<HasReciprocals>(next, after_next);
      after_next = next;
      return next = unknown;
    });
  }
};

template <class Space, class T>
void run_tridiagonal_as(const SliceCall& call) {
  using In = Core<const T, dynamic_extent>;
  using Operands = TypeList<In, In, In, In, Core<T, dynamic_extent>>;
  if (call.slice_count() == 0) return;
  if constexpr (!RunsOnHost<Space>) {
    using Tuning = DeviceLinalgTuning;
    const std::array scratch{SolveTridiagonalInScratch<T>::scratch(call.layouts[1].extents[0])};
    const auto [fewest, most] = slices_interleave(call.plan.operands[3], call.layouts[3])
                                    ? Tuning::interleaved_tridiagonal_bytes
                                    : Tuning::contiguous_tridiagonal_bytes;
    const std::int64_t bytes = element_count(scratch[0]) * as_signed(sizeof(InDouble<T>));
    if (bytes >= fewest && bytes <= most) {
      SliceCall with_scratch = call;
      with_scratch.scratch = scratch;
      return run_sub_teams<Space, Operands, TypeList<ScratchCore<InDouble<T>>>, false>(
          with_scratch, Tuning::tridiagonal_threads, SolveTridiagonalInScratch<T>{});
    }
  }
  run_slices<Space, Operands>(call, SolveTridiagonal<T>{});
}

}  // namespace

void run_tridiagonal(DType dtype, const SliceCall& call) {
  const std::int64_t rows = call.layouts[1].extents[0];
  if (rows > max_tridiagonal_rows)
    throw ValueError(concat(call.name, ": a system has at most 2^30 rows, and not ", rows));
  with_kernel_space(call.exec, [&]<class Space>(std::type_identity<Space>) {
    visit_dtype(dtype, [&]<class T>(std::type_identity<T>) {
      if constexpr (Real<T> || Complex<T>) run_tridiagonal_as<Space, T>(call);
    });
  });
}

}  // namespace kufunc::detail
