#pragma once

#include <kufunc/backend/atomic_update.hpp>
#include <kufunc/backend/copy_bits.hpp>
#include <kufunc/backend/hints.hpp>
#include <kufunc/device/warp.hpp>
#include <kufunc/engine/reduce/fold.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// Folds one row of elements inside a kernel. `accumulate(partial, i)` adds element i, if it is
// selected.
namespace kufunc::detail {

/// Elements `first`, `first + step` and so on, below `end`. They are added in nested blocks of 32,
/// so that rounding errors grow with the logarithm of their number, up to 2^25.
template <Fold F, class Accumulate>
KOKKOS_FORCEINLINE_FUNCTION Partial<typename F::Accumulator> add_in_blocks(
    const F& fold, std::int64_t first, std::int64_t end, std::int64_t step,
    const Accumulate& accumulate) {
  constexpr int levels = 4;
  constexpr int bits = 5;
  Kokkos::Array<Partial<typename F::Accumulator>, levels> totals{};
  KUFUNC_DO_NOT_UNROLL
  for (unsigned blocks = 1;; ++blocks) {
    Partial<typename F::Accumulator> acc;
    const std::int64_t stop = Kokkos::min(first + (step << bits), end);
    for (; first < stop; first += step) accumulate(acc, first);
    const bool is_last = first >= end;
    // Most rows are one block, and are short enough for the rest to count.
    if (is_last && blocks == 1) return acc;
    KUFUNC_UNROLL
    for (int level = 0; level < levels; ++level) {
      totals[level].merge(fold, acc);
      const bool is_full = is_last || blocks % (1U << bits * (level + 1)) == 0;
      acc = {totals[level].slot, is_full && totals[level].is_set};
      totals[level].is_set = totals[level].is_set && (!is_full || level + 1 == levels);
    }
    if (is_last) return totals[levels - 1];
  }
}

/// A Fold as one of Kokkos's reducers. A host's team keeps values in a buffer that is aligned only
/// for built-in types, so an accumulator that needs more travels as bytes.
template <Fold F>
struct PartialReducer {
  using Total = Partial<typename F::Accumulator>;
  static constexpr bool as_bytes = alignof(Total) > alignof(std::max_align_t);

  using reducer = PartialReducer;
  using value_type = std::conditional_t<as_bytes, RawBytes<sizeof(Total), alignof(double)>, Total>;
  using result_view_type = Kokkos::View<value_type, Kokkos::AnonymousSpace>;

  KOKKOS_FUNCTION void join(value_type& acc, const value_type& more) const {
    if constexpr (as_bytes) {
      auto both = copy_bits<Total>(acc);
      both.merge(fold, copy_bits<Total>(more));
      acc = copy_bits<value_type>(both);
    } else {
      acc.merge(fold, more);
    }
  }
  KOKKOS_FUNCTION void init(value_type& acc) const { acc = {}; }
  KOKKOS_FUNCTION value_type& reference() const { return *total; }
  KOKKOS_FUNCTION result_view_type view() const { return result_view_type(total); }
  KOKKOS_FUNCTION bool references_scalar() const { return true; }

  F fold;
  value_type* total;
};

/// Every lane of a full warp gets the sum. This takes a fraction of the instructions of Kokkos's
/// reduction, which prepares for several warps.
template <Fold F>
KOKKOS_FORCEINLINE_FUNCTION Partial<typename F::Accumulator> add_in_warp(
    const F& fold, Partial<typename F::Accumulator> acc) {
  if (warp::all(acc.is_set)) {
    auto sum = acc.value();
    for (int distance = 1; distance < warp::size; distance *= 2)
      sum = fold(sum, warp::shfl_xor(sum, distance));
    return {warp::shfl(sum, 0), true};
  }
  KUFUNC_DO_NOT_UNROLL
  for (int distance = 1; distance < warp::size; distance *= 2)
    acc.merge(fold, warp::shfl_xor(acc, distance));
  return warp::shfl(acc, 0);
}

/// Adds the calling thread's share of a team's elements.
template <class Team, Fold F, class Accumulate>
KOKKOS_FORCEINLINE_FUNCTION Partial<typename F::Accumulator> add_share(
    const Team& team, const F& fold, std::int64_t count, const Accumulate& accumulate) {
  // A device's threads read best side by side, and a host's apart.
  KOKKOS_IF_ON_DEVICE(
      (return add_in_blocks(fold, team.team_rank(), count, team.team_size(), accumulate);))
  KOKKOS_IF_ON_HOST((const auto start = [&](int rank) { return count * rank / team.team_size(); };
                     return add_in_blocks(fold, start(team.team_rank()),
                                          start(team.team_rank() + 1), 1, accumulate);))
}

/// Every thread of the team gets the sum of their shares. `IsTuned` asks for speed rather than
/// short code.
template <bool IsTuned = false, class Team, Fold F>
KOKKOS_FORCEINLINE_FUNCTION Partial<typename F::Accumulator> add_in_team(
    const Team& team, const F& fold, const Partial<typename F::Accumulator>& share) {
  static_assert(sizeof(typename F::Accumulator) <= 256,
                "kufunc: a team reduces elements of at most 256 bytes.");
  if constexpr (IsTuned) {
    if (team.team_size() == warp::size && intrinsics::threads_in_team(team) == warp::size)
      return add_in_warp(fold, share);
  }
  if constexpr (PartialReducer<F>::as_bytes) {
    auto bytes = copy_bits<typename PartialReducer<F>::value_type>(share);
    team.team_reduce(PartialReducer<F>{fold, &bytes});
    return copy_bits<Partial<typename F::Accumulator>>(bytes);
  } else {
    auto acc = share;
    team.team_reduce(PartialReducer<F>{fold, &acc});
    return acc;
  }
}

}  // namespace kufunc::detail
