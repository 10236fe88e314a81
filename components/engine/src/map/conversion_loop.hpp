#pragma once

#include <kufunc/core/dtype.hpp>
#include <kufunc/engine/map/host/blocking.hpp>

namespace kufunc::detail {

/// The host's loop that converts a contiguous run. Throws TypeError unless both dtypes are built
/// in.
RunLoop conversion_loop(DType from, DType to);

}  // namespace kufunc::detail
