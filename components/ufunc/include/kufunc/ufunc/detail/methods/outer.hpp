#pragma once

#include <kufunc/call/method_name.hpp>
#include <kufunc/ufunc/detail/elementwise.hpp>
#include <kufunc/ufunc/lazy_sources.hpp>
#include <kufunc/views/any_view.hpp>

namespace kufunc::detail {

/// `a`, with an axis of extent 1 for each of `b`'s.
template <class A, class B>
auto before_axes_of(std::string_view name, const A& a, const B& b) {
  if constexpr (!ArrayOperand<A> || !ArrayOperand<B>) {
    return a;
  } else if constexpr (is_lazy<A>) {
    constexpr int added = hints_of<B>.rank_or_any();
    constexpr int rank = added == any_rank ? any_rank : rank_plus<Indexing<A>::rank, added>;
    const auto domain = domain_of(a);
    IndexMap<Indexing<A>::rank, rank> map(a.rank(), a.rank() + static_cast<int>(b.rank()));
    for (int axis = 0; axis < a.rank(); ++axis) map.keep(axis, domain, axis);
    return rearrange(a, map);
  } else if constexpr (is_lazy<B> && TypedView<A>) {
    return before_axes_of(name, lazy(a), b);
  } else {
    Shape shape = shape_of(a);
    Strides strides = strides_of(a);
    append_axes(MethodName(name, ".outer").view(), shape, strides, static_cast<int>(b.rank()));
    if constexpr (RankedView<A> && hints_of<B>.has_static_rank) {
      return make_strided_view<std::min(rank_of<A> + static_rank<B>, max_rank)>(a, a.data(), shape,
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
  if constexpr (check_options<CallSummary{Method::outer, {}, sizeof...(In)}>()) {
    const auto& b = args.template input<1>();
    const auto a = before_axes_of(name, args.template input<0>(), b);
    using Inputs = TypeList<std::remove_const_t<decltype(a)>, std::remove_cvref_t<decltype(b)>>;
    return call_elementwise<Listed>(
        name, functor, Arguments<Space, Inputs, Options>{args.exec, {{&a}, {&b}}, args.options});
  }
}

}  // namespace kufunc::detail
