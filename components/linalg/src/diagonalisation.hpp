#pragma once

#include "deflation.hpp"
#include "matrices.hpp"
#include "rotation.hpp"

// A QR iteration is one long chain of divisions and roots, so one thread of a sub-team runs it.
// That thread logs a sweep's rotations, and then all threads apply them to their own elements of
// the vectors.
namespace kufunc::detail {

/// Vectors that are the rows of a ScratchMatrix. Their length is 0 if they are not wanted.
template <class T>
struct Basis {
  ScratchMatrix<T> vectors{};
  int length = 0;
};

struct LoggedRotation {
  double c;
  double s;
  int vector;  ///< in the log's first entry, the number of entries after it
  std::int8_t step;
  bool is_left;
};

template <class T, class Threads>
class Diagonalisation {
 public:
  /// `numbers` has room for 2n. `log` has room for a sweep's rotations and one more, or is empty if
  /// there is one thread or no vector.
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

  /// Begins and ends with a barrier. Returns whether there is an answer.
  template <template <class> class Method>
  KOKKOS_FORCEINLINE_FUNCTION bool iterate(bool is_finite) const {
    Method<Diagonalisation> method(*this);
    Deflation deflation(d_, e_, n_);
    bool is_sweeping = is_finite && team_.rank == 0;
    team_.sync();
    // Every thread of the team has to go round a loop that holds a barrier equally often.
    while (true) {
      if (is_logged() && team_.rank == 0) count() = 0;
      while (is_sweeping) {
        is_sweeping = deflation.sweep(method);
        if (is_logged()) break;
      }
      if (!is_logged() || !team_.sync_or(is_sweeping)) break;
      replay();
    }
    if (n_ == 0) return true;
    if (team_.rank == 0) e_[n_ - 1] = is_finite && deflation.is_diagonal() ? 1 : 0;
    team_.sync();
    const bool is_solved = e_[n_ - 1] != 0;
    team_.sync();
    return is_solved;
  }

  /// The iteration calls this for each rotation of two neighbouring vectors.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(bool is_left, int j, int k,
                                              const Rotation& rotation) const {
    if (!is_logged()) return rotate(is_left, j, k, rotation);
    log_.data[++count()] = {rotation.c, rotation.s, j, static_cast<std::int8_t>(k - j), is_left};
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
  KOKKOS_FORCEINLINE_FUNCTION bool is_logged() const { return team_.size > 1 && log_.pitch > 0; }
  KOKKOS_FORCEINLINE_FUNCTION int& count() const { return log_.data[0].vector; }

  KOKKOS_FORCEINLINE_FUNCTION void rotate(bool is_left, int j, int k,
                                          const Rotation& rotation) const {
    const Basis<T> basis = is_left ? lefts_ : rights_;
    for (int i = team_.rank; i < basis.length; i += team_.size)
      rotation.apply(basis.vectors[j][i], basis.vectors[k][i]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void replay() const {
    for (int entry = 1, last = count(); entry <= last; ++entry) {
      const LoggedRotation logged = log_.data[entry];
      Rotation rotation;
      rotation.c = logged.c;
      rotation.s = logged.s;
      rotate(logged.is_left, logged.vector, logged.vector + logged.step, rotation);
    }
    team_.sync();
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
