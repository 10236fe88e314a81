#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/method_rules.hpp>
#include <kufunc/call/staging.hpp>

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// A call of `at`, as `invoke` takes it. The Call's inputs are the indices, the values and any
/// mask, and its output is the target. The Call must outlive it.
class ScatterCall {
 public:
  using Loop = MethodLoop;

  ScatterCall(Call& call, const MethodRules& rules);

  Call& call() const { return call_; }
  std::size_t loop() const { return loop_; }
  DType loop_dtype() const { return dtype_; }

  bool prepare(const Loop& loop, const void* functor);
  void launch(Staging& staging, const Loop& loop, const void* functor) const;

 private:
  void check_shapes();
  ArrayRef aligned_index(std::size_t i) const;
  void check_indices() const;
  void run_on_copy(Staging& staging, const MethodLoop& loop, const void* functor) const;
  void launch_scatter(const MethodLoop& loop, const void* functor, const auto& describe_for) const;
  Scatter describe_fused(const ArrayRef& target, const Fused& fused) const;
  Scatter aim_at(const ArrayRef& target) const;
  void add_axis(Scatter& scatter, int axis, const ScatterIndexer::Steps& strides,
                std::size_t leader) const;
  std::int64_t unindexed_stride(const ArrayRef& target, int axis) const;
  Scatter describe(const ArrayRef& target) const;

  Call& call_;
  std::size_t index_count_;
  std::size_t loop_;
  DType dtype_;
  bool keeps_order_ = false;
  Shape shape_;  ///< of the updates: that of the indices, then the target's other axes
};

}  // namespace kufunc::detail
