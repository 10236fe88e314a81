#pragma once

#include <kufunc/ufunc/detail/argument_frame.hpp>
#include <kufunc/ufunc/detail/results.hpp>

#include <string_view>
#include <utility>

// Hands an elementwise call to the compiled code that chooses a loop at run time.
namespace kufunc::detail {

template <class Loops, class Args>
class RunTimeCall {
 public:
  RunTimeCall(std::string_view name, const Args& args, Casting default_casting)
      : args_(args), frame_(name, args, default_casting) {}

  /// For a typed call, the checks that its types cannot decide.
  void check() { ErasedCall(frame_.call(), Loops::table(), frame_.request()).check(); }

  Resolution resolve() { return resolve_call(frame_.call(), Loops::table(), frame_.request()); }

  auto run(std::span<const ErasedLoop> loops, const void* functor) {
    const ErasedCall call(frame_.call(), Loops::table(), frame_.request());
    const ErasedLoop& loop = loops[call.loop()];
    if constexpr (Args::template has<Option::out>) {
      call.run(loop, functor);
    } else {
      const auto results = allocate(call, std::make_index_sequence<Loops::output_count>{});
      frame_.add_outputs(results);
      call.run(loop, functor);
      return as_returned(results);
    }
  }

 private:
  template <std::size_t... O>
  auto allocate(const ErasedCall& call, std::index_sequence<O...> /*outputs*/) {
    using Traits = ResultTraits<typename Args::Space, typename Args::Inputs>;
    const auto result = [&](std::size_t output) {
      return allocate_any_result<Traits>(*args_.exec, frame_.call(), call.result_dtype(output),
                                         call.shape());
    };
    return Tuple<decltype(result(O))...>{{result(O)}...};
  }

  const Args& args_;
  ArgumentFrame<Loops, Args> frame_;
};

}  // namespace kufunc::detail
