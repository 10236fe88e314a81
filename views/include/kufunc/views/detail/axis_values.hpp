#pragma once

#include <kufunc/core/shape.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

/// Reports bad input from code that also runs in kernels. A device cannot throw, so it aborts.
#define KUFUNC_THROW_OR_ABORT(throw_on_host, sentence)         \
  do {                                                         \
    KOKKOS_IF_ON_HOST((throw_on_host;))                        \
    KOKKOS_IF_ON_DEVICE((Kokkos::abort("kufunc: " sentence);)) \
  } while (false)

namespace kufunc::detail {

/// Stands for a rank that is known only at run time.
inline constexpr int any_rank = -1;

template <int Rank, int Added>
inline constexpr int rank_plus = Rank == any_rank ? any_rank : std::max(Rank + Added, 0);

/// One integer for each axis. It differs from a Shape in that its rank may be static, so that a
/// kernel keeps it in registers.
template <int Rank>
class AxisValues {
  static_assert(Rank <= max_rank, "kufunc: an array has at most 8 axes.");
  static constexpr int capacity = Rank == any_rank ? max_rank : Rank;

 public:
  AxisValues() = default;

  KOKKOS_FUNCTION AxisValues(int rank, std::int64_t value) : rank_(rank) {
    if constexpr (Rank == any_rank) {
      if (rank > max_rank)
        KUFUNC_THROW_OR_ABORT(throw_rank_too_high(), "an array has at most 8 axes.");
    }
    for (int axis = 0; axis < this->rank(); ++axis) values_[axis] = value;
  }

  explicit AxisValues(const Shape& shape) : rank_(shape.rank()) {
    std::copy_n(shape.begin(), rank(), values_);
  }

  KOKKOS_FUNCTION int rank() const { return Rank == any_rank ? rank_ : Rank; }
  KOKKOS_FUNCTION std::int64_t& operator[](int axis) { return values_[axis]; }
  KOKKOS_FUNCTION const std::int64_t& operator[](int axis) const { return values_[axis]; }

  /// The value along `axis` of a shape of `full_rank` axes to which these are broadcast.
  KOKKOS_FUNCTION std::int64_t aligned(int axis, int full_rank, std::int64_t if_absent) const {
    const int own = axis - (full_rank - rank());
    return own < 0 || own >= rank() ? if_absent : values_[own];
  }

  KOKKOS_FUNCTION bool contains(std::int64_t value) const {
    bool is_found = false;
    for (int axis = 0; axis < rank(); ++axis) is_found = is_found || values_[axis] == value;
    return is_found;
  }

  Shape shape() const {
    Shape shape;
    for (int axis = 0; axis < rank(); ++axis) shape.push_back(values_[axis]);
    return shape;
  }

 private:
  std::int64_t values_[static_cast<std::size_t>(std::max(capacity, 1))]{};
  int rank_ = Rank == any_rank ? 0 : Rank;
};

template <class... Values>
KOKKOS_FUNCTION AxisValues<sizeof...(Values)> axis_values(const Values&... values) {
  AxisValues<sizeof...(Values)> listed;
  [[maybe_unused]] int axis = 0;
  ((listed[axis++] = Int64Argument(values).get()), ...);
  return listed;
}

/// The number of extents in a list, if its type says.
template <class List>
inline constexpr int listed_rank = any_rank;
template <class T, std::size_t Rank>
inline constexpr int listed_rank<T[Rank]> = Rank;
template <class T, std::size_t Rank>
inline constexpr int listed_rank<std::array<T, Rank>> = Rank;

template <class List>
concept ExtentList =
    IntegerRange<List> && (listed_rank<List> != any_rank || std::same_as<List, Shape>);

template <class List>
AxisValues<listed_rank<List>> listed_extents(const List& list) {
  Shape shape;
  for (const Int64Argument extent : list) shape.push_back(extent);
  return AxisValues<listed_rank<List>>(shape);
}

/// As `resolve_axis`, for code that also runs in kernels.
KOKKOS_INLINE_FUNCTION int axis_of([[maybe_unused]] const char* caller, std::int64_t axis,
                                   int rank) {
  if (axis < -rank || axis >= rank)
    KUFUNC_THROW_OR_ABORT(throw_no_such_axis(caller, axis, rank), "an axis is out of bounds.");
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace kufunc::detail
