#pragma once

#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/map/host/blocking.hpp>

// Copies of one block between an array and a buffer. As they go, they prefetch the block that lies
// `ahead` bytes further on in the array.
namespace kufunc::detail {

void load_block(const PlanOperand& array, const PlanOperand& buffer, const Shape& extents,
                std::int64_t ahead);

/// If `selected` is not null, it has a flag for each element of the buffer.
void store_block(const PlanOperand& array, const PlanOperand& buffer, const Shape& extents,
                 std::int64_t ahead, const bool* selected);

/// Fills a buffer with `HostTuning::Map::repeat_length` copies of one element.
void repeat_element(const std::byte* element, std::int64_t size, std::byte* buffer);

}  // namespace kufunc::detail
