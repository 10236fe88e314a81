#pragma once

#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/ufunc_traits.hpp>
#include <kufunc/engine/map/run_map.hpp>
#include <kufunc/ufunc/detail/expression.hpp>

#include <array>
#include <span>
#include <utility>

// Compiles every loop of a ufunc, for calls that choose among them at run time.
namespace kufunc::detail {

template <class Space, class Functor, class Loop, class Inputs = Loop::Inputs>
struct Launcher;

template <class Space, class Functor, class Loop, class... In>
struct Launcher<Space, Functor, Loop, TypeList<In...>> {
  using Root = Step<Functor, Loop, Leaf<In>...>;

  template <class Mask, Kernels kernels>
  static void launch(Executor exec, std::string_view name, const void* functor,
                     std::span<const ArrayRef> arrays, bool may_copy) {
    const ExpressionBody<Root, Mask, typename Loop::Outputs, true> body{
        {{}, {*static_cast<const Functor*>(functor)}}, {}};
    run<Space, kernels>(exec, name, body, arrays, may_copy);
  }

  /// A built-in is safe to evaluate where the mask is false, so it needs no kernel for masks. A
  /// user's functor gets only the strided kernel, because masks are rare in run-time calls.
  static constexpr Launch masked_launch() {
    if constexpr (ufunc_traits<Functor>::is_builtin) {
      return nullptr;
    } else {
      return &launch<Leaf<bool>, Kernels::strided_only>;
    }
  }

  /// The table has hundreds of loops, and so gives most of them fewer kernels than a user's get.
  static constexpr Kernels plain_kernels =
      ufunc_traits<Functor>::is_builtin && !ufunc_traits<Functor>::is_common_arithmetic
          ? Kernels::compact
          : Kernels::all;
  static constexpr ErasedLoop erased{&launch<Unmasked, plain_kernels>, masked_launch()};
};

/// Marks a ufunc's list of loops as compiled into a library, where `Functor::library_loops` finds
/// them. A list made from this one loses the mark.
template <class Listed>
struct InLibrary : Listed {};

template <class... Loops>
TypeList<Loops...> without_mark(TypeList<Loops...> listed);

template <class Listed>
using OutsideLibrary = decltype(without_mark(Listed{}));

/// The loops of a functor, in the order of their table. `Space` is a `KernelSpace`.
template <class Space, class Functor, class... Loops>
std::span<const ErasedLoop> erased_loops(std::string_view /*name*/, TypeList<Loops...> /*listed*/) {
  static constexpr std::array loops{Launcher<Space, Functor, LoopTypes<Loops>>::erased...};
  return loops;
}

template <class Space, class Functor, class Listed>
std::span<const ErasedLoop> erased_loops(std::string_view name, InLibrary<Listed> /*listed*/) {
  static const std::span loops = Functor::library_loops(name, RunsOnHost<Space>);
  return loops;
}

}  // namespace kufunc::detail
