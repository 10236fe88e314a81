#pragma once

#include <kufunc/algorithms/detail/selection.hpp>
#include <kufunc/math/reductions.hpp>

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

namespace kufunc {
namespace detail {

/// From a row-major number to its index along each axis.
template <int Rank>
struct Unravel : PureFunctor {
  AxisValues<Rank> extents;

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t flat, Indices&... indices) const {
    std::int64_t* const each[]{&indices...};
    KUFUNC_UNROLL
    for (int axis = Rank - 1; axis > 0; --axis) {
      // An empty shape has no valid index, but one that is masked or unchecked must not trap.
      const std::int64_t extent = Kokkos::max(extents[axis], std::int64_t{1});
      *each[axis] = flat % extent;
      flat /= extent;
    }
    *each[0] = flat;
  }
};

/// It is no alias, because nvcc would then expand a pack of these as the dots of a C function.
template <int>
struct IndexResult : std::type_identity<std::int64_t&> {};

template <class Flat, int Rank, int... Axis>
KOKKOS_FUNCTION auto unravelled(const Name& name, const Flat& flat, const AxisValues<Rank>& extents,
                                std::integer_sequence<int, Axis...> /*axes*/) {
  return make_step<LoopTypes<void(std::int64_t, typename IndexResult<Axis>::type...)>,
                   hints_of<Flat>>(name, Unravel<Rank>{{}, extents}, tuple_of(&flat));
}

template <class Args>
consteval bool check_nonzero() {
  if constexpr (check_algorithm<Method::whole, Args>()) {
    KUFUNC_REQUIRE((Args::Inputs::size == 1 && ArrayOperand<InputAt<Args, 0>> &&
                    Builtin<ValueOf<InputAt<Args, 0>>>),
                   "this function takes one array of numbers.")
    return true;
  }
  return false;
}

/// Returns `use(positions)`, which are the row-major numbers of the elements that are not 0.
template <class Args, class X>
auto with_nonzero(std::string_view name, const Args& args, const X& x, const auto& use) {
  using Space = Args::Space;
  const PackedFlags flags = pack_flags(name, args, x);
  const Temporary<std::int64_t, Space> positions(*args.exec,
                                                 fetch(name, *args.exec, count_of<Space>(flags)));
  flags.write_positions(positions.data());
  return use(positions.vector());
}

template <class Args, class X, std::size_t... Axis>
auto nonzero_along(const Args& args, const X& x, std::index_sequence<Axis...> /*axes*/) {
  constexpr int rank = sizeof...(Axis);
  return with_nonzero("nonzero", args, x, [&](const auto& positions) {
    const auto indices =
        unravelled(Name::of("nonzero"), positions, AxisValues<rank>(shape_of_operand(x)),
                   std::make_integer_sequence<int, rank>{});
    std::tuple results{(static_cast<void>(Axis),
                        destination<std::int64_t, 1, X>("nonzero", args, positions.shape()))...};
    store_all("nonzero", with_input(args, indices), indices, std::get<Axis>(results)...);
    return results;
  });
}

}  // namespace detail

/// `flatnonzero([exec,] x)` gives the row-major numbers of the elements that are not 0. It waits.
template <class... Args>
auto flatnonzero(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        if constexpr (detail::check_nonzero<Sorted>()) {
          return detail::with_nonzero("flatnonzero", sorted, sorted.template input<0>(),
                                      [&](const auto& positions) {
                                        return detail::deliver<detail::InputAt<Sorted, 0>>(
                                            "flatnonzero", sorted, positions);
                                      });
        }
      },
      args...);
}

/// The same as a tuple, with the indices along each axis.
template <class... Args>
auto nonzero(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        if constexpr (detail::check_nonzero<Sorted>()) {
          constexpr int rank = detail::static_rank<detail::InputAt<Sorted, 0>>;
          static_assert(rank > 0,
                        "kufunc: this function needs arrays that have at least one axis.");
          return detail::nonzero_along(sorted, sorted.template input<0>(),
                                       std::make_index_sequence<rank>{});
        }
      },
      args...);
}

/// `count_nonzero([exec,] x, options...)` takes the options of `sum`, and does not wait.
template <class... Args>
auto count_nonzero(const Args&... args) {
  return detail::with_arguments(
      [](const auto& sorted) {
        const auto flags = lazy(sorted.template input<0>()).template astype<bool>();
        return detail::call_as<detail::Method::reduce>("count_nonzero", add,
                                                       detail::with_input(sorted, flags));
      },
      args...);
}

/// From row-major numbers to indices, as a lazy operand with one result for each extent. The call
/// that uses it checks that the numbers lie within the shape.
template <class Flat, std::convertible_to<std::int64_t>... Extents>
auto unravel_index(Flat&& flat, Extents... extents) {
  static_assert(
      detail::Integer<detail::ValueOf<detail::LazyInputOf<Flat>>> && sizeof...(Extents) > 0,
      "kufunc: unravel_index takes integers, and then at least one extent.");
  const auto name = detail::Name::of("unravel_index");
  const auto listed = detail::axis_values(extents...);
  detail::check_shape(name.view(), listed.shape());
  return detail::unravelled(
      name,
      detail::checked_below(name, detail::as_lazy_input(static_cast<Flat&&>(flat)),
                            element_count(listed.shape())),
      listed, std::make_integer_sequence<int, sizeof...(Extents)>{});
}

}  // namespace kufunc
