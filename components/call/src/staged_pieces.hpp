#pragma once

#include <kufunc/call/core_binding.hpp>
#include <kufunc/call/staging.hpp>

#include <functional>

namespace kufunc::detail {

/// Runs the kernels on the call's arrays, which are then those of one piece, with this shape.
using PieceLaunch = std::function<void(Staging& staging, const Shape& shape)>;

/// Stages and runs a call a piece at a time, if that bounds the copies of its remote operands.
/// Returns whether it did. The call checks no data and reads no table. `cores` is null unless it is
/// a gufunc's.
bool run_in_staged_pieces(Call& call, const CoreBinding* cores, const PieceLaunch& launch);

}  // namespace kufunc::detail
