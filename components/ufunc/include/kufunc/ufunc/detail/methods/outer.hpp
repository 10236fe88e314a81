#pragma once

#include <kufunc/ufunc/detail/elementwise.hpp>
#include <kufunc/views/any_view.hpp>

namespace kufunc::detail {

/// Gives an array `count` more axes of extent 1, last. Throws ShapeError beyond 8 axes.
void append_axes(std::string_view name, Shape& shape, Strides& strides, int count);

/// `a`, with an axis of extent 1 for each of `b`'s.
template <class A, class B>
auto before_axes_of(std::string_view name, const A& a, const B& b) {
  if constexpr (!ArrayView<A> || !ArrayView<B>) {
    return a;
  } else {
    Shape shape = shape_of(a);
    Strides strides = strides_of(a);
    append_axes(name, shape, strides, static_cast<int>(b.rank()));
    if constexpr (RankedView<A> && RankedView<B>) {
      return make_strided_view<std::min(rank_of<A> + rank_of<B>, max_rank)>(a, a.data(), shape,
                                                                            strides);
    } else {
      AnyView<typename A::memory_space> longer(a.data(), element_dtype(a), shape, strides);
      OwnerAccess::of(longer) = owner_of(a);
      return longer;
    }
  }
}

template <class Listed, class Functor, class Space, class... In, class Options>
auto call_outer(std::string_view name, const Functor& functor,
                const Arguments<Space, TypeList<In...>, Options>& args) {
  static_assert(sizeof...(In) == 2, "kufunc: outer takes two inputs.");
  if constexpr (sizeof...(In) == 2) {
    const auto& b = args.template input<1>();
    const auto a = before_axes_of(name, args.template input<0>(), b);
    using Inputs = TypeList<std::remove_const_t<decltype(a)>, std::remove_cvref_t<decltype(b)>>;
    return call_elementwise<Listed>(
        name, functor, Arguments<Space, Inputs, Options>{args.exec, {{&a}, {&b}}, args.options});
  }
}

}  // namespace kufunc::detail
