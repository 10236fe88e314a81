#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/layout/address.hpp>
#include <kufunc/engine/map/host/block_copy.hpp>

#include <cstring>

#include "row_copy.hpp"
#include "tile_copy.hpp"

namespace kufunc::detail {
namespace {

/// Copies one element at a time, which works for any layout.
template <class Move>
void for_each_element(CopyPlan& plan, std::int64_t ahead, const Move& move) {
  // The arguments are values, so that the compiler need not reload them after each store of bytes.
  const auto along = [](PointerPair first, CopyPlan::Axis axis, std::int64_t distance, Move own) {
    for (std::int64_t i = 0; i < axis.extent; ++i) {
      const PointerPair element = axis.step(first, i);
      prefetch_line(element.array, distance);
      own(element);
    }
  };
  const CopyPlan::Axis inner = plan.take_inner();
  plan.for_each([&](PointerPair first) { along(first, inner, ahead, move); });
}

void list_addresses(CopyPlan& plan) {
  const CopyPlan::Axis inner = plan.take_inner();
  plan.for_each([inner](PointerPair first) {
    auto* const addresses = reinterpret_cast<Address*>(first.buffer);
    const std::int64_t step = inner.in_buffer / std::int64_t{sizeof(Address)};
    for (std::int64_t i = 0; i < inner.extent; ++i)
      addresses[i * step] = {first.array + i * inner.in_array};
  });
}

template <CopyDirection direction, class Size>
void copy_block(CopyPlan& plan, Size size, std::int64_t ahead) {
  if constexpr (!std::integral<Size>) {
    const CopyPlan::Axis* const row = plan.find(&CopyPlan::Axis::in_buffer, size);
    if (row != nullptr && (row->in_array == size || row->in_array == 0))
      return copy_rows<direction, Size::value>(plan, row, ahead);
    if (row != nullptr && plan.find(&CopyPlan::Axis::in_array, size) != nullptr)
      return copy_tiles<direction, Size::value>(plan, ahead);
  }
  for_each_element(plan, ahead, [size](PointerPair pair) {
    std::memcpy(pair.target(direction), pair.source(direction), static_cast<std::size_t>(size));
  });
}

}  // namespace

void load_block(const PlanOperand& array, const PlanOperand& buffer, const Shape& extents,
                std::int64_t ahead) {
  CopyPlan plan(array, buffer, extents);
  if (array.is_address) return list_addresses(plan);
  with_size(array.element_size,
            [&](auto size) { copy_block<CopyDirection::to_buffer>(plan, size, ahead); });
}

void store_block(const PlanOperand& array, const PlanOperand& buffer, const Shape& extents,
                 std::int64_t ahead, const bool* selected) {
  CopyPlan plan(array, buffer, extents);
  with_size(array.element_size, [&](auto size) {
    if (selected == nullptr) return copy_block<CopyDirection::to_array>(plan, size, ahead);
    for_each_element(plan, ahead, [size, selected, first = buffer.data](PointerPair pair) {
      if (selected[(pair.buffer - first) / size])
        std::memcpy(pair.array, pair.buffer, static_cast<std::size_t>(size));
    });
  });
}

void repeat_element(const std::byte* __restrict element, std::int64_t size,
                    std::byte* __restrict buffer) {
  with_size(size, [&](auto fixed) {
    for (std::int64_t i = 0; i < HostTuning::Map::repeat_length; ++i)
      std::memcpy(buffer + i * fixed, element, static_cast<std::size_t>(fixed));
  });
}

}  // namespace kufunc::detail
