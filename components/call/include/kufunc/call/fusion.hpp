#pragma once

#include <kufunc/backend/workspace.hpp>
#include <kufunc/call/leaves.hpp>
#include <kufunc/call/staging.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/map/fused.hpp>

#include <optional>

namespace kufunc::detail {

/// All that a call with lazy operands computes at one index. The Call still lists its arguments,
/// for the checks, but only these leaves are staged and read.
class Fusion {
 public:
  Fusion(const Fusion&) = delete;
  Fusion& operator=(const Fusion&) = delete;

  /// Stages the leaves, before the call's outputs are. `may_lie_on_output` is as for an Operand.
  void stage(const Call& call, bool may_lie_on_output);

  /// Throws for a bad index or exponent anywhere in the shape, unless the call is unchecked. Then
  /// gives the body and its inputs.
  Fused prepare(const Call& call, const Shape& shape);

  /// For an elementwise call: those inputs, and then the call's outputs.
  std::span<const ArrayRef> with_outputs(const Call& call);

  /// Follows the kernel.
  void finish() {
    if (staging_) staging_->finish();
  }

 protected:
  explicit Fusion(std::span<const LazyLeaf> leaves) : leaves_(leaves) {}
  ~Fusion() = default;

  /// Gives the body its tables, and describes it.
  virtual Fused attach(TableBinding& attachment) = 0;

  /// The last array is an output that is never written. It is called only if `has_checks`.
  virtual void find_fault(const Call& call, std::span<const ArrayRef> arrays,
                          DataFault* fault) const = 0;
  virtual bool has_checks() const = 0;

 private:
  void check(const Call& call, const Shape& shape);

  std::span<const LazyLeaf> leaves_;
  std::size_t input_count_ = 0;
  Uninitialized<ArrayRef, max_operands> arrays_;
  Uninitialized<Operand, max_operands> operands_;
  std::optional<Staging> staging_;
  std::optional<Workspace> blank_;  ///< stands in for the elements of empty tables
};

}  // namespace kufunc::detail
