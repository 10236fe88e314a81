#pragma once

#include <kufunc/core/dtype.hpp>

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// What one call of a host loop works on: some consecutive elements of each of some neighbouring
/// rows. A *column* is one element of each of those rows. Steps count bytes.
struct ElementBlock {
  std::byte* data = nullptr;
  std::int64_t row_step = 0;
  std::int64_t element_step = 0;
  std::int64_t rows = 0;
  std::int64_t elements = 0;
  std::int64_t index = 0;  ///< of the first element, in its row
  std::int64_t index_step = 0;

  std::int64_t index_of(std::int64_t element) const { return index + element * index_step; }

  template <class T>
  T& at(std::int64_t row, std::int64_t element) const {
    return *reinterpret_cast<T*>(data + row * row_step + element * element_step);
  }
};

/// Copies or converts a block on the calling thread. `size` is that of an element of a user type.
void convert_block(const ElementBlock& from, DType from_dtype, const ElementBlock& to,
                   DType to_dtype, std::int64_t size);

}  // namespace kufunc::detail
