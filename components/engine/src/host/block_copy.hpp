#pragma once

#include <kufunc/engine/detail/host/blocking.hpp>

namespace kufunc::detail {

/// Asks for bytes that will be needed soon. A block's stretches are too short for the processor to
/// learn that by itself; asking made transposed operands a third faster on an EPYC.
inline void prefetch_stretch(const std::byte* start, std::int64_t bytes) {
  for (std::int64_t at = 0; at < bytes; at += cache_line) __builtin_prefetch(start + at);
  asm volatile("");  // or g++ finds that the function has no effect, and drops the call
}

/// Copies a block of elements between an array and a buffer, in either direction. If `selected` is
/// not null, `from` is the buffer, and only the elements whose flag is set are copied.
void copy_block(const Stream& from, const Stream& to, const Shape& extents, const bool* selected);

/// Fills a buffer with `repeat_length` copies of one element.
void repeat_element(const std::byte* element, std::int64_t size, std::byte* buffer);

}  // namespace kufunc::detail
