#pragma once

#include <kufunc/core/shape.hpp>

#include <optional>

namespace kufunc::detail {

/// `wanted`, with any -1 replaced. Throws ShapeError unless it has as many elements as `shape`.
Shape complete_shape(const Shape& shape, Shape wanted);

/// The strides that present an array's elements, read in `order`, in the shape `wanted`. There may
/// be none.
std::optional<Strides> reshaped_strides(const Shape& shape, const Strides& strides,
                                        const Shape& wanted, Order order);

[[noreturn]] void throw_reshape_needs_copy(const Shape& shape, const Strides& strides,
                                           const Shape& wanted);

}  // namespace kufunc::detail
