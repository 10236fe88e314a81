#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/staging.hpp>

#include <cstddef>

namespace kufunc::detail {

/// Has operand `i` of a gufunc copied if a View cannot present its cores to the functor: if its
/// dtype is not the loop's, if a core's stride is not positive, or, with `may_index_in_int`, if a
/// core's elements lie too far apart for an int.
void stage_cores(Staging& staging, const Call& call, std::size_t i, DType dtype,
                 const Shape& core_axes, bool may_index_in_int);

}  // namespace kufunc::detail
