#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/staging.hpp>
#include <kufunc/core/index_range.hpp>
#include <kufunc/core/tuple.hpp>
#include <kufunc/engine/map/run_map.hpp>

#include <cstdint>
#include <optional>
#include <span>

// The one check of indices and exponents, stored or computed. It is a kernel of its own, which
// runs before the call writes anything.
namespace kufunc::detail {

/// Both ends are included.
struct Bounds {
  std::int64_t lowest;
  std::int64_t highest;
};

/// What a check of the data finds wrong.
struct DataFault {
  enum Kind : int { none, index, unsigned_index, exponent };

  /// The source of a `take` from a lazy operand, which has no label.
  static constexpr int unnamed = INT32_MAX;
  /// The source of a function whose one input holds the indices.
  static constexpr int only_input = INT32_MIN;

  int kind = none;
  int source = 0;  ///< the leaf that is `take`'s table or, negated, the argument of `at`
  std::int64_t value = 0;
  int axis = 0;
  IndexRange range{};
  /// The extremes of the stored integers that are out of bounds.
  Bounds outliers{INT64_MAX, INT64_MIN};

  KOKKOS_FUNCTION void note_outlier(std::int64_t found) {
    if (found < Kokkos::atomic_load(&outliers.lowest)) Kokkos::atomic_min(&outliers.lowest, found);
    if (found > Kokkos::atomic_load(&outliers.highest))
      Kokkos::atomic_max(&outliers.highest, found);
  }

  /// Keeps the first fault that any thread finds. It returns false, so that a check can end on it.
  KOKKOS_FUNCTION bool note(const DataFault& found) {
    if (Kokkos::atomic_load(&kind) != none ||
        Kokkos::atomic_compare_exchange(&kind, int{none}, found.kind) != none)
      return false;
    source = found.source;
    value = found.value;
    axis = found.axis;
    range = found.range;
    return false;
  }
};

/// The engine's Body for a check, which has `Inputs` and is called as `check(inputs, fault)`. It
/// selects no element, so the engine only reads.
template <class Check>
struct CheckBody {
  using Inputs = Check::Inputs;
  using Outputs = Tuple<bool>;
  static constexpr bool reads_only = true;

  Check check;
  DataFault* fault;

  KOKKOS_FORCEINLINE_FUNCTION bool selects(const Inputs& inputs) const {
    check(inputs, fault);
    return false;
  }

  KOKKOS_FORCEINLINE_FUNCTION Outputs operator()(const Inputs& /*inputs*/) const { return {}; }
};

/// Launches a CheckBody on its inputs and one output.
using CheckLaunch = void (*)(Executor exec, std::string_view name, const void* check,
                             std::span<const ArrayRef> arrays, DataFault* fault);

template <class Space, Kernels kernels, class Check>
void launch_check(Executor exec, std::string_view name, const void* check,
                  std::span<const ArrayRef> arrays, DataFault* fault) {
  run<Space, kernels>(exec, name, CheckBody<Check>{*static_cast<const Check*>(check), fault},
                      arrays);
}

/// Runs a check at every index of `shape`, to which its staged inputs broadcast, and fences.
DataFault find_fault(const Call& call, CheckLaunch launch, const void* check,
                     std::span<const ArrayRef> inputs, const Shape& shape);

/// Finds the lowest element of an integer array or scalar that is below the bounds, or else the
/// highest above them, where `mask` is true if there is one. The upper half of uint64 counts as
/// negative. For an array it fences.
std::optional<std::int64_t> find_outlier(const Call& call, const ArrayRef& values, DType dtype,
                                         const ArrayRef* mask, Bounds allowed);

/// Throws ValueError if input 1 of a staged elementwise call, as the loop's signed `dtype`, is
/// negative anywhere that the mask selects. Scalars must have their loop's types already.
void check_exponents(const Call& call, Staging& staging, DType dtype);

}  // namespace kufunc::detail
