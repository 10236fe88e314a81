#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/linalg/detail/scaling.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

// A line is a row or a column in scratch: a pointer, or anything else that takes a subscript.
namespace kufunc::detail {

template <class T>
struct StridedLine {
  T* data;
  int step;

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](int i) const { return *(data + i * step); }
  KOKKOS_FORCEINLINE_FUNCTION StridedLine operator+(int i) const { return {data + i * step, step}; }
};

/// A row-major array in scratch, with 32-bit offsets. An algorithm may keep a matrix's columns in
/// its rows.
template <class T>
struct ScratchMatrix {
  T* data;
  int rows;
  int pitch;

  KOKKOS_FORCEINLINE_FUNCTION T* operator[](int row) const { return data + row * pitch; }
  KOKKOS_FORCEINLINE_FUNCTION StridedLine<T> column(int i) const { return {data + i, pitch}; }
};

/// The same memory, used column-major.
template <class T>
struct InterleavedMatrix {
  T* data;
  int rows;

  KOKKOS_FORCEINLINE_FUNCTION StridedLine<T> operator[](int row) const {
    return {data + row, rows};
  }
};

/// A ScratchMatrix has fewer elements than this.
inline constexpr int max_scratch_elements = 1 << 30;

/// Does `line[i] = updated(i, line[i])` for every `stride`-th i up to `end`, in order. On a device
/// several loads precede their stores, which the compiler cannot tell do not overlap them.
template <class Line, class Updated>
KOKKOS_FORCEINLINE_FUNCTION void update_line(Line line, int i, int end, int stride,
                                             const Updated& updated) {
  KOKKOS_IF_ON_HOST((for (; i < end; i += stride) line[i] = updated(i, line[i]); return;))
  const auto update = [&]<int Count>(std::integral_constant<int, Count>) {
    Kokkos::Array<std::remove_reference_t<decltype(line[0])>, Count> values;
    KUFUNC_UNROLL
    for (int k = 0; k < Count; ++k) values[k] = updated(i + k * stride, line[i + k * stride]);
    KUFUNC_UNROLL
    for (int k = 0; k < Count; ++k) line[i + k * stride] = values[k];
    return i + Count * stride;
  };
  KUFUNC_DO_NOT_UNROLL
  while (i + 3 * stride < end) i = update(std::integral_constant<int, 4>{});
  if (i + stride < end) i = update(std::integral_constant<int, 2>{});
  if (i < end) update(std::integral_constant<int, 1>{});
}

template <class Line>
KOKKOS_FORCEINLINE_FUNCTION void scale_line(Line line, int count, double factor) {
  update_line(line, 0, count, 1, [&](int /*i*/, auto old) { return old * factor; });
}

/// Multiplies `count` numbers by the factor for their largest, and returns it, or NaN if one of
/// them is not finite.
template <class Line>
KOKKOS_FORCEINLINE_FUNCTION double rescale(Line line, int count) {
  const double largest = largest_part_in(line, count);
  const double scale = scale_for(largest);
  scale_line(line, count, scale);
  return Kokkos::isfinite(largest) ? scale : no_answer<double>();
}

}  // namespace kufunc::detail
