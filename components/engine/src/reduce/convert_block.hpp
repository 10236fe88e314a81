#pragma once

#include <kufunc/engine/reduce/host_loops.hpp>

namespace kufunc::detail {

/// Copies or converts a block on the calling thread. `size` is that of an element of a user type.
void convert_block(const ElementBlock& from, DType from_dtype, const ElementBlock& to,
                   DType to_dtype, std::int64_t size);

}  // namespace kufunc::detail
