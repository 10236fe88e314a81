#pragma once

#include <cstddef>
#include <span>
#include <utility>

// How every loop over strided arrays orders and merges its axes. An `Axis` is the caller's own
// struct, with an `extent` and whatever strides the caller needs.
namespace kufunc::detail {

/// Sorts by rising `key(axis)`. It is stable and, unlike `std::stable_sort`, never allocates.
template <class Axis, class Key>
void sort_axes(std::span<Axis> axes, const Key& key) {
  for (std::size_t next = 1; next < axes.size(); ++next) {
    for (std::size_t i = next; i > 0 && key(axes[i]) < key(axes[i - 1]); --i)
      std::swap(axes[i], axes[i - 1]);
  }
}

/// Sorts the axes, and merges each into the one before it if `continues(inner, outer)`: that is, if
/// in every array one step along `outer` goes as far as `inner.extent` steps along `inner`. Returns
/// the axes that remain. For example, a row-major 4 x 3 array, as (extent, stride), has the axes
/// (3, 1) and (4, 3), which collapse to (12, 1).
template <class Axis, class Key, class Continues>
std::span<Axis> collapse_axes(std::span<Axis> axes, const Key& key, const Continues& continues) {
  if (axes.size() <= 1) return axes;
  sort_axes(axes, key);
  std::size_t last = 0;
  for (const Axis& axis : axes.subspan(1)) {
    if (continues(axes[last], axis)) {
      axes[last].extent *= axis.extent;
    } else {
      axes[++last] = axis;
    }
  }
  return axes.first(last + 1);
}

}  // namespace kufunc::detail
