#pragma once

#include <kufunc/algorithms/detail/selection.hpp>
#include <kufunc/math/reductions.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

// Writing arrays in place, at indices.
namespace kufunc {
namespace detail {

struct TakeUpdate {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const T& /*old*/, const T& update) const {
    return update;
  }
};

[[noreturn]] void throw_no_permutation(std::int64_t missing);

/// Throws unless the positions name each element once. They are known to lie within the array.
template <class Space, class Positions>
void check_permutation(const Space& exec, const Positions& positions) {
  const Temporary<int, Space> uses(exec, positions.extent(0));
  store("permute", sort_arguments(exec), 0, uses.vector());
  call_as<Method::at>("permute", bitwise_or,
                      sort_arguments(exec, uses.vector(), positions, 1, unchecked));
  std::int64_t missing = 0;
  const auto numbers = arange(positions.extent(0));
  call_as<Method::reduce>("permute", maximum,
                          sort_arguments(exec, where(lazy(uses.vector()) == 0, numbers, -1),
                                         initial(-1), out(missing)));
  if (missing >= 0) throw_no_permutation(missing);
}

template <class Sequence, class... Arrays>
consteval bool check_permute(TypeList<Sequence, Arrays...> /*inputs*/) {
  // clang-format off
  KUFUNC_REQUIRE(static_rank<Sequence> == 1 && Integer<ValueOf<Sequence>> && sizeof...(Arrays) > 0, "permute takes a vector of integers, and then at least one array.")
  KUFUNC_REQUIRE(((WritableView<Arrays> && static_rank<Arrays> > 0) && ...), "permute works in place, on Views that have an axis and whose elements are not const.")
  return true;
  // clang-format on
}

/// Array `I` is input `I + 1`.
template <class Args, std::size_t... I>
void permute_each(const Args& args, std::index_sequence<I...> /*arrays*/) {
  const std::int64_t length = shape_of_operand(args.template input<0>())[0];
  (check_selected_axis("permute", I + 1, shape_of(args.template input<I + 1>()), 0, length), ...);
  (check_output("permute", args.template input<I + 1>(), shape_of(args.template input<I + 1>()), I),
   ...);
  check_distinct("permute", std::array{describe_array(args.template input<I + 1>())...});

  // The order may be among the arrays, or be computed from them.
  const Temporary<std::int64_t, typename Args::Space> positions(*args.exec, length);
  store("permute", args, checked_below(Name::of("permute"), args.template input<0>(), length),
        positions.vector());
  if constexpr (!Args::template has<Option::unchecked>)
    check_permutation(*args.exec, positions.vector());
  (store("permute", args, gathered("permute", args.template input<I + 1>(), positions.vector(), 0),
         args.template input<I + 1>()),
   ...);
}

}  // namespace detail

/// `permute([exec,] order, arrays...)` is `a[:] = a[order]` for each array. Unless it is
/// `unchecked`, it waits for a check that `order` names each index once.
template <detail::SupportedSpace Space, class Sequence, class... Args>
void permute(const Space& exec, const Sequence& order, Args&&... args) {
  detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        if constexpr (detail::check_algorithm<detail::Method::whole, Sorted>()) {
          if constexpr (detail::check_permute(typename Sorted::Inputs{}))
            detail::permute_each(sorted, std::make_index_sequence<Sorted::Inputs::size - 1>{});
        }
      },
      exec, order, detail::as_target(args)...);
}

template <class Sequence, class... Args>
  requires(!Kokkos::is_execution_space_v<Sequence>)
void permute(const Sequence& order, Args&&... args) {
  kufunc::permute(Kokkos::DefaultExecutionSpace{}, order, args...);
}

/// `put([exec,] target, indices..., values, options...)` is `target[indices...] = values`, with the
/// arguments of `at`. The last of repeated indices wins.
template <detail::SupportedSpace Space, class Target, class... Args>
void put(const Space& exec, Target&& target, const Args&... args) {
  detail::run_method<detail::Method::at, detail::TypeList<>>({"put", ""}, detail::TakeUpdate{},
                                                             detail::Ordered{}, exec,
                                                             detail::as_target(target), args...);
}

template <class Target, class... Args>
  requires(!Kokkos::is_execution_space_v<std::remove_cvref_t<Target>>)
void put(Target&& target, const Args&... args) {
  kufunc::put(Kokkos::DefaultExecutionSpace{}, target, args...);
}

}  // namespace kufunc
