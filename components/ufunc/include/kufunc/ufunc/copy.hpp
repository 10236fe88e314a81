#pragma once

#include <kufunc/ufunc/detail/elementwise.hpp>

namespace kufunc {
namespace detail {

struct CopyFunctor : UfuncTraits {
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
  constexpr bool has_destination = OutputsOf<Args>::size == 1;
  static_assert(has_destination, "kufunc: ku::copy needs one destination, as ku::out(...).");
  if constexpr (has_destination && FillsWithNumber<Args>) {
    // The number takes the destination's type, and so has to fit it.
    call_copy(
        with_option(args, dtype_option_for(get<0>(args.template option<Option::out>()->arrays))));
  } else if constexpr (has_destination) {
    using Listed = std::conditional_t<RunTimeTypes<Args>, CopyLoops, TypeList<>>;
    call_elementwise<Listed, Casting::unsafe>("copy", CopyFunctor{}, args);
  }
}

}  // namespace detail

/// `copy([exec,] source, out(destination), options...)` converts between any layouts, element types
/// and memory spaces. The source broadcasts, and may be a scalar. Casting defaults to `unsafe`.
template <class... Args>
void copy(const Args&... args) {
  detail::with_arguments([](const auto& sorted) { detail::call_copy(sorted); }, args...);
}

}  // namespace kufunc
