#pragma once

#include <kufunc/core/name.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_reduce.hpp>
#include <kufunc/ufunc/detail/methods/method_front_end.hpp>
#include <kufunc/ufunc/detail/methods/reducer_fold.hpp>

#include <string_view>
#include <type_traits>

namespace kufunc {

/// A reduction with an accumulator of its own type. Made by `reducer`; hold it as `auto`.
template <class Functor, class Loops>
class Reducer {
 public:
  constexpr Reducer(detail::Name name, Functor functor) : name_(name), functor_(functor) {}

  /// `r([exec,] x, options...)` takes the options of `reduce` but `initial`. Without an axis it
  /// reduces them all.
  template <class... Args>
  auto operator()(const Args&... args) const {
    return detail::run_method<detail::Method::reduce, Loops, true>(
        {name(), ""}, functor_for<Args...>(), detail::Reorderable{}, args...);
  }

  /// The same inside a kernel, by `this_thread` or by all threads of a team.
  template <detail::KernelCaller Caller, class... Args>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Caller& caller, const Args&... args) const {
    detail::reduce_in_kernel<Loops, true>(name_.c_str(), functor_for<Args...>(),
                                          detail::Reorderable{},
                                          detail::sort_arguments<Loops>(caller, args...));
  }

  constexpr std::string_view name() const { return name_.view(); }

 private:
  /// A built-in may have another form for calls with a mask, so that the others do not pay for it.
  template <class... Args>
  KOKKOS_FUNCTION auto functor_for() const {
    constexpr bool has_mask =
        (detail::is_one_of_options<Args, detail::Option::where, detail::Option::skip_nan> || ...);
    if constexpr (has_mask && requires { typename Functor::WithMask; }) {
      return typename Functor::WithMask{};
    } else {
      return functor_;
    }
  }

  detail::Name name_;
  Functor functor_;
};

/// Makes a reduction from a struct with four const functions that run in kernels:
///
/// - `start()` or `start<T>()` gives an accumulator of no elements;
/// - `add(accumulator, element)` or `add(accumulator, element, index)` includes one element;
/// - `merge(accumulator, other)` includes another accumulator's elements, in any order;
/// - `finish(accumulator)` gives the result.
///
/// Each loop, such as `double(float)`, names a result and an element type; list the narrowest
/// first. With no loops, the struct gets the operand's own type.
template <class... Loops, class R>
constexpr auto reducer(std::string_view name, const R& definition) {
  constexpr bool are_unary =
      ((detail::LoopTypes<Loops>::Inputs::size == 1 && detail::LoopTypes<Loops>::returns) && ...);
  static_assert(
      are_unary,
      "kufunc: a reducer's loop maps one element type to one result type, as double(float) does.");
  return Reducer<detail::ReducerFunctor<R>, detail::TypeList<Loops...>>(detail::Name(name),
                                                                        {{}, definition});
}

}  // namespace kufunc
