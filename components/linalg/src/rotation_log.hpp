#pragma once

#include "deflation.hpp"
#include "lines.hpp"
#include "rotation.hpp"

// A QR iteration is one long chain of divisions and roots, so one thread of a device runs it. That
// thread logs its rotations, and then others apply them, each to its own elements of the vectors.
//
// In a log each sweep has an entry that names its first and last row, and then its rotations, with
// those of left and of right vectors in turn. A sweep from row 0 to row 0 ends the log.
namespace kufunc::detail {

/// Vectors that are the rows of a ScratchMatrix. Their length is 0 if they are not wanted.
template <class T>
struct Basis {
  ScratchMatrix<T> vectors{};
  int length = 0;
  // These count the elements that are left out, if the vectors are a strip of longer ones.
  int before = 0;
  int after = 0;
};

struct alignas(16) LoggedRotation {
  double c;
  double s;
};

/// The entries of a log that has room for any one sweep.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t min_log_length(int basis_count, std::int64_t n) {
  return basis_count * n + 2;
}

struct RotationWriter {
  LoggedRotation** next;  ///< it points to null if no vectors are wanted

  KOKKOS_FORCEINLINE_FUNCTION void operator()(bool /*is_left*/, int /*j*/, int /*k*/,
                                              const Rotation& rotation) const {
    if (*next != nullptr) *(*next)++ = {rotation.c, rotation.s};
  }
};

/// Sweeps a matrix of order n for as long as the log has room, which one of length 0 always has.
/// Returns whether there is more to do.
template <template <class> class Method>
KOKKOS_FORCEINLINE_FUNCTION bool log_sweeps(Deflation& deflation, int n, LoggedRotation* log,
                                            std::int64_t length) {
  LoggedRotation* next = length > 0 ? log : nullptr;
  const RotationWriter writer{&next};
  Method<RotationWriter> method(writer);
  bool is_sweeping = true;
  while (is_sweeping &&
         (length == 0 || next - log + min_log_length(method.basis_count, n) <= length)) {
    LoggedRotation* const ends = length > 0 ? next++ : nullptr;
    is_sweeping = deflation.sweep(method);
    if (length == 0) continue;
    const UnreducedBlock block = is_sweeping ? deflation.swept() : UnreducedBlock();
    *ends = {static_cast<double>(block.row(0)), static_cast<double>(block.row(block.last()))};
  }
  if (length > 0) *next = {0, 0};
  return is_sweeping;
}

/// Applies the rotations of one of a log's bases to this thread's elements, for the sweeps that lie
/// within `length` entries. Returns how many entries those have. Each rotation hands one element on
/// to the next, which stays in a register.
template <class T, class Threads>
KOKKOS_FORCEINLINE_FUNCTION int replay(const Threads& team, const LoggedRotation* log, int length,
                                       int basis_count, int which, Basis<T> basis) {
  int done = 0;
  while (done < length) {
    const auto from = static_cast<int>(log[done].c);
    const auto to = static_cast<int>(log[done].s);
    const int step = to < from ? -1 : 1;
    const int count = (to - from) * step;
    if (count == 0 || done + count * basis_count >= length) break;
    const StridedLine<const LoggedRotation> rotations{log + done + 1 + which, basis_count};
    for (int i = team.rank; i < basis.length; i += team.size) {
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
    done += 1 + count * basis_count;
  }
  return done;
}

}  // namespace kufunc::detail
