#pragma once

#include <kufunc/engine/detail/plan.hpp>

namespace kufunc::detail {

/// Copies a block of elements between an array and a buffer, in either direction. If `selected` is
/// not null, `from` is the buffer, and only the elements whose flag is set are copied.
void copy_block(const Stream& from, const Stream& to, const Shape& extents, const bool* selected);

}  // namespace kufunc::detail
