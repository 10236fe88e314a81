#pragma once

#include <kufunc/engine/detail/executor.hpp>
#include <kufunc/views/detail/array_ref.hpp>
#include <kufunc/views/dtype.hpp>

#include <cstdint>
#include <string_view>

namespace kufunc::detail {

/// `lowest` is above `highest` if there are no values.
struct Bounds {
  std::int64_t lowest;
  std::int64_t highest;
};

/// The range of a non-empty array's elements, once converted from `stored` to the signed integer
/// type `as`, wherever `mask` (if not null) is true. It runs one kernel and fences.
Bounds integer_bounds(Executor exec, std::string_view name, const ArrayRef& values, DType stored,
                      DType as, const ArrayRef* mask);

}  // namespace kufunc::detail
