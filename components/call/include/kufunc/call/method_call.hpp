#pragma once

#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/method_loop_choice.hpp>
#include <kufunc/call/rank_exchange.hpp>
#include <kufunc/call/staging.hpp>
#include <kufunc/engine/reduce/reduction.hpp>
#include <kufunc/engine/scatter/scatter.hpp>

#include <optional>

// Everything in a method's call between its arguments and its kernels. It is compiled once, and
// serves typed and run-time calls alike. A Call lists the inputs, then any mask, then any
// `initial`.
namespace kufunc::detail {

struct MethodLoop {
  void (*reduce)(const Reduction& reduction, const void* functor) = nullptr;
  void (*scan)(const Reduction& reduction, const void* functor) = nullptr;
  void (*scatter)(const Scatter& updates, const void* functor) = nullptr;
  DType cell = DType::user;  ///< what `scatter` needs its target to hold
  std::int64_t partial_size = 0;
  bool is_binned = false;       ///< then `scatter` takes any target, or BinnedCells if they suit
  bool keeps_order = false;     ///< `scatter` applies the updates in the order of its walk
  bool cells_may_vary = false;  ///< as for a Scatter
};

/// A binary ufunc without its functor.
struct MethodRules {
  LoopTable table;
  bool is_reorderable = false;
  AnyData identity;             ///< null if there is none; its dtype is as the table numbers them
  std::optional<DType> result;  ///< if it is not the loop's
  bool is_addition = false;
  bool wraps_identity = false;
};

struct MethodRequest {
  Method method = Method::reduce;
  LoopRequest loop;
  const Shape* axes = nullptr;  ///< null for the default
  bool all_axes = false;
  bool keepdims = false;
  bool include_initial = false;
  RankExchange* exchange = nullptr;  ///< set if the reduction is across ranks
  bool has_variables = false;        ///< the outputs are variables, and have to hold their results
};

/// One of the results that a kernel writes side by side.
struct Field {
  std::int64_t offset;
  std::int64_t size;
  DType dtype;
};

/// How a reduction with several results lays them out.
struct Several {
  std::span<const Field> fields;  ///< empty if there is one result
  std::int64_t size = 0;
  std::byte* initial = nullptr;  ///< used if the call has one
};

/// `reduce`, `accumulate` or `reduceat`, between the choice of its loop and its launch, when the
/// result can be allocated. What it is made from must outlive it.
class ReductionCall {
 public:
  /// Throws for every fault in the operands' types and shapes.
  ReductionCall(Call& call, const MethodRules& rules, const MethodRequest& request);
  ReductionCall(const ReductionCall&) = delete;
  ReductionCall& operator=(const ReductionCall&) = delete;

  std::size_t loop() const { return loop_; }
  DType loop_dtype() const { return rules_.table.outputs(loop_)[0]; }
  DType result_dtype() const { return rules_.result.value_or(loop_dtype()); }
  const Shape& result_shape() const { return result_shape_; }

  /// The call must have its outputs by now.
  void run(const MethodLoop& loop, const void* functor, const Several& several = {});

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
  Staging stage();
  bool is_for_host() const;
  void launch(const MethodLoop& loop, const void* functor, const ArrayRef& results,
              DType dtype) const;
  void launch_across(const MethodLoop& loop, const void* functor, const ArrayRef& results,
                     DType dtype) const;
  std::int64_t row_length() const;
  void deliver(ArrayRef results, std::span<const Field> fields) const;
  bool may_overflow_variable() const;
  void check_variables(const std::byte* results, std::span<const Field> fields) const;
  void deliver_fields(Executor exec, const ArrayRef& results, std::span<const Field> fields) const;
  Strides initial_strides() const;
  Reduction describe(const ArrayRef& output) const;
  void emit_initial(ArrayRef first, int axis) const;

  Call& call_;
  const MethodRules& rules_;
  const MethodRequest& request_;
  std::size_t loop_;
  unsigned reduced_ = 0;  ///< a bit for each axis
  Shape result_shape_;
  std::optional<std::size_t> mask_;
  std::optional<std::size_t> initial_;
  bool selects_nothing_ = false;
  std::int64_t first_index_ = 0;
  std::int64_t no_index_ = no_index;
  AnyData initial_value_;
  alignas(16) std::byte initial_storage_[16]{};
};

/// `at`. The Call's inputs are the indices and the values, and its output is the target.
class ScatterCall {
 public:
  /// Throws for every fault in the operands' types and shapes.
  ScatterCall(Call& call, const MethodRules& rules, LoopRequest request);
  ScatterCall(const ScatterCall&) = delete;
  ScatterCall& operator=(const ScatterCall&) = delete;

  std::size_t loop() const { return loop_; }
  DType loop_dtype() const { return dtype_; }
  void run(const MethodLoop& loop, const void* functor);

 private:
  void check_shapes();
  ArrayRef aligned_index(std::size_t i) const;
  void check_indices() const;
  void run_on_copy(Staging& staging, const MethodLoop& loop, const void* functor) const;
  void run_fused(const MethodLoop& loop, const void* functor);
  void launch(const MethodLoop& loop, const void* functor, const auto& describe_for) const;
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
  alignas(16) std::byte value_storage_[16]{};
};

}  // namespace kufunc::detail
