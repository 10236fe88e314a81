#pragma once

#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/reduce/host_loops.hpp>

namespace kufunc::detail {

/// Computes blocks of a fused reduction's elements on one host thread, as an elementwise call
/// would.
class BlockEvaluator {
 public:
  BlockEvaluator(const Reduction& reduction, std::int64_t element_size)
      : reduction_(reduction), element_size_(element_size) {}

  /// From this row and element on. The blocks lie alike, and `mask` is filled only if there is one.
  void fill(std::int64_t row, std::int64_t element, const ElementBlock& elements,
            const ElementBlock& mask);

  /// For `add_computed`: the same block of each leaf. So many columns are taken as one.
  const ElementBlock* leaves(std::int64_t row, std::int64_t element, const ElementBlock& like,
                             std::int64_t joined_columns);

 private:
  std::byte* start_of(const ArrayRef& leaf, std::int64_t row, std::int64_t element) const;
  void prepare(const ElementBlock& elements, const ElementBlock& mask);

  const Reduction& reduction_;
  std::int64_t element_size_;
  Uninitialized<PlanOperand, max_operands> streams_;
  ElementBlock leaves_[max_inputs_added_directly];
  // These hold for as long as the blocks have one shape.
  ElementBlock prepared_;
  Plan plan_;
  Blocking blocking_;
};

}  // namespace kufunc::detail
