#pragma once

#include <kufunc/kufunc.hpp>

#include <cstdint>
#include <vector>

#include "support/device_folds.hpp"

// Ufuncs of one loop each, compiled once and called with run-time types from several files.
namespace kufunc::test {

using Ints = std::vector<int>;
using Longs = std::vector<std::int64_t>;
using Floats = std::vector<float>;
using Doubles = std::vector<double>;

enum class Subject : std::uint8_t {
  total,    ///< a + b in float32, with an identity
  tally,    ///< a + b + 1 in int32, reorderable without an identity: each step shows in the result
  chain,    ///< 3a + b in int32, which shows any change of order
  minus,    ///< a - b in int32: ordered, but its updates commute
  largest,  ///< the fold of `argmax` on int32, which has only `reduce`
  compact_total,  ///< `total`, as FoldBuild::out_of_line
  compact_chain,  ///< `chain`, as FoldBuild::compact
};

detail::RegistryEntry erased_subject(Subject subject, Kernels kernels, bool on_host);

template <class Space>
AnyUfunc<Space> subject_on(Subject subject, Kernels kernels = Kernels::usual) {
  return AnyUfunc<Space>(erased_subject(subject, kernels, is_host<Space>));
}

inline bool is_total(Subject subject) {
  return subject == Subject::total || subject == Subject::compact_total;
}

inline DType loop_dtype(Subject subject) {
  return is_total(subject) ? DType::float32 : DType::int32;
}

/// One step of the subject, exactly.
inline double reference_step(Subject subject, double a, double b) {
  if (is_total(subject)) return a + b;
  if (subject == Subject::tally) return a + b + 1;
  if (subject == Subject::minus) return a - b;
  return static_cast<std::int32_t>(static_cast<std::int64_t>(3 * a + b));
}

}  // namespace kufunc::test
