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

struct alignas(16) LoggedRotation {
  double c;
  double s;
};

template <class T, class Threads>
class Diagonalisation {
 public:
  /// `numbers` has room for 2n. `log` has a row of n for each basis, or none if there is one thread
  /// or no vector.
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
      while (is_sweeping) {
        is_sweeping = deflation.sweep(method);
        if (is_logged()) break;
      }
      if (!is_logged()) break;
      if (team_.rank == 0 && n_ > 0) note_ends(is_sweeping ? deflation.swept() : UnreducedBlock());
      if (!team_.sync_or(is_sweeping)) break;
      replay(lefts_, log_[0]);
      if (log_.rows > 1) replay(rights_, log_[1]);
      team_.sync();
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
    log_[is_left ? 0 : 1][Kokkos::min(j, k)] = {rotation.c, rotation.s};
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
  KOKKOS_FORCEINLINE_FUNCTION bool is_logged() const { return team_.size > 1 && log_.rows > 0; }

  /// No rotation has the log's last entry, so that says where the sweep began and ended.
  KOKKOS_FORCEINLINE_FUNCTION void note_ends(const UnreducedBlock& block) const {
    log_[0][n_ - 1] = {static_cast<double>(block.row(0)),
                       static_cast<double>(block.row(block.last()))};
  }

  KOKKOS_FORCEINLINE_FUNCTION void rotate(bool is_left, int j, int k,
                                          const Rotation& rotation) const {
    const Basis<T> basis = is_left ? lefts_ : rights_;
    for (int i = team_.rank; i < basis.length; i += team_.size)
      rotation.apply(basis.vectors[j][i], basis.vectors[k][i]);
  }

  /// Each rotation hands one element on to the next, which stays in a register.
  KOKKOS_FORCEINLINE_FUNCTION void replay(Basis<T> basis, const LoggedRotation* log) const {
    const auto from = static_cast<int>(log_[0][n_ - 1].c);
    const auto to = static_cast<int>(log_[0][n_ - 1].s);
    const int step = to < from ? -1 : 1;
    const int count = (to - from) * step;
    const StridedLine<const LoggedRotation> rotations{log + (to < from ? from - 1 : from), step};
    for (int i = team_.rank; count > 0 && i < basis.length; i += team_.size) {
      const StridedLine<T> line{&basis.vectors[from][i], step * basis.vectors.pitch};
      T held = line[0];
      update_line(line, 0, count, 1, [&](int k, T /*old*/) {
        const LoggedRotation logged = rotations[k];
        const T first = held;
        const T second = line[k + 1];
        held = logged.c * second - logged.s * first;
        return logged.c * first + logged.s * second;
      });
      line[count] = held;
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
