#pragma once

#include <kufunc/ufunc/detail/elementwise.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_call.hpp>

namespace kufunc {
namespace detail {

struct CopyFunctor : UfuncTraits {
  static constexpr bool is_builtin = true;
  static constexpr bool is_copy = true;

  template <class T>
  KOKKOS_FUNCTION T operator()(const T& value) const {
    return value;
  }

  /// Copying needs no kernel for each dtype, and the engine's own are compiled already.
  static std::span<const ErasedLoop> library_loops(std::string_view name, bool on_host);
};

template <class... Ts>
InLibrary<TypeList<Ts(Ts)...>> identity_loops(std::tuple<Ts...>);

using CopyLoops = decltype(identity_loops(BuiltinTypes{}));

template <ArrayView V>
auto dtype_option_for(const V& view) {
  if constexpr (TypedView<V>) {
    return dtype<ValueOf<V>>();
  } else {
    return dtype(view.dtype());
  }
}

template <class Args>
concept FillsWithNumber =
    ElementwiseArguments<Args> && Args::Inputs::size == 1 &&
    WeakScalar<typename Args::Inputs::template At<0>> && !Args::template has<Option::dtype>;

template <class Args>
void call_copy(const Args& args) {
  if constexpr (FillsWithNumber<Args>) {
    // The number takes the destination's type, and so has to fit it.
    call_copy(
        with_option(args, dtype_option_for(get<0>(args.template option<Option::out>()->arrays))));
  } else {
    using Listed = std::conditional_t<RunTimeTypes<Args>, CopyLoops, TypeList<>>;
    call_elementwise<Listed, Casting::unsafe>("copy", CopyFunctor{}, args);
  }
}

template <class Args>
KOKKOS_FORCEINLINE_FUNCTION void copy_in_kernel(const Args& args) {
  if constexpr (!KernelArguments<Args>) {
    return;
  } else if constexpr (FillsWithNumber<Args>) {
    using Destination = OutputsOf<Args>::template At<0>;
    copy_in_kernel(with_option(args, dtype<ValueOf<Destination>>()));
  } else if constexpr (!Args::template has<Option::casting>) {
    copy_in_kernel(with_option(args, std::integral_constant<Casting, Casting::unsafe>{}));
  } else {
    call_in_kernel<TypeList<>>("copy", CopyFunctor{}, args);
  }
}

}  // namespace detail

/// `copy([exec,] source, out(destination), options...)` converts between any layouts, element types
/// and memory spaces. The source broadcasts, and may be a scalar. Casting defaults to `unsafe`.
template <class... Args>
auto copy(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        constexpr bool has_destination = detail::OutputsOf<Sorted>::size == 1;
        static_assert(has_destination,
                      "kufunc: ku::copy needs one destination, as ku::out(...); ku::eval makes a "
                      "new array.");
        // After that error, a stand-in for the result keeps the caller's code from adding more.
        if constexpr (has_destination) {
          detail::call_copy(sorted);
        } else if constexpr (Sorted::Inputs::size > 0) {
          return sorted.template input<0>();
        }
      },
      args...);
}

/// The same inside a kernel, by `this_thread` or by all threads of a team. It aborts on a wrong
/// shape or an overlap, and ends without a barrier.
template <detail::KernelCaller Caller, class... Args>
KOKKOS_FORCEINLINE_FUNCTION void copy(const Caller& caller, const Args&... args) {
  detail::copy_in_kernel(detail::sort_arguments(caller, args...));
}

}  // namespace kufunc
