#pragma once

#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/slices/slice_call.hpp>
#include <kufunc/types/detail/cores.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>

// A host thread takes its slices in runs, along which each operand has one stride.
namespace kufunc::detail {

using RunFunction = std::function<void(std::byte* const* data, std::int64_t count)>;

/// Visits the indices `first` to `last` of a plan, in runs along its axis 0.
void for_each_run(const Plan& plan, std::int64_t first, std::int64_t last,
                  const RunFunction& visit);

/// A slice of a column-major stack has each element in another cache line, and a processor can
/// neither prefetch nor keep that many. Such operands pass through a buffer, a batch of slices at a
/// time. They stay column-major there, since transposing costs more than it saves.
class BufferedRuns {
 public:
  /// Bit i of `read` is set if operand i has to arrive holding its values.
  BufferedRuns(const SliceCall& call, std::uint64_t read, bool may_buffer = true);
  BufferedRuns(const BufferedRuns&) = delete;
  BufferedRuns& operator=(const BufferedRuns&) = delete;

  /// The call, with the layouts that a visitor finds. The steps along a run are the same.
  const SliceCall& visited_call() const { return visited_; }

  /// As `for_each_run`. A visitor has to write the whole of its slices of every output.
  void visit(std::int64_t first, std::int64_t last, const RunFunction& visitor) const;

 private:
  bool is_buffered(std::size_t operand) const { return is_among(buffered_, operand); }
  void choose_buffers();
  void visit_batches(std::byte* const* start, std::int64_t count, const RunFunction& visitor) const;
  void move(bool to_buffer, std::size_t operand, std::byte* array, std::byte* buffer,
            std::int64_t count) const;

  const SliceCall& call_;
  SliceCall visited_;
  std::uint64_t read_;
  std::uint64_t buffered_ = 0;     ///< a bit for each operand
  std::int64_t batch_ = 0;         ///< in slices
  std::int64_t column_bytes_ = 0;  ///< in a buffer, from one element of a slice to the next
  Uninitialized<SliceLayout, max_cores> layouts_;  ///< for `visited_`, if there are buffers
};

}  // namespace kufunc::detail
