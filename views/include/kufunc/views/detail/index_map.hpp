#pragma once

#include <kufunc/core/index_range.hpp>
#include <kufunc/views/detail/axis_values.hpp>

#include <concepts>
#include <cstdint>
#include <optional>

// The index arithmetic of the adaptors. Each is an affine map from the indices of its result to
// those of its source, and depends on the source's extents alone. So one map serves a view, or all
// the arrays that a lazy operand reads, on a host or in a kernel.
namespace kufunc::detail {

/// What an adaptor knows of its source.
template <int Rank>
struct Domain {
  AxisValues<Rank> extents;
  AxisValues<Rank> firsts{};  ///< where an OffsetView's indices start
  bool is_offset = false;

  KOKKOS_FUNCTION int rank() const { return extents.rank(); }
  KOKKOS_FUNCTION IndexRange indices(int axis) const {
    return is_offset ? IndexRange::from(firsts[axis], extents[axis])
                     : IndexRange::wrapping(extents[axis]);
  }
};

/// One end of a slice, which may be open.
class Bound {
 public:
  Bound() = default;
  KOKKOS_FUNCTION Bound(std::nullopt_t /*open*/) {}

  template <std::convertible_to<std::int64_t> T>
  KOKKOS_FUNCTION Bound(const T& index) : index_(Int64Argument(index).get()), is_open_(false) {}

  template <class T>
  Bound(const std::optional<T>& index) : Bound(index ? Bound(*index) : Bound()) {}

  KOKKOS_FUNCTION bool is_open() const { return is_open_; }
  KOKKOS_FUNCTION std::int64_t index() const { return index_; }

 private:
  std::int64_t index_ = 0;
  bool is_open_ = true;
};

[[noreturn]] void throw_repeated_axis(const char* caller, int axis, const Shape& axes);
[[noreturn]] void throw_wrong_axis_count(const Shape& axes, const Shape& shape);
[[noreturn]] void throw_zero_step(const char* caller);
[[noreturn]] void throw_index_outside(const char* caller, std::int64_t index, int axis,
                                      const IndexRange& range, const Shape& shape);
[[noreturn]] void throw_too_many_indices(int count, const Shape& shape);
[[noreturn]] void throw_no_stretch(const Shape& from, const Shape& to);
[[noreturn]] void throw_not_squeezable(int axis, const Shape& shape);
[[noreturn]] void throw_bad_window(std::int64_t length, int axis, const Shape& shape);

/// Index `i` along axis `a` of the result moves `i * steps[a]` along axis `sources[a]` of the
/// source, from `starts`.
template <int From, int To>
struct IndexMap {
  /// Every axis is new, and has extent 1, until it is set.
  KOKKOS_FUNCTION IndexMap(int from_rank, int to_rank)
      : extents(to_rank, 1), sources(to_rank, -1), steps(to_rank, 1), starts(from_rank, 0) {}

  KOKKOS_FUNCTION void keep(int axis, const Domain<From>& domain, int source) {
    extents[axis] = domain.extents[source];
    sources[axis] = source;
  }

  /// Python's rules: bounds are clamped to the positions at which a slice can start or end.
  KOKKOS_FUNCTION void slice([[maybe_unused]] const char* caller, int axis,
                             const Domain<From>& domain, int source, Bound start, Bound stop,
                             std::int64_t step) {
    if (step == 0) KUFUNC_THROW_OR_ABORT(throw_zero_step(caller), "the step of a slice is 0.");
    const IndexRange range = domain.indices(source);
    const std::int64_t low = step > 0 ? 0 : -1;
    const std::int64_t high = low + range.extent;
    const auto position = [&](Bound bound, std::int64_t otherwise) {
      if (bound.is_open()) return otherwise;
      const std::int64_t shift = bound.index() < 0 ? range.negative_shift : range.shift;
      return Kokkos::clamp(bound.index(), low - shift, high - shift) + shift;
    };
    const std::int64_t first = position(start, step > 0 ? low : high);
    const std::int64_t distance = position(stop, step > 0 ? high : low) - first;
    const std::int64_t direction = step > 0 ? 1 : -1;
    extents[axis] = distance * direction > 0 ? (distance - direction) / step + 1 : 0;
    sources[axis] = source;
    steps[axis] = extents[axis] > 1 ? step : 1;
    starts[source] = first;
  }

  KOKKOS_FUNCTION void fix([[maybe_unused]] const char* caller, const Domain<From>& domain,
                           int source, std::int64_t index) {
    const IndexRange range = domain.indices(source);
    if (index < range.lowest() || index > range.highest()) {
      KUFUNC_THROW_OR_ABORT(
          throw_index_outside(caller, index, source, range, domain.extents.shape()),
          "an index is out of bounds.");
    }
    starts[source] = index + (index < 0 ? range.negative_shift : range.shift);
  }

  // These take the strides of an array that broadcasts to the source.

  template <int Rank>
  KOKKOS_FUNCTION std::int64_t offset(const AxisValues<Rank>& strides) const {
    std::int64_t distance = 0;
    for (int source = 0; source < starts.rank(); ++source)
      distance += starts[source] * strides.aligned(source, starts.rank(), 0);
    return extents.contains(0) ? 0 : distance;
  }

  template <int Rank>
  KOKKOS_FUNCTION AxisValues<To> strides(const AxisValues<Rank>& old) const {
    const auto along = [&](std::int64_t source) {
      return old.aligned(static_cast<int>(source), starts.rank(), 0);
    };
    AxisValues<To> mapped(extents.rank(), 0);
    for (int axis = 0; axis < extents.rank(); ++axis) {
      mapped[axis] = steps[axis] * along(sources[axis]);
      if (axis + 1 == extents.rank()) mapped[axis] += along(diagonal_source);
    }
    return mapped;
  }

  AxisValues<To> extents;
  AxisValues<To> sources;  ///< -1 for a new axis
  AxisValues<To> steps;
  AxisValues<From> starts;
  int diagonal_source = -1;  ///< a second axis along which the last one moves
};

template <int Count>
KOKKOS_FUNCTION AxisValues<Count> distinct_axes(const char* caller, const AxisValues<Count>& axes,
                                                int rank) {
  AxisValues<Count> resolved(axes.rank(), -1);
  for (int i = 0; i < axes.rank(); ++i) {
    const int axis = axis_of(caller, axes[i], rank);
    if (resolved.contains(axis))
      KUFUNC_THROW_OR_ABORT(throw_repeated_axis(caller, axis, axes.shape()),
                            "an axis is repeated.");
    resolved[i] = axis;
  }
  return resolved;
}

/// The source's axes in order, without those in `dropped`, and then `Added` new ones.
template <int Added, int Rank, int Count>
KOKKOS_FUNCTION auto without_axes(const Domain<Rank>& domain, const AxisValues<Count>& dropped) {
  constexpr int to = Count == any_rank ? any_rank : rank_plus<Rank, Added - Count>;
  IndexMap<Rank, to> map(domain.rank(), domain.rank() - dropped.rank() + Added);
  for (int source = 0, axis = 0; source < domain.rank(); ++source) {
    if (!dropped.contains(source)) map.keep(axis++, domain, source);
  }
  return map;
}

template <int Added = 0, int Rank>
KOKKOS_FUNCTION auto same_axes(const Domain<Rank>& domain) {
  return without_axes<Added>(domain, AxisValues<0>{});
}

template <int Rank>
KOKKOS_FUNCTION auto reversed_axes(const Domain<Rank>& domain) {
  IndexMap<Rank, Rank> map(domain.rank(), domain.rank());
  for (int axis = 0; axis < domain.rank(); ++axis) map.keep(axis, domain, domain.rank() - 1 - axis);
  return map;
}

template <int Rank, int Count>
KOKKOS_FUNCTION auto permuted(const Domain<Rank>& domain, const AxisValues<Count>& axes) {
  if (axes.rank() != domain.rank()) {
    KUFUNC_THROW_OR_ABORT(throw_wrong_axis_count(axes.shape(), domain.extents.shape()),
                          "transpose must name every axis.");
  }
  const AxisValues<Count> sources = distinct_axes("transpose", axes, domain.rank());
  IndexMap<Rank, Rank> map(domain.rank(), domain.rank());
  for (int axis = 0; axis < domain.rank(); ++axis)
    map.keep(axis, domain, static_cast<int>(sources[axis]));
  return map;
}

template <int Rank>
KOKKOS_FUNCTION auto with_axis_moved(const Domain<Rank>& domain, std::int64_t source,
                                     std::int64_t destination) {
  const int from = axis_of("moveaxis", source, domain.rank());
  const int to = axis_of("moveaxis", destination, domain.rank());
  IndexMap<Rank, Rank> map(domain.rank(), domain.rank());
  for (int axis = 0; axis < domain.rank(); ++axis) {
    const int among_others = axis > to ? axis - 1 : axis;
    map.keep(axis, domain, axis == to ? from : among_others + int{among_others >= from});
  }
  return map;
}

template <int Rank>
KOKKOS_FUNCTION auto sliced(const char* caller, const Domain<Rank>& domain, std::int64_t axis,
                            Bound start, Bound stop, std::int64_t step) {
  const int at = axis_of(caller, axis, domain.rank());
  auto map = same_axes(domain);
  map.slice(caller, at, domain, at, start, stop, step);
  return map;
}

template <int Rank>
KOKKOS_FUNCTION auto selected(const Domain<Rank>& domain, std::int64_t axis, std::int64_t index) {
  static_assert(Rank != 0, "kufunc: a rank-0 array has no axis to select from.");
  const int at = axis_of("select", axis, domain.rank());
  auto map = without_axes<0>(domain, axis_values(at));
  map.fix("select", domain, at, index);
  return map;
}

template <int Rank, int Count>
KOKKOS_FUNCTION auto expanded(const Domain<Rank>& domain, const AxisValues<Count>& axes) {
  const int rank = domain.rank() + Count;
  const AxisValues<Count> added = distinct_axes("expand_dims", axes, rank);
  IndexMap<Rank, rank_plus<Rank, Count>> map(domain.rank(), rank);
  for (int axis = 0, source = 0; axis < rank; ++axis) {
    if (!added.contains(axis)) map.keep(axis, domain, source++);
  }
  return map;
}

template <int Rank, int Count>
KOKKOS_FUNCTION auto squeezed(const Domain<Rank>& domain, const AxisValues<Count>& axes) {
  static_assert(Rank == any_rank || Count <= Rank,
                "kufunc: squeeze names more axes than the array has.");
  const AxisValues<Count> dropped = distinct_axes("squeeze", axes, domain.rank());
  for (int axis = 0; axis < domain.rank(); ++axis) {
    if (dropped.contains(axis) && domain.extents[axis] != 1) {
      KUFUNC_THROW_OR_ABORT(throw_not_squeezable(axis, domain.extents.shape()),
                            "squeeze drops only axes of extent 1.");
    }
  }
  return without_axes<0>(domain, dropped);
}

template <int Rank, int To>
KOKKOS_FUNCTION auto stretched(const Domain<Rank>& domain, const AxisValues<To>& extents) {
  KOKKOS_IF_ON_HOST((check_shape("broadcast_to", extents.shape());))
  IndexMap<Rank, To> map(domain.rank(), extents.rank());
  map.extents = extents;
  bool fits = domain.rank() <= extents.rank();
  for (int axis = 0; axis < extents.rank(); ++axis) {
    const std::int64_t own = domain.extents.aligned(axis, extents.rank(), 1);
    fits = fits && (own == 1 || own == extents[axis]);
    if (own != 1) map.sources[axis] = axis - (extents.rank() - domain.rank());
  }
  if (!fits) {
    KUFUNC_THROW_OR_ABORT(throw_no_stretch(domain.extents.shape(), extents.shape()),
                          "broadcast_to cannot stretch the array to that shape.");
  }
  return map;
}

template <int Rank>
KOKKOS_FUNCTION auto diagonal_of(const Domain<Rank>& domain, std::int64_t axis1,
                                 std::int64_t axis2) {
  static_assert(Rank == any_rank || Rank >= 2, "kufunc: a diagonal needs at least two axes.");
  const AxisValues<2> axes = distinct_axes("diagonal", axis_values(axis1, axis2), domain.rank());
  auto map = without_axes<1>(domain, axes);
  const int last = map.extents.rank() - 1;
  map.keep(last, domain, static_cast<int>(axes[0]));
  map.diagonal_source = static_cast<int>(axes[1]);
  map.extents[last] = Kokkos::min(map.extents[last], domain.extents[map.diagonal_source]);
  return map;
}

template <int Rank>
KOKKOS_FUNCTION auto windows_of(const Domain<Rank>& domain, std::int64_t axis,
                                std::int64_t length) {
  const int at = axis_of("sliding_window", axis, domain.rank());
  if (length < 0 || length > domain.extents[at]) {
    KUFUNC_THROW_OR_ABORT(throw_bad_window(length, at, domain.extents.shape()),
                          "a sliding window does not fit its axis.");
  }
  auto map = same_axes<1>(domain);
  map.extents[at] -= length - 1;
  map.sources[domain.rank()] = at;
  map.extents[domain.rank()] = length;
  KOKKOS_IF_ON_HOST((check_shape("sliding_window", map.extents.shape());))
  return map;
}

}  // namespace kufunc::detail
