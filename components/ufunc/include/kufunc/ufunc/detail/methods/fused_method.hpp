#pragma once

#include <kufunc/call/identity.hpp>
#include <kufunc/ufunc/detail/binding.hpp>
#include <kufunc/ufunc/detail/expression.hpp>
#include <kufunc/ufunc/detail/lazy/gather_nodes.hpp>
#include <kufunc/ufunc/detail/lazy/typed_fusion.hpp>
#include <kufunc/ufunc/detail/methods/folds.hpp>

#include <array>
#include <cstddef>
#include <utility>

// Builds the body and the launch functions of a method whose values, indices or mask are lazy.
namespace kufunc::detail {

template <std::size_t>
struct AnyIndex : std::type_identity<std::int64_t> {};

/// `T` is the loop's type for each of the values' results.
template <Method method, class Functor, class ReductionTraits, class Args, class... T>
class FusedMethod {
  static constexpr bool is_reorderable = std::derived_from<ReductionTraits, Reorderable>;
  static constexpr bool is_checked = !Args::template has<Option::unchecked>;
  using Space = KernelSpace<typename Args::Space>;
  using Inputs = Args::Inputs;
  using First = TypeList<T...>::template At<0>;

  template <class Own>
  using FoldOn = FoldFor<Requested<Functor, Args>, Own, is_reorderable>;

 public:
  /// Returns `run(loop)`, while the call has its Fusion.
  static auto with_loop(Call& call, const ReductionTraits& assumed, const Args& args,
                        const auto& run)
    requires(method != Method::at)
  {
    using Values = Inputs::template At<0>;
    CallLeaves<held_by<Joined<TypeList<Values>, MasksOf<Args>>>, sizeof...(T)> leaves(call.name);
    auto root = bind_values(args.template input<0>(), leaves.collector);
    auto mask = bind_mask(args, leaves.collector);
    using B =
        ExpressionBody<decltype(root), decltype(mask), TypeList<typename FoldOn<T>::Element...>>;
    TypedFusion<Space, B, is_checked, RunsOnHost<Space>> fusion({root, mask}, leaves.set);
    call.fusion = &fusion;

    using Folded = std::conditional_t<sizeof...(T) == 1, First, TypeList<T...>>;
    MethodLoop loop =
        MethodLauncher<Space, Requested<Functor, Args>, is_reorderable, Folded, ComputedBy<B>,
                       Folded, build_for<Args>>::template loop<method>();
    if constexpr (sizeof...(T) == 1) {
      return run(loop);
    } else {
      const Tuple<Slot<typename FoldOn<T>::Element>...> initial{
          {initial_for<T>(call.name, assumed, args)}...};
      const Tuple<Slot<typename FoldOn<T>::Result>...> model{};
      const auto fields = fields_of(model);
      loop.several = {fields, sizeof(model), as_bytes(&initial)};
      return run(loop);
    }
  }

  static void with_loop(Call& call, const ReductionTraits& /*assumed*/, const Args& args,
                        const auto& run)
    requires(method == Method::at)
  {
    scatter(call, args, run, std::make_index_sequence<Inputs::size - 2>{});
  }

 private:
  template <class Values>
  static auto bind_values(const Values& values, CallCollector& collector) {
    if constexpr (sizeof...(T) == 1) {
      return bind_step<LazyStep, LoopTypes<ValueOf<Values>(ValueOf<Values>)>>(
          Unchanged{}, tuple_of(&values), collector);
    } else {
      return Binding<Values>::template bind<void>(values, {}, collector);
    }
  }

  template <class Own, class Element = FoldOn<Own>::Element>
  static Slot<Element> initial_for([[maybe_unused]] std::string_view name,
                                   [[maybe_unused]] const ReductionTraits& assumed,
                                   [[maybe_unused]] const Args& args) {
    if constexpr (Args::template has<Option::initial>) {
      return convert<Element>(
          scalar_as<Own>(args.template option<Option::initial>()->value, name, {Role::initial}));
    } else if constexpr (HasIdentity<ReductionTraits>) {
      if (!keeps_identity<Own, Functor>(assumed))
        throw_lost_identity(name, "a reduction of several results", native_dtype<Own>);
      return convert<Element>(value_of(assumed.identity));
    } else {
      return {};
    }
  }

  template <std::size_t... I, class... Result>
  static std::array<Field, sizeof...(I)> fields_of(
      const IndexedTuple<std::index_sequence<I...>, Slot<Result>...>& model) {
    return {Field{as_bytes(&get<I>(model)) - as_bytes(&model), sizeof(Result),
                  native_dtype<Result>}...};
  }

  // The inputs of `at` are the target, the index for each axis `I`, and the values.

  template <std::size_t I, class Index = Inputs::template At<I + 1>>
  using IndexNode =
      CheckedIndex<NodeFor<Index, IndexType<Index>>,
                   Kokkos::Experimental::is_offset_view_v<typename Inputs::template At<0>>>;

  template <std::size_t I, class Index = Inputs::template At<I + 1>>
  static IndexNode<I> bind_index(const Args& args, const Call& call, CallCollector& collector) {
    return {Binding<Index>::template bind<IndexType<Index>>(args.template input<I + 1>(),
                                                            {Role::input, I + 1}, collector),
            index_range(call, call.input_count, I), I, -int{I + 1}};
  }

  template <std::size_t... I>
  static void scatter(Call& call, const Args& args, const auto& run,
                      std::index_sequence<I...> /*axes*/) {
    constexpr std::size_t last = sizeof...(I) + 1;
    using Values = Inputs::template At<last>;
    const Shape& target = call.arrays.back().shape;
    CallLeaves<held_by<Joined<Inputs, MasksOf<Args>>> - 1> leaves(call.name);
    CallCollector& collector = leaves.collector;

    const Tuple<IndexNode<I>...> indices{{bind_index<I>(args, call, collector)}...};
    collector.append_axes(target.rank() - int{sizeof...(I)});
    using Root = TupleNode<IndexNode<I>..., NodeFor<Values, First>>;
    const auto values = Binding<Values>::template bind<First>(args.template input<last>(),
                                                              {Role::input, last}, collector);
    const Root root{{{{get<I>(indices)}..., {values}}}};
    auto mask = bind_mask(args, collector);

    using B =
        ExpressionBody<Root, decltype(mask),
                       TypeList<typename AnyIndex<I>::type..., typename FoldOn<First>::Element>>;
    TypedFusion<Space, B, is_checked> fusion({root, mask}, leaves.set);
    call.fusion = &fusion;
    using Cell = ValueOf<typename Inputs::template At<0>>;
    MethodLoop loop = MethodLauncher<Space, Requested<Functor, Args>, is_reorderable, First,
                                     ComputedBy<B>, Cell>::template loop<method>();
    loop.cells_may_vary = ((IndexNode<I>::traits | ... | decltype(mask)::traits) & may_vary) != 0;
    run(loop);
  }
};

}  // namespace kufunc::detail
