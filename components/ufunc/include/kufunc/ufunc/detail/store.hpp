#pragma once

#include <kufunc/call/fusion.hpp>
#include <kufunc/core/overlap.hpp>
#include <kufunc/ufunc/copy.hpp>
#include <kufunc/ufunc/lazy_sources.hpp>

#include <algorithm>
#include <span>
#include <string_view>
#include <type_traits>

// What the functions share that put operands into new arrays.
namespace kufunc::detail {

/// The element type of an operand; void for an AnyView.
template <class X>
struct StoredElement : std::type_identity<ValueOf<X>> {};
template <WeakScalar X>
struct StoredElement<X> : std::type_identity<type_of<static_input_type<X>().dtype>> {};
template <class Memory>
struct StoredElement<AnyView<Memory>> : std::type_identity<void> {};

template <class X>
Shape shape_of_operand([[maybe_unused]] const X& x) {
  if constexpr (ArrayOperand<X>) {
    return domain_of(x).extents.shape();
  } else {
    return {};
  }
}

/// The order for a result of run-time rank.
template <class X>
Order order_of([[maybe_unused]] const X& x) {
  bool is_left = hints_of<X>.is_left();
  if constexpr (ArrayView<X>)
    is_left = x.rank() > 1 && axes_by_stride(strides_of(x))[0] == 0 && x.extent(0) > 1;
  return is_left ? Order::column_major : Order::row_major;
}

/// A new array from the pool: a View if `T` and `Rank` are static, and otherwise an AnyView.
template <class T, int Rank, class Traits, class Memory = Traits::Memory, class Space>
auto allocate_array(const Space& exec, std::string_view name, const Shape& shape,
                    [[maybe_unused]] DType dtype, [[maybe_unused]] Order order) {
  if constexpr (std::is_void_v<T> || Rank == any_rank) {
    return allocate_any_view<Memory>(exec, name, dtype, shape, order);
  } else {
    return allocate_view<T, Rank, typename Traits::Layout, Memory>(exec, name, shape);
  }
}

/// A new array, or a part of one, as a typed call can write it. An AnyView that holds a known `T`
/// gets leading axes of extent 1.
template <class T, class V>
auto typed_destination(const V& array) {
  if constexpr (is_any_view<V> && !std::is_void_v<T>) {
    Shape shape = Shape::filled(max_rank - array.rank(), 1);
    for (const std::int64_t extent : array.shape()) shape.push_back(extent);
    const auto map = stretched(domain_of(array), AxisValues<max_rank>(shape));
    return rearrange(array, map).template as<T, max_rank>();
  } else {
    return array;
  }
}

/// `copy` under another name, with `same_kind` casting. It takes `unchecked` from `Args`.
template <class Args, class X, class V, class... More>
void store(std::string_view name, const Args& args, const X& x, const V& destination,
           const More&... more) {
  const auto run = [&](const auto&... options) {
    const auto sorted = sort_arguments(*args.exec, x, options...);
    using Listed = std::conditional_t<is_any_view<X> || is_any_view<V>, CopyLoops, TypeList<>>;
    call_elementwise<Listed>(name, CopyFunctor{}, sorted);
  };
  if constexpr (Args::template has<Option::unchecked>) {
    run(out(destination), unchecked, more...);
  } else {
    run(out(destination), more...);
  }
}

/// Stores all the results of a lazy operand in one kernel.
template <class Args, class Node, class... T, ResultHints Hints, class... Views>
void store_all(std::string_view name, const Args& args, const Lazy<Node, TypeList<T...>, Hints>& x,
               const Views&... destinations) {
  using Space = KernelSpace<typename Args::Space>;
  using First = TypeList<T...>::template At<0>;
  const auto outputs = out(destinations...);
  const auto sorted = with_option(args, outputs);
  TypedFrame<LoopSet<First(First)>, std::remove_const_t<decltype(sorted)>, sizeof...(T)> frame(
      name, sorted);
  ElementwiseCall checked(frame);
  CallLeaves<Node::usage.held, sizeof...(T)> leaves(name);
  using B = ExpressionBody<Node, Unmasked, TypeList<T...>>;
  const B body{
      Binding<Lazy<Node, TypeList<T...>, Hints>>::template bind<void>(x, {}, leaves.collector), {}};
  TypedFusion<Space, B, !Args::template has<Option::unchecked>> fusion(body, leaves.set);
  frame.fusion = &fusion;
  constexpr Launch launch = &decltype(fusion)::launch;
  detail::invoke(checked, NoResults{}, {launch, launch}, &fusion);
}

/// Whether an operand may read a byte of `array`.
template <class X>
bool may_read(const X& x, const ArrayRef& array) {
  if constexpr (is_lazy<X>) {
    CallLeaves<Binding<X>::held> leaves("");
    Binding<X>::template bind<void>(x, {}, leaves.collector);
    return std::ranges::any_of(std::span(leaves.set.leaves, Binding<X>::held),
                               [&](const CallLeaf& leaf) {
                                 return overlap(footprint(leaf, x.shape()), array) != Overlap::none;
                               });
  } else {
    return overlap(describe_array(x), array) != Overlap::none;
  }
}

}  // namespace kufunc::detail
