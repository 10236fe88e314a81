#pragma once

#include "matrices.hpp"

// These run a routine for reals in a device's registers, and return true, if that suits the call.
namespace kufunc::detail {

/// `scratch_bytes` is what a matrix would otherwise need.
bool run_if_tiled(Lu routine, bool is_single, const SliceCall& call, std::int64_t scratch_bytes);

bool run_if_tiled_cholesky(bool is_single, const SliceCall& call);

}  // namespace kufunc::detail
