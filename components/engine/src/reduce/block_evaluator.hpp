#pragma once

#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/operand_set.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/reduce/host_loops.hpp>

namespace kufunc::detail {

/// Computes blocks of a fused reduction's elements on one host thread, as an elementwise call
/// would.
class BlockEvaluator {
 public:
  BlockEvaluator(const Reduction& reduction, std::int64_t element_size)
      : reduction_(reduction), element_size_(element_size) {}

  /// Computes `elements`, from this row and element on, and `mask` if the reduction is masked.
  void fill(std::int64_t row, std::int64_t element, const ElementBlock& elements,
            const ElementBlock& mask);

  /// Gives `fold_computed` the block of each leaf that corresponds to `like`.
  const ElementBlock* leaves(std::int64_t row, std::int64_t element, const ElementBlock& like,
                             std::int64_t joined_columns);

 private:
  std::byte* start_of(const ArrayRef& leaf, std::int64_t row, std::int64_t element) const;
  void prepare(const ElementBlock& elements, const ElementBlock& mask);

  const Reduction& reduction_;
  std::int64_t element_size_;
  Uninitialized<PlanOperand, max_kernel_arrays> operands_;
  ElementBlock leaves_[HostTuning::Reduce::max_unbuffered_inputs];
  // The plan is reused for as long as the blocks have the shape of `prepared_`.
  ElementBlock prepared_;
  Plan plan_;
  Blocking blocking_;
};

}  // namespace kufunc::detail
