#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/odometer.hpp>
#include <kufunc/core/operand_set.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/layout/address.hpp>
#include <kufunc/engine/map/host/block_copy.hpp>
#include <kufunc/engine/map/host/blocking.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <new>

#include "row_prefetch.hpp"

namespace kufunc::detail {
namespace {

bool runs_backward(const PlanOperand& operand) {
  return std::ranges::any_of(operand.strides, [](std::int64_t stride) { return stride < 0; });
}

/// Runs one thread's blocks. Its arrays are left uninitialised, since clearing them would cost a
/// small call more than its work.
class BlockRunner {
 public:
  BlockRunner(const Plan& plan, const Blocking& blocking, RunLoop loop, std::byte* storage)
      : plan_(plan), blocking_(blocking), loop_(loop) {
    if (storage == nullptr) return;
    flag_strides_ = dense_strides(blocking.block, Order::column_major);
    for (std::size_t i = 0; i < plan.operands.size(); ++i) {
      std::byte* const data =
          blocking.is_shared(i) ? buffer(plan.first_duplicate(i)).data : storage;
      new (&buffers_.items[i]) PlanOperand{data, plan.operands[i].element_size, {}};
      if (blocking.is_buffered(i)) lay_out(buffers_.items[i], plan.operands[i]);
      held_[i] = nullptr;
      storage += blocking.buffer_size(i, plan.operands[i]);
    }
    if (loop.masked && blocking.buffers_output) selected_ = reinterpret_cast<bool*>(storage);
  }

  void run_range(std::int64_t first, std::int64_t last) {
    if (first == last) return;
    Pointers starts;
    Pointers next;
    Shape next_extents = locate(first, next);
    for (std::int64_t block = first; block < last; ++block) {
      const Shape extents = next_extents;
      std::copy_n(next.begin(), plan_.operands.size(), starts.begin());
      if (block + 1 < last) next_extents = locate(block + 1, next);
      for (std::size_t i = 0; i < plan_.operands.size(); ++i)
        ahead_[i] =
            rows_.ahead == 0 ? next[i] - starts[i] : rows_.ahead * plan_.operands[i].strides[1];
      run(starts, extents);
    }
  }

 private:
  using Pointers = std::array<std::byte*, max_kernel_arrays>;
  using Distances = std::array<std::int64_t, max_kernel_arrays>;

  /// A step from one run to the next along some axis, which also takes the faster axes back to 0.
  struct RunStep {
    std::int64_t in_flags;
    Distances in_operands;
  };

  void run(const Pointers& starts, const Shape& extents) {
    Pointers data;
    for (std::size_t i = 0; i < plan_.operands.size(); ++i) {
      data[i] = blocking_.is_buffered(i) ? buffer(i).data : starts[i];
    }

    for (std::size_t i = 0; i < plan_.input_count; ++i) {
      if (!blocking_.is_buffered(i) || blocking_.is_shared(i)) continue;
      // A broadcast input is often the same from one block to the next.
      if (held_[i] == starts[i] && held_extents_ == extents) continue;
      load_block(array_at(i, starts[i]), buffer(i), blocking_.in_buffer(plan_.operands[i], extents),
                 ahead_[i]);
      held_[i] = starts[i];
    }
    held_extents_ = extents;

    run_all(data, extents);

    for (std::size_t i = plan_.input_count; i < plan_.operands.size(); ++i) {
      if (blocking_.is_buffered(i))
        store_block(array_at(i, starts[i]), buffer(i), extents, ahead_[i], selected_);
    }
  }

  /// Finds where a block starts in each array, and returns its extents, cut at the edges.
  Shape locate(std::int64_t block, Pointers& starts) const {
    for (std::size_t i = 0; i < plan_.operands.size(); ++i) starts[i] = plan_.operands[i].data;
    Shape extents = blocking_.block;
    for (int axis = 0; block != 0; ++axis) {
      const std::int64_t blocks = ceil_div(plan_.extents[axis], extents[axis]);
      const std::int64_t first = block % blocks * extents[axis];
      block /= blocks;
      extents[axis] = std::min(extents[axis], plan_.extents[axis] - first);
      for (std::size_t i = 0; i < plan_.operands.size(); ++i) {
        starts[i] += first * plan_.operands[i].strides[axis];
      }
    }
    return extents;
  }

  PlanOperand array_at(std::size_t i, std::byte* start) const {
    PlanOperand operand = plan_.operands[i];
    operand.data = start;
    return operand;
  }

  void lay_out(PlanOperand& in_buffer, const PlanOperand& array) const {
    std::int64_t bytes = array.element_size;
    for (const std::int64_t extent : blocking_.in_buffer(array, blocking_.block)) {
      in_buffer.strides.push_back(extent == 1 ? 0 : bytes);
      bytes *= extent;
    }
  }

  const PlanOperand& buffer(std::size_t i) const { return buffers_.items[i]; }

  std::int64_t stride(std::size_t i, int axis) const {
    return (blocking_.is_buffered(i) ? buffer(i) : plan_.operands[i]).strides[axis];
  }

  /// The steps are computed first, because a short run costs little more than finding its start.
  void run_all(Pointers& data, const Shape& extents) {
    const std::size_t operands = plan_.operands.size();
    std::int64_t length = 1;
    for (int axis = 0; axis < blocking_.run_axes; ++axis) length *= extents[axis];

    // The fastest axis has a counter of its own, which stays in a register.
    std::int64_t inner_extent = 1;
    Odometer outer;
    RunStep steps[max_rank];
    Distances back;
    std::fill_n(back.begin(), operands, 0);
    std::int64_t flags_back = 0;
    for (int axis = blocking_.run_axes; axis < plan_.rank(); ++axis) {
      if (extents[axis] == 1) continue;
      if (inner_extent == 1) {
        inner_extent = extents[axis];
      } else {
        outer.add_axis(extents[axis]);
      }
      RunStep& step = steps[outer.rank()];
      for (std::size_t i = 0; i < operands; ++i) {
        step.in_operands[i] = stride(i, axis) - back[i];
        back[i] += stride(i, axis) * (extents[axis] - 1);
      }
      const std::int64_t flag_stride = selected_ == nullptr ? 0 : flag_strides_[axis];
      step.in_flags = flag_stride - flags_back;
      flags_back += flag_stride * (extents[axis] - 1);
    }

    std::int64_t left = inner_extent;
    for (bool* flags = selected_;;) {
      run_one(data, flags, length);
      const RunStep* step = steps;
      if (--left == 0) {
        const int moved = outer.advance();
        if (moved == Odometer::finished) return;
        step += 1 + moved;
        left = inner_extent;
      }
      for (std::size_t i = 0; i < operands; ++i) data[i] += step->in_operands[i];
      flags += step->in_flags;
    }
  }

  void run_one(const Pointers& data, bool* selected, std::int64_t length) {
    if (blocking_.repeated.empty() && length <= piece_length_)
      return run_piece(data, selected, length);
    repeat_inputs(data);
    Pointers piece;
    for (std::int64_t at = 0; at < length; at += piece_length_) {
      for (std::size_t i = 0; i < plan_.operands.size(); ++i) {
        piece[i] = blocking_.is_repeated(i) ? buffer(i).data
                                            : data[i] + at * plan_.operands[i].element_size;
      }
      run_piece(piece, selected == nullptr ? nullptr : selected + at,
                std::min(piece_length_, length - at));
    }
  }

  void repeat_inputs(const Pointers& data) {
    for (std::size_t i = 0; i < plan_.input_count; ++i) {
      if (!blocking_.is_repeated(i) || held_[i] == data[i]) continue;
      const PlanOperand& operand = plan_.operands[i];
      const Address address{data[i]};
      repeat_element(operand.is_address ? as_bytes(&address) : data[i], operand.element_size,
                     buffer(i).data);
      held_[i] = data[i];
    }
  }

  /// Calls the loop, after prefetching the same piece of the next block.
  void run_piece(const Pointers& data, bool* selected, std::int64_t length) const {
    for (OperandSet rest = prefetched_; !rest.empty();) {
      const std::size_t i = rest.pop_front();
      prefetch_bytes(data[i], ahead_[i], length * plan_.operands[i].element_size);
    }
    loop_.function(loop_.body, data.data(), selected, length);
  }

  /// The processor's own prefetch loses an array if copies to buffers interrupt it, or if its runs
  /// go forward but follow each other backward. Buffered arrays are prefetched by their copies.
  OperandSet operands_to_prefetch() const {
    if (rows_.ahead != 0) return rows_.operands;
    const bool needs_help =
        !blocking_.buffered.empty() ||
        (blocking_.block_count > 1 && std::ranges::any_of(plan_.operands, runs_backward));
    OperandSet direct;
    for (std::size_t i = 0; needs_help && i < plan_.operands.size(); ++i) {
      if (!blocking_.is_buffered(i) && !blocking_.is_repeated(i)) direct.insert(i);
    }
    return direct;
  }

  /// How much of a run the loop takes at a time.
  std::int64_t max_piece_length() const {
    const std::int64_t limit = !blocking_.repeated.empty()
                                   ? HostTuning::Map::repeat_length
                                   : std::numeric_limits<std::int64_t>::max();
    if (prefetched_.empty()) return limit;
    const std::int64_t widest =
        std::ranges::max_element(plan_.operands, {}, &PlanOperand::element_size)->element_size;
    return std::min(limit, std::max(HostTuning::Map::prefetched_piece_bytes / widest,
                                    HostTuning::Map::min_loop_length));
  }

  const Plan& plan_;
  const Blocking& blocking_;
  RunLoop loop_;
  RowPrefetch rows_ = blocking_.buffered.empty() ? choose_row_prefetch(plan_) : RowPrefetch{};
  OperandSet prefetched_ = operands_to_prefetch();
  std::int64_t piece_length_ = max_piece_length();
  Strides flag_strides_;
  Uninitialized<PlanOperand, max_kernel_arrays> buffers_;
  Pointers held_;  ///< the start of the block that each input's buffer holds
  Shape held_extents_;
  Distances ahead_;  ///< from this block to the next, in each array
  bool* selected_ = nullptr;
};

// This is out of line, so that calls without buffers do not touch this much stack.
[[gnu::noinline]] void run_with_buffers(const Plan& plan, const Blocking& blocking, RunLoop loop,
                                        std::int64_t first, std::int64_t last) {
  alignas(HostTuning::cache_line) std::array<std::byte, HostTuning::Map::buffer_bytes> storage;
  BlockRunner(plan, blocking, loop, storage.data()).run_range(first, last);
}

}  // namespace

void run_blocks(const Plan& plan, const Blocking& blocking, RunLoop loop, std::int64_t first,
                std::int64_t last) {
  if (blocking.strategy != Strategy::rows)
    return run_with_buffers(plan, blocking, loop, first, last);
  BlockRunner(plan, blocking, loop, nullptr).run_range(first, last);
}

}  // namespace kufunc::detail
