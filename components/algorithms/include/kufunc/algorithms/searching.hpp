#pragma once

#include <kufunc/algorithms/detail/lookup_nodes.hpp>
#include <kufunc/algorithms/detail/search_tree.hpp>
#include <kufunc/call/gufunc_options.hpp>
#include <kufunc/math/into.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace kufunc {
namespace detail {

template <bool IsRight>
struct SideOption {
  static constexpr Option option = Option::side;
};

[[noreturn]] void throw_bad_interpolation_tables(std::int64_t xp, std::int64_t fp);

/// Throws ValueError unless `axes` names one axis for each input, and one for the result.
void check_lookup_axes(std::string_view name, std::span<const Shape> axes, std::size_t inputs);

template <class X, class... Tables>
consteval bool check_lookup() {
  // clang-format off
  KUFUNC_REQUIRE(((static_rank<Tables> > 0) && ...), "a table needs at least one axis.")
  KUFUNC_REQUIRE(static_rank<X> > 0 || ((static_rank<Tables> == 1) && ...), "with a stack of tables, the values need an axis.")
  KUFUNC_REQUIRE(!(has_data_check<Tables> || ...), "a table whose indices need a check cannot be lazy; store it with ku::eval first.")
  return true;
  // clang-format on
}

/// As in NumPy, a number that is looked up keeps its own precision.
KUFUNC_TAKES_HOST_LAMBDAS
template <class X>
KOKKOS_FUNCTION auto strongly_lazy(const X& x) {
  if constexpr (WeakScalar<X>) {
    return lazy(typed(value_of(x)));
  } else {
    return lazy(x);
  }
}

/// The leaves of a table along its last axis. A vector is left with no axes.
template <class Table>
KOKKOS_FUNCTION auto table_leaves(const Table& table) {
  constexpr int rank = static_rank<Table>;
  auto leaves = as_tables(LazyAccess::leaves(table), axis_values(rank - 1));
  if constexpr (rank == 1) {
    return rearranged(leaves, IndexMap<1, 0>(1, 0));
  } else {
    return leaves;
  }
}

template <class Table>
using TableGather = GatherNode<GivenIndex, NodeFor<Table, void>, static_rank<Table> == 1>;

template <class X, class... Tables>
using LookupOf = LookupNode<NodeFor<X, void>, TableGather<Tables>...>;

template <class X, class... Tables>
inline constexpr ResultHints lookup_hints = joint_hints<X, Tables...>.with_rank(
    std::max({static_rank<X>, (static_rank<Tables> == 1 ? 0 : static_rank<Tables>)...}));

/// A lazy operand whose `Node` derives from the LookupNode of these lazy operands.
template <class T, class Node, class X, class... Tables>
KOKKOS_FUNCTION auto make_lookup(const Name& name, std::int64_t length, const X& x,
                                 const Tables&... tables) {
  const LookupOf<X, Tables...> lookup{
      {{{LazyAccess::node(x)}, {TableGather<Tables>{{}, LazyAccess::node(tables)}}...}}, length};
  return make_lazy<TypeList<T>, lookup_hints<X, Tables...>>(
      name, Node{lookup}, LazyAccess::leaves(x), table_leaves(tables)...);
}

struct Search {
  static constexpr Method method = Method::search;

  template <class Args>
  static constexpr bool is_right =
      std::same_as<typename Args::template TypeOf<Option::side>, SideOption<true>>;

  template <class Args, class Table, class X>
  KOKKOS_FUNCTION static auto of(const Name& name, const Table& table, const X& x) {
    if constexpr (check_ordered<Table, X>() && check_lookup<X, Table>()) {
      using T = decltype(chosen_type<Table, X>())::type;
      return make_lookup<std::int64_t, SearchNode<T, is_right<Args>, LookupOf<X, Table>>>(
          name, table.extent(-1), x, table);
    }
  }

  /// Returns `use(lookup)`, or the same of a quicker equal of it.
  template <class Args, class Lookup, class Use, class Table, class X>
  static auto with_quickest(std::string_view name, const Args& args, const Lookup& lookup,
                            const Use& use, const Table& table, const X& x) {
    if constexpr (static_rank<Table> == 1 && static_rank<X> > 0) {
      using T = decltype(chosen_type<Table, X>())::type;
      if (repays_tree(shape_of_operand(table)[0], element_count(lookup.shape())))
        return with_tree_search<T, is_right<Args>>(name, args, table, x, use);
    }
    return use(lookup);
  }
};

struct Interpolation {
  static constexpr Method method = Method::interpolate;

  template <class Args, class X, class Xp, class Fp>
  KOKKOS_FUNCTION static auto of(const Name& name, const X& x, const Xp& xp, const Fp& fp) {
    if constexpr (check_ordered<X, Xp>() && check_lookup<X, Xp, Fp>()) {
      if (xp.extent(-1) != fp.extent(-1) || xp.extent(-1) == 0) {
        KUFUNC_THROW_OR_ABORT(throw_bad_interpolation_tables(xp.extent(-1), fp.extent(-1)),
                              "the tables of interp must have one length, which is not 0.");
      }
      using T = DoublePrecision<ValueOf<Fp>>;
      return make_lookup<T, InterpolationNode<T, LookupOf<X, Xp, Fp>>>(name, xp.extent(-1), x, xp,
                                                                       fp);
    }
  }
};

/// The three ways to call a `Lookup`, which is one of the two above.
template <class Lookup>
class LookupFunction {
 public:
  constexpr explicit LookupFunction(std::string_view name) : name_(name) {}

  template <class... Args>
  auto operator()(const Args&... args) const {
    return with_arguments(
        [&]<class Sorted>(const Sorted& sorted) {
          if constexpr (check_algorithm<Lookup::method, Sorted>())
            return evaluate(sorted, sorted.inputs);
        },
        args...);
  }

  template <KernelCaller Caller, class... Args>
  KOKKOS_FUNCTION void operator()(const Caller& caller, const Args&... args) const {
    const auto sorted = sort_arguments(caller, args...);
    using Sorted = std::remove_const_t<decltype(sorted)>;
    static_assert(
        OutputsOf<Sorted>::size == 1 && !Sorted::template has<Option::axes>,
        "kufunc: inside a kernel, searchsorted and interp need ku::out, and take no ku::axes.");
    if constexpr (check_algorithm<Lookup::method, Sorted>())
      into(caller, get<0>(sorted.template option<Option::out>()->arrays)) =
          along_last<Sorted>(sorted.inputs);
  }

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class... Args>
  KOKKOS_FUNCTION auto lazy(Args&&... args) const {
    if constexpr (check_lazy_arguments<TypeList<>, Args...>()) {
      const auto sorted = sort_arguments(ThisThread{}, args...);
      using Sorted = std::remove_const_t<decltype(sorted)>;
      static_assert(
          Sorted::given.is_within({Option::side}),
          "kufunc: a lazy searchsorted takes only the option side, and a lazy interp none.");
      if constexpr (check_algorithm<Lookup::method, Sorted>())
        return along_last<Sorted>(sorted.inputs);
    }
  }

 private:
  KUFUNC_TAKES_HOST_LAMBDAS
  template <class Args, std::size_t... I, class... In>
  KOKKOS_FUNCTION auto along_last(
      const IndexedTuple<std::index_sequence<I...>, const In*...>& inputs) const {
    return Lookup::template of<Args>(name_, strongly_lazy(*get<I>(inputs))...);
  }

  template <class Args, std::size_t... I, class... In>
  auto evaluate(const Args& args,
                const IndexedTuple<std::index_sequence<I...>, const In*...>& inputs) const {
    if constexpr (Args::template has<Option::axes>) {
      const auto& axes = args.template option<Option::axes>()->axes;
      check_lookup_axes(name_.view(), axes, sizeof...(In));
      const auto moved = Lookup::template of<Args>(
          name_, moveaxis(strongly_lazy(*get<I>(inputs)), axes[I][0], -1)...);
      return deliver<In...>(name_.view(), args, moveaxis(moved, -1, axes.back()[0]));
    } else if constexpr (!std::is_void_v<decltype(along_last<Args>(inputs))>) {
      const auto use = [&](const auto& x) { return deliver<In...>(name_.view(), args, x); };
      if constexpr (std::same_as<Lookup, Search>) {
        return Search::with_quickest(name_.view(), args, along_last<Args>(inputs), use,
                                     *get<I>(inputs)...);
      } else {
        return use(along_last<Args>(inputs));
      }
    }
  }

  Name name_;
};

}  // namespace detail

/// Where `searchsorted` puts a value among the entries that equal it.
namespace side {
KUFUNC_CONSTANT detail::SideOption<false> left{};
KUFUNC_CONSTANT detail::SideOption<true> right{};
}  // namespace side

/// `searchsorted([exec,] table, x, options...)` gives the int64 position at which each of `x` would
/// go into a sorted table. A stack of tables has the signature `(n),(m)->(m)`.
KUFUNC_CONSTANT detail::LookupFunction<detail::Search> searchsorted{"searchsorted"};

/// `interp([exec,] x, xp, fp, options...)` interpolates linearly in a table whose `xp` rise, and is
/// constant beyond its ends. A stack of tables has the signature `(m),(n),(n)->(m)`.
KUFUNC_CONSTANT detail::LookupFunction<detail::Interpolation> interp{"interp"};

}  // namespace kufunc
