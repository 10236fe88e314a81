#pragma once

#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/reduce/host_loops.hpp>

namespace kufunc::detail {

/// Computes blocks of a fused reduction's terms on one host thread, as an elementwise call would.
class BlockEvaluator {
 public:
  BlockEvaluator(const Reduction& reduction, std::int64_t term_size)
      : reduction_(reduction), term_size_(term_size) {}

  /// From this line and term on. The blocks lie alike, and `mask` is filled only if there is one.
  void fill(std::int64_t line, std::int64_t term, const TermBlock& terms, const TermBlock& mask);

  /// For `add_computed`: the same block of each leaf. So many rows are taken as one.
  const TermBlock* leaves(std::int64_t line, std::int64_t term, const TermBlock& like,
                          std::int64_t rows_as_one);

 private:
  std::byte* start_of(const ArrayRef& leaf, std::int64_t line, std::int64_t term) const;
  void prepare(const TermBlock& terms, const TermBlock& mask);

  const Reduction& reduction_;
  std::int64_t term_size_;
  Uninitialized<PlanOperand, max_operands> streams_;
  TermBlock leaves_[max_inputs_added_directly];
  // These hold for as long as the blocks have one shape.
  TermBlock prepared_;
  Plan plan_;
  Blocking blocking_;
};

}  // namespace kufunc::detail
