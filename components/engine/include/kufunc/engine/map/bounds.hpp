#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/core/array_ref.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace kufunc::detail {

/// Both ends are included.
struct Bounds {
  std::int64_t lowest;
  std::int64_t highest;
};

/// Looks at a non-empty array's elements, once converted from `stored` to the signed integer type
/// `as`, wherever `mask` (if not null) is true. Gives the lowest if that is below `allowed`, or
/// else the highest if that is above. It runs one kernel and fences.
std::optional<std::int64_t> find_outlier(Executor exec, std::string_view name,
                                         const ArrayRef& values, DType stored, DType as,
                                         const ArrayRef* mask, Bounds allowed);

}  // namespace kufunc::detail
