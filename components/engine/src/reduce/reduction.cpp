#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/reduce/reduction.hpp>

#include <algorithm>
#include <cstdlib>

namespace kufunc::detail {

bool Reduction::rows_interleave() const {
  const bool are_enough = rows.run() >= DeviceTuning::Reduce::min_interleaved_rows ||
                          (rows.is_one_axis() && rows.run() > 1);
  return are_enough && rows_are_closer();
}

bool Reduction::rows_are_closer() const {
  return elements.size() <= 1 || std::abs(rows.stride(fold_operand::values)) <
                                     std::abs(elements.stride(fold_operand::values));
}

Reduction over_parts(const Reduction& reduction, std::byte* data, std::int64_t parts,
                     std::size_t partial_size) {
  const std::int64_t size = as_signed(partial_size);
  Reduction next = reduction;
  next.values.data = data;
  next.value_size = size;
  next.is_later_pass = true;
  next.mask = nullptr;
  next.fused = {};
  next.segments = 0;
  next.rows.make_dense(fold_operand::values, parts * size);
  FoldIndexer::Steps strides{};
  strides[fold_operand::values] = size;
  next.elements = {};
  next.elements.add_axis(parts, strides, fold_operand::values);
  next.elements.close();
  return next;
}

std::int64_t parts_along_longest(const Reduction& reduction, std::size_t partial_size) {
  if (reduction.elements.is_one_axis() || reduction.elements.size() == 0) return 0;
  FoldIndexer elements = reduction.elements;
  elements.lead_with_longest();
  const bool is_long = elements.run() >= reduction.min_part_length(partial_size);
  return is_long ? elements.size() / elements.run() : 0;
}

Reduction along_longest(const Reduction& reduction, std::byte* data, std::size_t partial_size) {
  FoldIndexer elements = reduction.elements;
  elements.lead_with_longest();
  Reduction first = reduction;
  first.results = {data, DType::user};
  first.leaves_partials = true;
  first.initial = first.initials = {};
  first.rows = first.elements = {};

  std::int64_t stride = as_signed(partial_size);
  const auto add_rows = [&](auto axes) {
    for (auto axis : axes) {
      axis.strides[fold_operand::results] = stride;
      axis.strides[fold_operand::initials] = 0;
      first.rows.add_axis(axis.extent, axis.strides, fold_operand::values, axis.origin);
      stride *= axis.extent;
    }
  };
  add_rows(elements.listed_axes().subspan(1));
  add_rows(reduction.rows.listed_axes());
  first.rows.close(reduction.fused);
  const auto& longest = elements.listed_axes()[0];
  first.elements.add_axis(longest.extent, longest.strides, fold_operand::values, longest.origin);
  first.elements.close();
  return first;
}

}  // namespace kufunc::detail
