#include "block_evaluator.hpp"

#include <algorithm>

namespace kufunc::detail {

std::byte* BlockEvaluator::start_of(const ArrayRef& leaf, std::int64_t line,
                                    std::int64_t term) const {
  const auto of_line = reduction_.lines.place(line);
  const auto of_term = reduction_.terms.place(term);
  std::int64_t offset = 0;
  for (int axis = 0; axis < reduction_.fused.rank; ++axis)
    offset += (of_line[axis + 1] + of_term[axis + 1]) * reduction_.fused.stride(leaf, axis);
  return leaf.data + offset;
}

const TermBlock* BlockEvaluator::leaves(std::int64_t line, std::int64_t term, const TermBlock& like,
                                        std::int64_t rows_as_one) {
  const Fused& fused = reduction_.fused;
  for (TermBlock* block = leaves_; const ArrayRef& leaf : fused.leaves) {
    *block = like;
    block->data = start_of(leaf, line, term);
    block->line_step = fused.stride(leaf, reduction_.lines.origin());
    block->term_step = fused.stride(leaf, reduction_.terms.origin()) * rows_as_one;
    ++block;
  }
  return leaves_;
}

void BlockEvaluator::prepare(const TermBlock& terms, const TermBlock& mask) {
  const Fused& fused = reduction_.fused;
  Uninitialized<ArrayRef, max_operands> arrays;
  std::size_t count = 0;
  const auto add = [&](std::byte* data, std::int64_t size, const Strides& strides,
                       bool is_address) {
    new (&arrays.items[count++])
        ArrayRef{data, size, {terms.lines, terms.terms}, strides, false, is_address};
  };
  for (const ArrayRef& leaf : fused.leaves) {
    // `fill` sets each start. Until then two are the same only if they will be so in every block.
    const auto is_twin = [&](const ArrayRef& other) {
      return other.data == leaf.data && other.shape == leaf.shape && other.strides == leaf.strides;
    };
    add(as_bytes(&*std::ranges::find_if(fused.leaves, is_twin)), leaf.element_size,
        {fused.stride(leaf, reduction_.lines.origin()),
         fused.stride(leaf, reduction_.terms.origin())},
        leaf.is_address);
  }
  add(terms.data, term_size_, {terms.line_step, terms.term_step}, false);
  if (fused.is_masked) add(mask.data, 1, {mask.line_step, mask.term_step}, false);
  plan_ = make_plan({arrays.items, count}, fused.leaves.size(), {streams_.items, count});
  blocking_ = choose_blocking(plan_, 1, /*is_masked=*/false);
  prepared_ = terms;
}

void BlockEvaluator::fill(std::int64_t line, std::int64_t term, const TermBlock& terms,
                          const TermBlock& mask) {
  const Fused& fused = reduction_.fused;
  if (terms.lines != prepared_.lines || terms.terms != prepared_.terms) prepare(terms, mask);
  for (std::size_t i = 0; i < fused.leaves.size(); ++i)
    plan_.streams[i].data = start_of(fused.leaves[i], line, term);
  run_blocks(plan_, blocking_, {fused.run, fused.body, false}, 0, blocking_.block_count);
}

}  // namespace kufunc::detail
