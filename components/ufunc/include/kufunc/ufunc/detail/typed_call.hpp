#pragma once

#include <kufunc/call/staging.hpp>
#include <kufunc/engine/map/run_map.hpp>
#include <kufunc/ufunc/detail/arguments.hpp>
#include <kufunc/ufunc/detail/binding.hpp>
#include <kufunc/ufunc/detail/frame.hpp>
#include <kufunc/ufunc/detail/results.hpp>

#include <string_view>
#include <utility>

// A call whose loop is known when it is compiled. It becomes one kernel, which converts in
// registers and carries its scalars as constants.
namespace kufunc::detail {

template <class Space, class B>
void stage_and_run(Call& call, const Shape& shape, const B& body, bool is_plain_copy) {
  if (element_count(check_outputs(call, shape)) == 0) return;
  if (is_plain_copy && transfer_directly(call)) return;
  Staging staging(call);
  run<Space>(call.exec, call.name, body, call.arrays);
  staging.finish();
}

template <class Loop, class Functor, class Args, class Outputs = Loop::Outputs,
          class Indices = std::make_index_sequence<Outputs::size>>
struct TypedCall;

template <class Loop, class Functor, class Args, class... Out, std::size_t... O>
struct TypedCall<Loop, Functor, Args, TypeList<Out...>, std::index_sequence<O...>> {
  using Space = Args::Space;
  using CallFrame =
      Frame<Space, held_by<Joined<typename Args::Inputs, MasksOf<Args>>> + sizeof...(Out)>;

  static auto call(std::string_view name, const Functor& functor, const Args& args) {
    CallFrame frame(name, args);
    const auto step = bind_step<Step, Loop>(functor, args.inputs, frame);
    const auto mask = bind_mask(args, frame);
    const Shape shape = broadcast_inputs(frame.call());

    if constexpr (Args::template has<Option::out>) {
      const auto& arrays = args.template option<Option::out>()->arrays;
      (frame.add(get<O>(arrays), {Role::output, O}), ...);
      launch<ValueOf<typename OutputsOf<Args>::template At<O>>...>(frame.call(), shape, step, mask);
    } else {
      using Traits = ResultTraits<Space, typename Args::Inputs>;
      const auto results = allocate_results<Traits, Out...>(*args.exec, frame.call(), shape);
      (frame.add(get<O>(results), {Role::output, O}), ...);
      launch<Out...>(frame.call(), shape, step, mask);
      return as_returned(results);
    }
  }

  template <class... Stored, class Root, class Mask>
  static void launch(Call& call, const Shape& shape, const Root& step, const Mask& mask) {
    using Leaves = Joined<typename Root::Leaves, typename Mask::Leaves>;
    constexpr bool is_plain_copy = ufunc_traits<Functor>::is_copy &&
                                   std::same_as<Leaves, TypeList<Stored...>> &&
                                   std::same_as<Leaves, TypeList<Out...>>;
    const ExpressionBody<Root, Mask, TypeList<Stored...>> body{step, mask};
    stage_and_run<KernelSpace<Space>>(call, shape, body, is_plain_copy);
  }
};

}  // namespace kufunc::detail
