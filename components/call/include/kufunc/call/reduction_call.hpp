#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/method_rules.hpp>
#include <kufunc/call/no_index.hpp>
#include <kufunc/call/rank_exchange.hpp>
#include <kufunc/call/staging.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace kufunc::detail {

/// A call of `reduce`, `accumulate` or `reduceat`, as `invoke` takes it. The Call and the rules
/// must outlive it.
class ReductionCall {
 public:
  using Loop = MethodLoop;

  /// `exchange` is null unless the reduction is across ranks.
  ReductionCall(Call& call, const MethodRules& rules, Method method, RankExchange* exchange);

  Call& call() const { return call_; }
  std::size_t loop() const { return loop_; }
  DType loop_dtype() const { return rules_.table.inputs(loop_)[0]; }
  DType result_dtype(std::size_t /*output*/ = 0) const { return rules_.table.outputs(loop_)[0]; }
  const Shape& result_shape(std::size_t /*output*/) const { return result_shape_; }

  bool prepare(const Loop& loop, const void* functor);
  void launch(Staging& staging, const Loop& loop, const void* functor);

 private:
  bool is_reduced(int axis) const { return (reduced_ >> axis & 1U) != 0; }

  void choose_axes();
  void shape_result();
  void check_mask();
  void check_initial(std::size_t i);
  void choose_initial();
  bool has_identity() const;
  void check_index_outputs();
  void check_starts() const;
  bool is_for_host() const;
  void launch_fold(const MethodLoop& loop, const void* functor, const ArrayRef& results,
                   DType dtype) const;
  void launch_across(const MethodLoop& loop, const void* functor, const ArrayRef& results,
                     DType dtype) const;
  std::int64_t row_length() const;
  void deliver(ArrayRef results, std::span<const Field> fields) const;
  bool may_overflow_variable() const;
  void check_variables(const std::byte* results, std::span<const Field> fields) const;
  void deliver_fields(Executor exec, const ArrayRef& results, std::span<const Field> fields) const;
  Strides initial_strides() const;
  Reduction describe(const ArrayRef& output, bool needs_indices) const;
  void emit_initial(ArrayRef first, int axis) const;

  Call& call_;
  const MethodRules& rules_;
  Method method_;
  RankExchange* exchange_;
  bool has_variables_;
  std::size_t loop_;
  unsigned reduced_ = 0;  ///< a bit for each axis
  Shape result_shape_;
  std::optional<std::size_t> mask_;
  std::optional<std::size_t> initial_;
  bool selects_nothing_ = false;
  std::int64_t first_index_ = 0;
  std::int64_t no_index_ = no_index;
  AnyData initial_value_;
  Fused fused_;
};

}  // namespace kufunc::detail
