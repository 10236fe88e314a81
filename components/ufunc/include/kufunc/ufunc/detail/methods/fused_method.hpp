#pragma once

#include <kufunc/call/identity.hpp>
#include <kufunc/ufunc/detail/binding.hpp>
#include <kufunc/ufunc/detail/lazy/typed_fusion.hpp>
#include <kufunc/ufunc/detail/methods/folds.hpp>

#include <array>
#include <utility>

// Runs a method whose values, indices or mask are lazy, once its call is checked.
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
  using FoldOn = FoldFor<Asked<Functor, Args>, Own, is_reorderable>;

 public:
  static void run(ReductionCall& checked, Call& call, const Functor& functor,
                  const ReductionTraits& algebra, const Args& args) {
    using Values = Inputs::template At<0>;
    CallLeaves<held_by<Joined<TypeList<Values>, MasksOf<Args>>>, sizeof...(T)> leaves(call.name);
    auto root = bind_values(args.template input<0>(), leaves.collector);
    auto mask = bind_mask(args, leaves.collector);
    using B =
        ExpressionBody<decltype(root), decltype(mask), TypeList<typename FoldOn<T>::Element...>>;
    TypedFusion<Space, B, is_checked, RunsOnHost<Space>> fusion({root, mask}, leaves.collector);
    call.fusion = &fusion;

    using Folded = std::conditional_t<sizeof...(T) == 1, First, TypeList<T...>>;
    constexpr MethodLoop loop = MethodLauncher<Space, Asked<Functor, Args>, is_reorderable, Folded,
                                               ComputedBy<B>>::template loop<method>();
    if constexpr (sizeof...(T) == 1) {
      checked.run(loop, &functor);
    } else {
      const Tuple<Slot<typename FoldOn<T>::Element>...> initial{
          {initial_for<T>(call.name, algebra, args)}...};
      const Tuple<Slot<typename FoldOn<T>::Result>...> model{};
      const auto fields = fields_of(model);
      checked.run(loop, &functor, {fields, sizeof(model), as_bytes(&initial)});
    }
  }

  static void run(ScatterCall& checked, Call& call, const Functor& functor,
                  const ReductionTraits& /*algebra*/, const Args& args) {
    scatter(checked, call, functor, args, std::make_index_sequence<Inputs::size - 1>{});
  }

 private:
  template <class Values>
  static auto bind_values(const Values& values, LeafCollector& collector) {
    if constexpr (sizeof...(T) == 1) {
      return bind_step<LazyStep, LoopTypes<ValueOf<Values>(ValueOf<Values>)>>(
          Unchanged{}, tuple_of(&values), collector);
    } else {
      return Binding<Values>::template bind<void>(values, {}, collector);
    }
  }

  template <class Own, class Element = FoldOn<Own>::Element>
  static Slot<Element> initial_for([[maybe_unused]] std::string_view name,
                                   [[maybe_unused]] const ReductionTraits& algebra,
                                   [[maybe_unused]] const Args& args) {
    if constexpr (Args::template has<Option::initial>) {
      return convert<Element>(
          scalar_as<Own>(args.template option<Option::initial>()->value, name, {Role::initial}));
    } else if constexpr (HasIdentity<ReductionTraits>) {
      if (!keeps_identity<Own, Functor>(algebra))
        throw_lost_identity(name, "a reduction of several results", dtype_of<Own>);
      return convert<Element>(value_of(algebra.identity));
    } else {
      return {};
    }
  }

  template <std::size_t... I, class... Result>
  static std::array<Field, sizeof...(I)> fields_of(
      const IndexedTuple<std::index_sequence<I...>, Slot<Result>...>& model) {
    return {
        Field{as_bytes(&get<I>(model)) - as_bytes(&model), sizeof(Result), dtype_of<Result>}...};
  }

  template <std::size_t I, class Index = Inputs::template At<I>>
  using IndexNode = Wrapped<NodeFor<Index, IndexType<Index>>,
                            Kokkos::Experimental::is_offset_view_v<
                                typename Joined<OutputsOf<Args>, TypeList<void>>::template At<0>>>;

  /// The target is the caller's argument 0.
  template <std::size_t I, class Index = Inputs::template At<I>>
  static IndexNode<I> bind_index(const Args& args, const Call& call, LeafCollector& collector) {
    return {Binding<Index>::template bind<IndexType<Index>>(args.template input<I>(),
                                                            {Role::input, I + 1}, collector),
            index_range(call, call.input_count, I), I, -int{I + 1}};
  }

  template <std::size_t... I>
  static void scatter(ScatterCall& checked, Call& call, const Functor& functor, const Args& args,
                      std::index_sequence<I...> /*indices*/) {
    constexpr std::size_t last = sizeof...(I);
    using Values = Inputs::template At<last>;
    const Shape& target = call.arrays.back().shape;
    CallLeaves<held_by<Joined<Inputs, MasksOf<Args>>>> leaves(call.name);
    LeafCollector& collector = leaves.collector;

    const Tuple<IndexNode<I>...> indices{{bind_index<I>(args, call, collector)}...};
    collector.append_axes(target.rank() - int{last});
    using Root = Bundle<IndexNode<I>..., NodeFor<Values, First>>;
    const auto values = Binding<Values>::template bind<First>(args.template input<last>(),
                                                              {Role::input, last + 1}, collector);
    const Root root{{{{get<I>(indices)}..., {values}}}};
    auto mask = bind_mask(args, collector);

    using B =
        ExpressionBody<Root, decltype(mask),
                       TypeList<typename AnyIndex<I>::type..., typename FoldOn<First>::Element>>;
    TypedFusion<Space, B, is_checked> fusion({root, mask}, collector);
    call.fusion = &fusion;
    using Cell = ValueOf<typename OutputsOf<Args>::template At<0>>;
    MethodLoop loop = MethodLauncher<Space, Asked<Functor, Args>, is_reorderable, First,
                                     ComputedBy<B>, Cell>::template loop<method>();
    loop.cells_may_vary = ((IndexNode<I>::traits | ... | decltype(mask)::traits) & may_vary) != 0;
    checked.run(loop, &functor);
  }
};

}  // namespace kufunc::detail
