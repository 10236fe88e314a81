#pragma once

#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/operand_set.hpp>
#include <kufunc/engine/layout/plan.hpp>

#include <cstddef>
#include <cstdint>

// A host runs every plan in one way. The iteration space is cut into blocks, and a block into runs.
// The only code that depends on the body is a loop over one run, with every array at unit stride.
// An array that does not lie that way passes through a buffer, one block at a time.
namespace kufunc::detail {

struct Blocking {
  Shape block;            ///< the extents of a whole block
  int run_axes = 1;       ///< how many leading axes of a block make one run
  OperandSet buffered{};  ///< the operands that go through a buffer
  OperandSet repeated{};  ///< those that are constant along long runs
  OperandSet shared{};    ///< those that use their first duplicate's buffer
  bool buffers_output = false;
  std::int64_t block_count = 1;
  Strategy strategy = Strategy::rows;

  bool is_buffered(std::size_t operand) const { return buffered.contains(operand); }
  bool is_repeated(std::size_t operand) const { return repeated.contains(operand); }
  bool is_shared(std::size_t operand) const { return shared.contains(operand); }

  /// The extents of a block in an operand's buffer, where runs that are broadcast occur only once.
  Shape in_buffer(const PlanOperand& operand, Shape extents) const {
    for (int axis = run_axes; axis < extents.rank(); ++axis) {
      if (operand.strides[axis] == 0) extents[axis] = 1;
    }
    return extents;
  }

  /// The bytes of an operand's buffer, which are 0 if it has none.
  std::int64_t buffer_size(std::size_t i, const PlanOperand& operand) const {
    if (is_shared(i) || (!is_buffered(i) && !is_repeated(i))) return 0;
    const std::int64_t elements =
        is_repeated(i) ? HostTuning::Map::repeat_length : element_count(in_buffer(operand, block));
    return round_up(elements * operand.element_size, HostTuning::cache_line);
  }
};

inline bool is_transposed(const PlanOperand& operand) {
  return operand.strides[0] != 0 && operand.fastest_axis() != 0;
}

Blocking choose_blocking(const Plan& plan, int threads, bool is_masked);

/// The same plan in the order and direction of an input, if that needs less buffering than the
/// output's: where all inputs are transposed, only the output then is. The result may refer to
/// `storage`, which needs room for the plan's operands.
Plan in_cheapest_order(const Plan& plan, std::span<PlanOperand> storage);

/// A body's loop over one run, with its type erased.
struct RunLoop {
  /// `data` points at the run in each operand. A masked loop also notes in `selected`, unless that
  /// is null, which elements it wrote.
  void (*function)(const void* body, std::byte* const* data, bool* selected, std::int64_t count);
  const void* body;
  bool masked;
  /// A body that `GathersOnly` also lists the addresses that it would read, at `count` places that
  /// are `steps` apart in each input.
  void (*list_sources)(const void* body, std::byte* const* data, const std::int64_t* steps,
                       std::int64_t count, const std::byte** sources) = nullptr;
};

/// Runs blocks `first` to `last - 1` on the calling thread.
void run_blocks(const Plan& plan, const Blocking& blocking, RunLoop loop, std::int64_t first,
                std::int64_t last);

}  // namespace kufunc::detail
