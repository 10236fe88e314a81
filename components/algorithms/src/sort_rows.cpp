#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/vendor_sort.hpp>
#include <kufunc/core/text.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "row_sorts.hpp"

namespace kufunc::detail {
namespace {

constexpr bool suits_vendor(std::int64_t rows, std::int64_t length) {
  using Tuning = DeviceTuning::Algorithms;
  return has_vendor_sort && length <= std::numeric_limits<std::uint32_t>::max() &&
         length >= Tuning::min_vendor_keys_per_row * std::min(rows, Tuning::max_weighed_rows);
}

}  // namespace

template <class Key>
void sort_rows(Executor exec, std::string_view name, const KeyRows<Key>& rows) {
  if (rows.rows == 0 || rows.length == 0) return;
  if (runs_on_host(exec)) return sort_on_host(exec, name, rows);
  if (!suits_vendor(rows.rows, rows.length)) return merge_sort_rows(exec, name, rows);
  for (std::int64_t row = 0; row < rows.rows; ++row)
    sort_long_row(*std::get<const Kokkos::DefaultExecutionSpace*>(exec), name, one_row(rows, row));
}

template void sort_rows(Executor, std::string_view, const KeyRows<std::uint32_t>&);
template void sort_rows(Executor, std::string_view, const KeyRows<std::uint64_t>&);

Shape all_axes_of(const Shape& shape) {
  Shape axes;
  for (int axis = 0; axis < shape.rank(); ++axis) axes.push_back(axis);
  return axes;
}

bool RowLayout::describes(const ArrayRef& array) const {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] > 1 && array.strides[axis] != strides[axis] * array.element_size) return false;
  }
  return true;
}

RowLayout::RowLayout(std::string_view name, const Shape& whole, const Shape& axes)
    : shape(whole), strides(whole), kept_dims(whole) {
  std::array<bool, max_rank> is_in_row{};
  for (const std::int64_t axis : axes) {
    if (std::exchange(is_in_row[static_cast<std::size_t>(resolve_axis(name, axis, whole.rank()))],
                      true))
      throw ValueError(concat(name, ": axis ", axis, " is repeated"));
  }
  const auto lay_out = [&](bool in_row, std::int64_t stride) {
    for (int axis = whole.rank() - 1; axis >= 0; --axis) {
      if (is_in_row[static_cast<std::size_t>(axis)] != in_row) continue;
      strides[axis] = stride;
      stride *= whole[axis];
    }
    return stride;
  };
  length = lay_out(true, 1);
  lay_out(false, length);
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (is_in_row[static_cast<std::size_t>(axis)]) {
      kept_dims[axis] = 1;
    } else {
      kept.push_back(whole[axis]);
    }
  }
}

}  // namespace kufunc::detail
