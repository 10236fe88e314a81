#pragma once

#include "iteration_pass.hpp"
#include "order_3.hpp"

namespace kufunc::detail {

/// A sub-team's tridiagonal or bidiagonal matrix, and its vectors, on their way to a diagonal one.
template <class T, class Threads, template <class> class Method>
class Diagonalisation {
  static constexpr bool is_alone = std::same_as<Threads, OneThread>;
  static constexpr int basis_count = Method<RotationWriter>::basis_count;

 public:
  /// `numbers` has room for 2n. `log` has a row with room for a sweep, or none if there is one
  /// thread or no vector.
  KOKKOS_FORCEINLINE_FUNCTION Diagonalisation(const Threads& team, int n, double* numbers,
                                              Basis<T> lefts, Basis<T> rights,
                                              ScratchMatrix<LoggedRotation> log)
      : team_(team),
        n_(n),
        d_(numbers),
        e_(numbers + n),
        lefts_(lefts),
        rights_(rights),
        log_(log) {}

  /// Copies this thread's share of the two diagonals.
  template <class Reduced>
  KOKKOS_FORCEINLINE_FUNCTION void start_from(const Reduced& reduced) const {
    for (int k = team_.rank; k < n_; k += team_.size) {
      d_[k] = reduced.diagonal(k);
      e_[k] = reduced.off_diagonal(k);
    }
  }

  /// In the first of two passes, this leaves all in the workspace, and returns true.
  KOKKOS_FORCEINLINE_FUNCTION bool suspend([[maybe_unused]] const SubTeamPass& pass,
                                           [[maybe_unused]] double scale) const {
    if constexpr (!is_alone) {
      if (pass.kind == SubTeamPass::first) {
        team_.sync();
        if (team_.rank == 0) pass.checkpoints.scale(team_.slice) = scale;
        for_each_kept(pass.checkpoints, [](auto& own, auto& kept) { kept = own; });
        return true;
      }
    }
    return false;
  }

  /// In the last of them, this brings it back, up to date, and returns true.
  KOKKOS_FORCEINLINE_FUNCTION bool resume([[maybe_unused]] const SubTeamPass& pass,
                                          [[maybe_unused]] double& scale) const {
    if constexpr (!is_alone) {
      if (pass.kind == SubTeamPass::last) {
        const Checkpoints& kept = pass.checkpoints;
        for_each_kept(kept, [](auto& own, auto& other) { fetch(other, own); });
        scale = kept.scale(team_.slice);
        if (log_.rows > 0) replay_kept(kept, !Kokkos::isnan(scale));
        wait_for_async_copies();
        return true;
      }
    }
    return false;
  }

  /// Begins and ends with a barrier. Returns whether there is an answer.
  KOKKOS_FORCEINLINE_FUNCTION bool iterate(bool is_finite) const {
    if constexpr (is_alone) {
      return is_finite && iterate_alone();
    } else {
      if (team_.size == 1) return is_finite && team_.rank == 0 && rotate_directly();
      Deflation deflation(d_, e_, n_);
      bool is_sweeping = is_finite && team_.rank == 0;
      team_.sync();
      // Every thread of the team has to go round a loop that holds a barrier equally often.
      for (bool is_needed = true; is_needed; team_.sync()) {
        if (team_.rank == 0 && log_.rows > 0) *log_.data = {0, 0};
        if (is_sweeping)
          is_sweeping = log_sweeps<Method>(deflation, n_, log_.data, log_.rows * log_.pitch);
        is_needed = team_.sync_or(is_sweeping);
        replay_log();
      }
      if (n_ == 0) return true;
      if (team_.rank == 0) e_[n_ - 1] = is_finite && deflation.is_diagonal() ? 1 : 0;
      team_.sync();
      const bool is_solved = e_[n_ - 1] != 0;
      team_.sync();
      return is_solved;
    }
  }

  /// A lone thread's iteration calls this for each rotation of two neighbouring vectors.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(bool is_left, int j, int k,
                                              const Rotation& rotation) const {
    const Basis<T> basis = is_left ? lefts_ : rights_;
    for (int i = 0; i < basis.length; ++i) rotation.apply(basis.vectors[j][i], basis.vectors[k][i]);
  }

  KOKKOS_FORCEINLINE_FUNCTION double& value(int k) const { return d_[k]; }

  /// Prepares `sorted`, and ends with a barrier.
  KOKKOS_FORCEINLINE_FUNCTION void sort(bool is_solved) const {
    for (int k = team_.rank; k < n_; k += team_.size) {
      int place = 0;
      for (int i = 0; i < n_; ++i) place += d_[i] < d_[k] || (d_[i] == d_[k] && i < k) ? 1 : 0;
      e_[is_solved ? place : k] = k;
    }
    team_.sync();
  }

  /// The number of the value that has this place in rising order. Further vectors keep their
  /// places.
  KOKKOS_FORCEINLINE_FUNCTION int sorted(int place) const {
    return place < n_ ? static_cast<int>(e_[place]) : place;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool iterate_alone() const {
    if constexpr (Real<T>) {
      const Bases3 vectors{lefts_.vectors, rights_.vectors};
      if (n_ == 3 && lefts_.length == 0) return diagonalise_order_3<Method, 0>(d_, e_, vectors);
      if (n_ == 3 && lefts_.length == 3)
        return diagonalise_order_3<Method, basis_count>(d_, e_, vectors);
    }
    return rotate_directly();
  }

  KOKKOS_FORCEINLINE_FUNCTION bool rotate_directly() const {
    Method<Diagonalisation> method(*this);
    Deflation deflation(d_, e_, n_);
    while (deflation.sweep(method)) {
    }
    return deflation.is_diagonal();
  }

  /// Returns the number of entries that it has used.
  KOKKOS_FORCEINLINE_FUNCTION int replay_log() const {
    if (team_.rank == idle_rank || log_.rows == 0) return 0;
    if constexpr (basis_count == 2) replay(team_, log_.data, log_.pitch, basis_count, 1, rights_);
    return replay(team_, log_.data, log_.pitch, basis_count, 0, lefts_);
  }

  /// The log passes through scratch, since each rotation would otherwise wait for memory. The last
  /// piece reaches into the vectors that follow it.
  KOKKOS_FORCEINLINE_FUNCTION void replay_kept(const Checkpoints& kept, bool has_more) const {
    const LoggedRotation* next = kept.log(team_.slice);
    constexpr int per_fetch = 2 * DeviceTuning::Map::sector_bytes / sizeof(LoggedRotation);
    for (int i = team_.rank; i < kept.log_length / per_fetch; i += team_.size)
      prefetch_l2(next + i * std::int64_t{per_fetch});
    while (true) {
      for (int i = team_.rank; has_more && i < log_.pitch; i += team_.size)
        fetch(next[i], log_.data[i]);
      wait_for_async_copies();
      if (!team_.sync_or(has_more)) return;
      const int used = has_more ? replay_log() : 0;
      has_more = used > 0;
      next += used;
      team_.sync();
    }
  }

  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION static void fetch(const U& kept, U& own) {
    if constexpr (Threads::has_global_scratch) {
      own = kept;
    } else {
      async_copy(kept, own);
    }
  }

  /// Calls `visit(in scratch, in the workspace)` for this thread's numbers. Those of the vectors
  /// are the ones that it rotates.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_kept(const Checkpoints& checkpoints,
                                                 const Visit& visit) const {
    for (int i = team_.rank; i < 2 * n_; i += team_.size)
      visit(d_[i], checkpoints.numbers(team_.slice)[i]);
    T* kept = checkpoints.vectors<T>(team_.slice);
    KUFUNC_DO_NOT_UNROLL
    for (int which = 0; which < basis_count; ++which) {
      const Basis<T> basis = which == 0 ? lefts_ : rights_;
      for (int j = 0; basis.length > 0 && j < basis.vectors.rows; ++j) {
        kept += basis.before;
        for (int i = team_.rank; i < basis.length; i += team_.size)
          visit(basis.vectors[j][i], kept[i]);
        kept += basis.length + basis.after;
      }
    }
  }

  const Threads& team_;
  int n_;
  double* d_;
  double* e_;
  Basis<T> lefts_;
  Basis<T> rights_;
  ScratchMatrix<LoggedRotation> log_;
};

}  // namespace kufunc::detail
