#pragma once

#include <kufunc/backend/constant.hpp>
#include <kufunc/core/require.hpp>
#include <kufunc/views/detail/indexing.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <utility>

// NumPy's basic indexing.
namespace kufunc {
namespace detail {

struct SliceIndex {
  Bound start;
  Bound stop;
  std::int64_t step = 1;
};
struct NewAxis {};
struct Ellipsis {};

template <class T>
concept IntegerIndex = std::convertible_to<T, std::int64_t> && !std::same_as<T, bool>;

template <class T>
concept PairIndex = requires(const T& pair) {
  Bound(pair.first);
  Bound(pair.second);
};

template <class T>
concept SlicingIndex =
    std::same_as<T, SliceIndex> || std::same_as<T, Kokkos::ALL_t> || PairIndex<T>;

template <class... Indices>
inline constexpr int axes_indexed = (int{IntegerIndex<Indices> || SlicingIndex<Indices>} + ... + 0);

template <int Rank, class... Indices>
consteval bool check_subview() {
  constexpr int ellipses = (int{std::same_as<Indices, Ellipsis>} + ... + 0);
  constexpr int new_axes = (int{std::same_as<Indices, NewAxis>} + ... + 0);
  // clang-format off
  KUFUNC_REQUIRE(axes_indexed<Indices...> + ellipses + new_axes == sizeof...(Indices), "subview takes integers, ku::range, Kokkos::pair, Kokkos::ALL, ku::newaxis and ku::ellipsis; ku::take reads at an array of indices.")
  KUFUNC_REQUIRE(ellipses <= 1, "subview takes at most one ku::ellipsis.")
  KUFUNC_REQUIRE(Rank == any_rank || axes_indexed<Indices...> <= Rank, "subview has more indices than the array has axes.")
  return true;
  // clang-format on
}

template <int Rank, class... Indices>
concept ValidSubview = check_subview<Rank, Indices...>();

template <int Rank, class... Indices>
KOKKOS_FUNCTION auto indexed(const Domain<Rank>& domain, const Indices&... indices) {
  constexpr int added =
      ((int{std::same_as<Indices, NewAxis>} - int{IntegerIndex<Indices>}) + ... + 0);
  const int unnamed = domain.rank() - axes_indexed<Indices...>;
  if (unnamed < 0) {
    KUFUNC_THROW_OR_ABORT(throw_too_many_indices(axes_indexed<Indices...>, domain.extents.shape()),
                          "subview has more indices than the array has axes.");
  }
  IndexMap<Rank, rank_plus<Rank, added>> map(domain.rank(), domain.rank() + added);
  int axis = 0;
  int source = 0;
  const auto apply = [&]<class Index>([[maybe_unused]] const Index& index) {
    if constexpr (IntegerIndex<Index>) {
      map.fix("subview", domain, source++, Int64Argument(index).get());
    } else if constexpr (std::same_as<Index, SliceIndex>) {
      map.slice("subview", axis++, domain, source++, index.start, index.stop, index.step);
    } else if constexpr (PairIndex<Index>) {
      map.slice("subview", axis++, domain, source++, index.first, index.second, 1);
    } else if constexpr (std::same_as<Index, NewAxis>) {
      ++axis;
    } else {
      const int count = std::same_as<Index, Ellipsis> ? unnamed : 1;
      for (int i = 0; i < count; ++i) map.keep(axis++, domain, source++);
    }
  };
  (apply(indices), ...);
  if constexpr (!(std::same_as<Indices, Ellipsis> || ...)) apply(Ellipsis{});
  return map;
}

struct Subview {
  KUFUNC_TAKES_HOST_LAMBDAS
  template <Adaptable X, class... Indices>
  KOKKOS_FUNCTION auto operator()(X&& x, Indices... indices) const {
    if constexpr (ValidSubview<IndexingOf<X>::rank, Indices...>)
      return rearrange(static_cast<X&&>(x), indexed(domain_of(x), indices...));
  }
};

}  // namespace detail

/// Python's `start:stop:step`, as an index of `subview`. `std::nullopt` or `{}` leaves a bound
/// open.
KOKKOS_INLINE_FUNCTION detail::SliceIndex range(detail::Bound start, detail::Bound stop,
                                                detail::Int64Argument step = 1) {
  return {start, stop, step.get()};
}

/// Adds an axis of extent 1.
KUFUNC_CONSTANT detail::NewAxis newaxis{};

/// Stands for all the axes that no other index names.
KUFUNC_CONSTANT detail::Ellipsis ellipsis{};

/// `subview(x, indices...)` is NumPy's `x[indices...]`. An integer drops its axis, and axes that
/// have no index are whole. It is an object, so that an unqualified call never finds Kokkos's
/// function.
KUFUNC_CONSTANT detail::Subview subview{};

}  // namespace kufunc
