#include <kufunc/engine/layout/address.hpp>
#include <kufunc/engine/map/host/block_copy.hpp>

#include <bit>
#include <cstring>

#include "row_copy.hpp"
#include "tile_copy.hpp"

namespace kufunc::detail {
namespace {

/// Calls `visit` with the size, as a constant if it is a common one. That makes a `memcpy` a single
/// instruction.
template <class Visit>
void with_size(std::int64_t size, const Visit& visit) {
  if (size > register_bytes || !std::has_single_bit(static_cast<std::uint64_t>(size)))
    return visit(size);
  with_power_of_two<1, register_bytes>(size, visit);
}

/// The way that always works.
template <class Move>
void for_each_element(CopyPlan& route, std::int64_t ahead, const Move& move) {
  // With values, which no store of bytes can be taken to change.
  const auto along = [](Places first, CopyPlan::Axis axis, std::int64_t distance, Move own) {
    for (std::int64_t i = 0; i < axis.extent; ++i) {
      const Places element = axis.step(first, i);
      prefetch_line(element.array, distance);
      own(element);
    }
  };
  const CopyPlan::Axis inner = route.take_inner();
  route.for_each([&](Places first) { along(first, inner, ahead, move); });
}

template <Direction direction, class Size>
void copy_block(CopyPlan& route, Size size, std::int64_t ahead) {
  if constexpr (!std::integral<Size>) {
    const CopyPlan::Axis* const line = route.find(&CopyPlan::Axis::in_buffer, size);
    if (line != nullptr && (line->in_array == size || line->in_array == 0))
      return copy_lines<direction, Size::value>(route, line, ahead);
    if (line != nullptr && route.find(&CopyPlan::Axis::in_array, size) != nullptr)
      return copy_tiles<direction, Size::value>(route, ahead);
  }
  for_each_element(route, ahead, [size](Places place) {
    std::memcpy(place.target(direction), place.source(direction), static_cast<std::size_t>(size));
  });
}

}  // namespace

void load_block(const PlanOperand& array, const PlanOperand& buffer, const Shape& extents,
                std::int64_t ahead) {
  CopyPlan route(array, buffer, extents);
  if (array.is_address) {
    return for_each_element(
        route, 0, [](Places place) { *reinterpret_cast<Address*>(place.buffer) = {place.array}; });
  }
  with_size(array.element_size,
            [&](auto size) { copy_block<Direction::to_buffer>(route, size, ahead); });
}

void store_block(const PlanOperand& array, const PlanOperand& buffer, const Shape& extents,
                 std::int64_t ahead, const bool* selected) {
  CopyPlan route(array, buffer, extents);
  with_size(array.element_size, [&](auto size) {
    if (selected == nullptr) return copy_block<Direction::to_array>(route, size, ahead);
    for_each_element(route, ahead, [size, selected, first = buffer.data](Places place) {
      if (selected[(place.buffer - first) / size])
        std::memcpy(place.array, place.buffer, static_cast<std::size_t>(size));
    });
  });
}

void repeat_element(const std::byte* __restrict element, std::int64_t size,
                    std::byte* __restrict buffer) {
  with_size(size, [&](auto fixed) {
    for (std::int64_t i = 0; i < repeat_length; ++i)
      std::memcpy(buffer + i * fixed, element, static_cast<std::size_t>(fixed));
  });
}

}  // namespace kufunc::detail
