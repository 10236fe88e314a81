#pragma once

#include <kufunc/core/annotations.hpp>
#include <kufunc/core/int64_argument.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>
#include <string>
#include <string_view>

namespace kufunc {

inline constexpr int max_rank = 8;

/// The most elements in one array, broadcast or not. It keeps every byte count within 64 bits.
inline constexpr std::int64_t max_elements = std::int64_t{1} << 48;

enum class Order : std::uint8_t { row_major, column_major };

namespace detail {

[[noreturn]] void throw_rank_too_high();

/// A range of integers that is not text.
template <class Range>
concept IntegerRange =
    std::ranges::input_range<Range> && std::integral<std::ranges::range_value_t<Range>> &&
    !std::same_as<std::ranges::range_value_t<Range>, char>;

}  // namespace detail

/// One integer per axis, without allocation. Throws ShapeError beyond `max_rank` axes.
class Shape {
 public:
  using value_type = std::int64_t;

  constexpr Shape() = default;
  constexpr Shape(std::initializer_list<detail::Int64Argument> values) {
    for (const detail::Int64Argument value : values) push_back(value);
  }
  template <detail::IntegerRange Range>
    requires(!std::same_as<Range, Shape>)
  constexpr Shape(const Range& values) {
    for (const auto value : values) push_back(value);
  }

  static constexpr Shape filled(detail::Int64Argument rank, detail::Int64Argument value) {
    Shape shape;
    for (std::int64_t axis = 0; axis < rank.get(); ++axis) shape.push_back(value);
    return shape;
  }

  KOKKOS_FUNCTION constexpr void push_back(detail::Int64Argument value) {
    KOKKOS_IF_ON_HOST((if (rank_ == max_rank) detail::throw_rank_too_high();))
    values_[rank_++] = value.get();
  }

  KOKKOS_FUNCTION constexpr int rank() const { return rank_; }
  constexpr std::size_t size() const { return static_cast<std::size_t>(rank_); }

  /// A negative axis counts from the end. None is checked.
  constexpr std::int64_t& operator[](std::int64_t axis) {
    return (axis < 0 ? end() : begin())[axis];
  }
  KOKKOS_FUNCTION constexpr std::int64_t operator[](std::int64_t axis) const {
    return values_[axis < 0 ? axis + rank_ : axis];
  }

  constexpr std::int64_t* begin() { return values_; }
  constexpr std::int64_t* end() { return begin() + rank_; }
  constexpr const std::int64_t* begin() const { return values_; }
  constexpr const std::int64_t* end() const { return begin() + rank_; }

  friend constexpr bool operator==(const Shape& a, const Shape& b) {
    if (a.rank_ != b.rank_) return false;
    for (int axis = 0; axis < a.rank_; ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }

 private:
  std::int64_t values_[max_rank]{};
  int rank_ = 0;
};

/// The signed distance between neighbours along each axis.
using Strides = Shape;

/// Formats as "(20, 60, 120)".
std::string to_string(const Shape& shape);

/// The product of the extents of a valid shape.
constexpr std::int64_t element_count(const Shape& shape) {
  // Unsigned, because the extents before a zero may overflow.
  std::uint64_t count = 1;
  for (const std::int64_t extent : shape) count *= static_cast<std::uint64_t>(extent);
  return static_cast<std::int64_t>(count);
}

/// The strides, in elements, of an array without gaps.
Strides dense_strides(const Shape& shape, Order order = Order::row_major);

namespace detail {

/// Throws ShapeError, in the name of `caller`, for a negative extent or too many elements.
void check_shape(std::string_view caller, const Shape& shape);

[[noreturn]] void throw_no_such_axis(std::string_view caller, std::int64_t axis, int rank);

/// Counts a negative axis from the end. Throws ValueError if there is no such axis.
int resolve_axis(std::string_view caller, std::int64_t axis, int rank);

/// Whether the axes step through memory in that order, leaving no gaps.
bool is_dense_in(const Shape& shape, const Strides& strides, Order order);

/// Broadcasts `shape` to cover `other`. Returns false, and leaves it alone, if they conflict.
bool broadcast_into(Shape& shape, const Shape& other);

Shape broadcast_all(std::span<const Shape> shapes);

}  // namespace detail
}  // namespace kufunc
