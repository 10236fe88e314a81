#pragma once

#include <kufunc/engine/layout/plan.hpp>

#include <cstdint>
#include <functional>

// How a plan is cut into a device's launches.
namespace kufunc::detail {

/// One digit of a flat index: it has `extent` values, which lie `step` apart along a plan's axis.
struct SubAxis {
  int axis;
  std::int64_t extent;
  std::int64_t step = 1;
};

/// Whether a kernel's 32-bit indices and offsets reach all of a plan.
bool fits_32_bits(const Plan& plan);

/// Cuts a plan into pieces that fit 32 bits. Each piece's start is computed here, in 64 bits, so
/// no kernel needs a wide form.
void for_each_piece(const Plan& plan, const std::function<void(const Plan&)>& visit);

/// Whether a plan would read a large input again, after a broadcast, when it has left the cache.
bool rereads_from_memory(const Plan& plan);

/// Cuts a plan into pieces that fit 32 bits, and that repeat a block of such an input while it is
/// in the cache.
void for_each_launch(const Plan& plan, const std::function<void(const Plan&)>& visit);

}  // namespace kufunc::detail
