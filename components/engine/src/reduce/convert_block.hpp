#pragma once

#include <kufunc/core/dtype.hpp>
#include <kufunc/engine/reduce/element_block.hpp>

namespace kufunc::detail {

/// Copies or converts a block on the calling thread. `size` is that of an element of a user type.
void convert_block(const ElementBlock& from, DType from_dtype, const ElementBlock& to,
                   DType to_dtype, std::int64_t size);

}  // namespace kufunc::detail
