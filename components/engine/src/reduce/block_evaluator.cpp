#include "block_evaluator.hpp"

#include <kufunc/core/operand_set.hpp>

#include <algorithm>

namespace kufunc::detail {

std::byte* BlockEvaluator::start_of(const ArrayRef& leaf, std::int64_t row,
                                    std::int64_t element) const {
  std::byte* start = leaf.data;
  const auto move = [&](const auto& axis, std::int64_t steps) {
    start += steps * reduction_.fused.stride(leaf, axis.origin);
  };
  reduction_.rows.locate(row, move);
  reduction_.elements.locate(element, move);
  return start;
}

const ElementBlock* BlockEvaluator::leaves(std::int64_t row, std::int64_t element,
                                           const ElementBlock& like, std::int64_t joined_columns) {
  const Fused& fused = reduction_.fused;
  for (ElementBlock* block = leaves_; const ArrayRef& leaf : fused.leaves) {
    *block = like;
    block->data = start_of(leaf, row, element);
    block->row_step = fused.stride(leaf, reduction_.rows.origin());
    block->element_step = fused.stride(leaf, reduction_.elements.origin()) * joined_columns;
    ++block;
  }
  return leaves_;
}

void BlockEvaluator::prepare(const ElementBlock& elements, const ElementBlock& mask) {
  const Fused& fused = reduction_.fused;
  Uninitialized<ArrayRef, max_kernel_arrays> arrays;
  std::size_t count = 0;
  const auto add = [&](std::byte* data, std::int64_t size, const Strides& strides,
                       bool is_address) {
    new (&arrays.items[count++])
        ArrayRef{data, size, {elements.rows, elements.elements}, strides, false, is_address};
  };
  for (const ArrayRef& leaf : fused.leaves) {
    // `fill` sets the addresses. These stand-ins tell the planner which leaves are the same array.
    const auto is_twin = [&](const ArrayRef& other) {
      return other.data == leaf.data && other.shape == leaf.shape && other.strides == leaf.strides;
    };
    add(as_bytes(&*std::ranges::find_if(fused.leaves, is_twin)), leaf.element_size,
        {fused.stride(leaf, reduction_.rows.origin()),
         fused.stride(leaf, reduction_.elements.origin())},
        leaf.is_address);
  }
  add(elements.data, element_size_, {elements.row_step, elements.element_step}, false);
  if (fused.is_masked) add(mask.data, 1, {mask.row_step, mask.element_step}, false);
  plan_ = make_plan({arrays.items, count}, fused.leaves.size(), {operands_.items, count});
  blocking_ = choose_blocking(plan_, 1, /*is_masked=*/false);
  prepared_ = elements;
}

void BlockEvaluator::fill(std::int64_t row, std::int64_t element, const ElementBlock& elements,
                          const ElementBlock& mask) {
  const Fused& fused = reduction_.fused;
  if (elements.rows != prepared_.rows || elements.elements != prepared_.elements)
    prepare(elements, mask);
  for (std::size_t i = 0; i < fused.leaves.size(); ++i)
    plan_.operands[i].data = start_of(fused.leaves[i], row, element);
  run_blocks(plan_, blocking_, {fused.run, fused.body, false}, 0, blocking_.block_count);
}

}  // namespace kufunc::detail
