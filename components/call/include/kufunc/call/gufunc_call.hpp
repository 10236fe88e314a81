#pragma once

#include <kufunc/call/core_binding.hpp>
#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/legal_options.hpp>
#include <kufunc/call/staging.hpp>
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
  bool takes_triangle = false;

  /// The loop as its author wrote it.
  LoopDTypes dtypes(std::size_t loop) const;
};

constexpr Abilities abilities_of(const Cores& cores, bool has_teams, bool takes_triangle = false) {
  return {.has_teams = has_teams,
          .has_one_shared_axis = cores.allows_axis(),
          .can_keep_dims = cores.allows_keepdims(),
          .takes_triangle = takes_triangle};
}

/// A gufunc's call as `invoke` takes it. The Call and the rules must outlive it.
class GufuncCall {
 public:
  using Loop = SliceLaunch;

  GufuncCall(Call& call, const GufuncRules& rules);

  Call& call() const { return call_; }
  std::size_t loop() const { return loop_; }
  DType result_dtype(std::size_t output) const { return rules_.table.outputs(loop_)[output]; }
  Shape result_shape(std::size_t output) const {
    return binding_.output_shape(call_.input_count + output);
  }
  Resolution resolution() const;

  bool prepare(const Loop& loop, const void* functor) const;
  bool run_in_pieces(const Loop& loop, const void* functor) const;
  void launch(Staging& staging, const Loop& loop, const void* functor) const;

 private:
  std::size_t choose_loop();
  void check_limits() const;
  void launch_slices(SliceLaunch kernel, const void* functor) const;

  Call& call_;
  const GufuncRules& rules_;
  std::size_t loop_;
  CoreBinding binding_;
};

}  // namespace kufunc::detail
