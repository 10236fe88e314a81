#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/odometer.hpp>
#include <kufunc/engine/map/host/block_copy.hpp>
#include <kufunc/engine/slices/host_runs.hpp>

#include <algorithm>
#include <array>
#include <memory>

// Here a column is the same element of every slice in a run. In a column-major stack it is
// contiguous.
namespace kufunc::detail {
namespace {

/// The columns of a sliding window overlap, and so share their cache lines already.
bool has_columns(const PlanOperand& operand, const SliceLayout& layout, std::int64_t run_length) {
  for (int axis = 0; axis < layout.extents.rank(); ++axis) {
    if (layout.extents[axis] > 1 && layout.strides[axis] < run_length) return false;
  }
  return layout.size() > 1 && operand.is_unit_stride() &&
         HostTuning::cache_line % operand.element_size == 0;
}

bool is_pages_apart(const PlanOperand& operand, const SliceLayout& layout) {
  return std::ranges::any_of(layout.strides, [&](std::int64_t stride) {
    return stride * operand.element_size % HostTuning::Map::page_bytes == 0;
  });
}

}  // namespace

void for_each_run(const Plan& plan, std::int64_t first, std::int64_t last,
                  const RunFunction& visit) {
  if (first == last) return;
  const std::int64_t row_length = plan.extents[0];
  Odometer rows(std::span(plan.extents).subspan(1), first / row_length);
  std::array<std::byte*, max_cores> data;
  for (std::int64_t start = first % row_length; first < last; start = 0, rows.advance()) {
    for (std::size_t i = 0; i < plan.operands.size(); ++i) {
      const PlanOperand& operand = plan.operands[i];
      data[i] = operand.data + start * operand.strides[0];
      for (int k = 0; k < rows.rank(); ++k) data[i] += rows[k] * operand.strides[k + 1];
    }
    const std::int64_t count = std::min(row_length - start, last - first);
    visit(data.data(), count);
    first += count;
  }
}

BufferedRuns::BufferedRuns(const SliceCall& call, std::uint64_t read, bool may_buffer)
    : call_(call), visited_(call), read_(read) {
  if (may_buffer) choose_buffers();
  if (buffered_ == 0) return;
  std::uninitialized_copy(call.layouts.begin(), call.layouts.end(), layouts_.items);
  visited_.layouts = {layouts_.items, call.layouts.size()};
  for (std::size_t i = 0; i < call.layouts.size(); ++i) {
    if (!is_buffered(i)) continue;
    SliceLayout& layout = layouts_.items[i];
    layout.strides = dense_strides(layout.extents);
    for (std::int64_t& stride : layout.strides)
      stride *= column_bytes_ / call.plan.operands[i].element_size;
  }
}

void BufferedRuns::choose_buffers() {
  const std::int64_t run_length = call_.plan.extents[0];
  std::uint64_t columnar = 0;
  std::int64_t columns = 0;
  std::int64_t widest = 0;
  bool are_pages_apart = false;
  for (std::size_t i = 0; i < call_.layouts.size(); ++i) {
    const PlanOperand& operand = call_.plan.operands[i];
    if (!has_columns(operand, call_.layouts[i], run_length)) continue;
    columnar |= std::uint64_t{1} << i;
    columns += call_.layouts[i].size();
    widest = std::max(widest, operand.element_size);
    are_pages_apart = are_pages_apart || is_pages_apart(operand, call_.layouts[i]);
  }
  if (columns <= (are_pages_apart ? HostTuning::Slices::max_unbuffered_aliasing_columns
                                  : HostTuning::Slices::max_unbuffered_columns))
    return;

  const std::int64_t cache_lines = std::min(
      {HostTuning::Slices::buffer_bytes / HostTuning::cache_line / columns,
       HostTuning::Slices::max_column_cache_lines, run_length * widest / HostTuning::cache_line});
  if (cache_lines < HostTuning::Slices::min_column_cache_lines) return;
  buffered_ = columnar;
  // An odd number of cache lines spreads the columns over the cache's sets.
  column_bytes_ = ((cache_lines - 1) | 1) * HostTuning::cache_line;
  batch_ = column_bytes_ / widest;
}

void BufferedRuns::visit(std::int64_t first, std::int64_t last, const RunFunction& visitor) const {
  if (buffered_ == 0) return for_each_run(call_.plan, first, last, visitor);
  const auto run = [&](std::byte* const* start, std::int64_t count) {
    visit_batches(start, count, visitor);
  };
  for_each_run(call_.plan, first, last, std::cref(run));
}

void BufferedRuns::visit_batches(std::byte* const* start, std::int64_t count,
                                 const RunFunction& visitor) const {
  alignas(HostTuning::cache_line) std::array<std::byte, HostTuning::Slices::buffer_bytes> storage;
  const std::size_t operands = call_.layouts.size();
  std::array<std::byte*, max_cores> data;
  for (std::int64_t first = 0; first < count; first += batch_) {
    const std::int64_t slices = std::min(batch_, count - first);
    const auto in_array = [&](std::size_t i) {
      return start[i] + first * call_.plan.operands[i].strides[0];
    };
    std::byte* unused = storage.data();
    for (std::size_t i = 0; i < operands; ++i) {
      data[i] = is_buffered(i) ? unused : in_array(i);
      if (!is_buffered(i)) continue;
      unused += call_.layouts[i].size() * column_bytes_;
      if (is_among(read_, i)) move(true, i, in_array(i), data[i], slices);
    }
    visitor(data.data(), slices);
    for (std::size_t i = call_.plan.input_count; i < operands; ++i) {
      if (is_buffered(i)) move(false, i, in_array(i), data[i], slices);
    }
  }
}

void BufferedRuns::move(bool to_buffer, std::size_t operand, std::byte* array, std::byte* buffer,
                        std::int64_t count) const {
  const std::int64_t size = call_.plan.operands[operand].element_size;
  const SliceLayout& layout = call_.layouts[operand];
  Shape extents{count};
  PlanOperand in_array{array, size, {size}};
  PlanOperand in_buffer{buffer, size, {size}};
  for (int axis = 0; axis < layout.extents.rank(); ++axis) {
    extents.push_back(layout.extents[axis]);
    in_array.strides.push_back(layout.strides[axis] * size);
    in_buffer.strides.push_back(layouts_.items[operand].strides[axis] * size);
  }
  to_buffer ? load_block(in_array, in_buffer, extents, batch_ * size)
            : store_block(in_array, in_buffer, extents, batch_ * size, nullptr);
}

}  // namespace kufunc::detail
