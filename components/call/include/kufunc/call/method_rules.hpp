#pragma once

#include <kufunc/call/legal_options.hpp>
#include <kufunc/engine/layout/any_data.hpp>
#include <kufunc/engine/reduce/reduction.hpp>
#include <kufunc/engine/scatter/scatter.hpp>
#include <kufunc/types/detail/choose_loop.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

// What reductions, scans and `at` need to know of their function.
namespace kufunc::detail {

/// One of the results that a kernel writes side by side.
struct Field {
  std::int64_t offset;
  std::int64_t size;
  DType dtype;
};

/// How a reduction of a lazy operand with several results lays them out.
struct ResultFields {
  std::span<const Field> fields{};  ///< empty if there is one result
  std::int64_t size = 0;
  std::byte* initial = nullptr;  ///< the initial values side by side, used if the call has any
};

/// The launch functions of one loop of a binary ufunc or a reducer.
struct MethodLoop {
  void (*reduce)(const Reduction& reduction, const void* functor) = nullptr;
  void (*scan)(const Reduction& reduction, const void* functor) = nullptr;
  void (*scatter)(const Scatter& updates, const void* functor) = nullptr;
  DType cell = DType::user;  ///< what `scatter` needs its target to hold
  std::int64_t partial_size = 0;
  bool is_binned = false;       ///< then `scatter` takes any target, or BinnedCells if they suit
  bool keeps_order = false;     ///< `scatter` applies the updates in the order of their indices
  bool cells_may_vary = false;  ///< as for a Scatter
  bool needs_indices = false;   ///< the fold looks at each element's index in its row
  ResultFields several{};
};

/// A binary ufunc or a reducer, without its functor.
struct MethodRules {
  LoopTable table;
  Abilities abilities;
  /// It is null if there is none, and its dtype is as the table numbers them. A reducer's is a
  /// stand-in of zeros, which its fold replaces with `start()`.
  AnyData identity{};
  bool wraps_identity = false;
};

}  // namespace kufunc::detail
