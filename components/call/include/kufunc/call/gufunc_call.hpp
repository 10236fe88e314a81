#pragma once

#include <kufunc/call/core_binding.hpp>
#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/gufunc_options.hpp>
#include <kufunc/engine/slices/slice_call.hpp>

#include <optional>
#include <span>

// Everything in a gufunc's call between its arguments and its kernel. It is compiled once, and
// serves typed and run-time calls alike.
namespace kufunc::detail {

/// A gufunc without its functor.
struct GufuncRules {
  const Cores* cores;
  LoopTable table;  ///< an `inout` has a say in the choice, so it is also listed after the inputs
  std::span<const bool> is_inout;  ///< for each output
  SizeRule sizes;
  /// If not null, it gets the call without its slices, and throws if they are too large to run.
  void (*check_limits)(const SliceCall& call) = nullptr;
  bool may_index_in_int = false;  ///< the functor is a user's

  /// The loop as its author wrote it.
  LoopDTypes dtypes(std::size_t loop) const;
};

struct GufuncRequest {
  LoopRequest loop;
  AxisRequest axes;
  std::optional<TeamSizeOption> team;
};

/// A call between the choice of its loop and its launch, when results can be allocated. What it is
/// made from must outlive it.
class GufuncCall {
 public:
  /// Throws for every fault in the operands' types and shapes.
  GufuncCall(Call& call, const GufuncRules& rules, const GufuncRequest& request);
  GufuncCall(const GufuncCall&) = delete;
  GufuncCall& operator=(const GufuncCall&) = delete;

  std::size_t loop() const { return loop_; }
  DType result_dtype(std::size_t output) const { return rules_.table.outputs(loop_)[output]; }
  Shape result_shape(std::size_t output) const {
    return schedule_.output_shape(call_.input_count + output);
  }
  Resolution resolution() const;

  /// The call must have its outputs by now.
  void run(SliceLaunch launch, const void* functor) const;

 private:
  std::size_t choose_loop();
  void check_limits() const;
  void launch_slices(SliceLaunch launch, const void* functor) const;

  Call& call_;
  const GufuncRules& rules_;
  const GufuncRequest& request_;
  alignas(16) std::byte scalars_[max_cores][16];
  std::size_t loop_;
  CoreBinding schedule_;
};

}  // namespace kufunc::detail
