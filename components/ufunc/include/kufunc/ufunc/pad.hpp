#pragma once

#include <kufunc/ufunc/lazy_sources.hpp>

#include <cstdint>

// Lazy operands that continue an array beyond the ends of an axis.
namespace kufunc {

/// How `pad` continues `a b c`, as in NumPy.
enum class Pad : std::uint8_t {
  edge,       ///< `a a | a b c | c c`
  wrap,       ///< `b c | a b c | a b`
  reflect,    ///< `c b | a b c | b a`
  symmetric,  ///< `b a | a b c | c b`
};

namespace detail {

[[noreturn]] void throw_bad_padding(std::int64_t before, std::int64_t after);
[[noreturn]] void throw_nothing_to_repeat(int axis, const Shape& shape);

template <class X>
consteval bool check_shiftable() {
  KUFUNC_REQUIRE(ArrayOperand<X> && hints_of<X>.rank_or_any() != 0,
                 "roll and pad take a View or a lazy operand with at least one axis.")
  return true;
}

template <class X>
concept Shiftable = LazyInputs<X> && check_shiftable<X>();

KOKKOS_INLINE_FUNCTION ShiftedIndex shifted_index(std::int64_t shift, std::int64_t extent,
                                                  Pad mode) {
  const std::int64_t mirror = mode == Pad::reflect ? 2 * extent - 2 : 2 * extent - 1;
  if (mode == Pad::edge) return {{}, shift, extent, 0, mirror};
  const std::int64_t period = mode == Pad::wrap ? extent : mirror + int{mode == Pad::symmetric};
  return {{}, shift, extent, period, mirror};
}

/// `x` read through `locator` along an axis that gets the extent `length`. A `fill` takes the place
/// of all that lies beyond the ends.
template <class Node, class T, ResultHints Hints, class... Fill>
KOKKOS_FUNCTION auto make_shifted(const Name& name, const Lazy<Node, TypeList<T>, Hints>& x,
                                  int axis, std::int64_t length, const ShiftedIndex& locator,
                                  const Fill&... fill) {
  constexpr int rank = Indexing<Lazy<Node, TypeList<T>, Hints>>::rank;
  AxisValues<rank> extents(x.rank(), 1);
  extents[axis] = length;
  using Gather = GatherNode<ShiftedIndex, Node, rank == 1>;
  using Root = std::conditional_t<sizeof...(Fill) == 0, Gather, FilledNode<T, Gather>>;
  return LazyAccess::make<Lazy<Root, TypeList<T>, Hints>>(
      name, [&](CollectorFor<Root, Hints>& collector) {
        collector.add(counting_leaf(extents), &name, {});
        collector.add(as_tables(LazyAccess::leaves(x), axis_values(axis)), &name, {});
        return Root{Gather{locator, LazyAccess::node(x)},
                    collector.template scalar<T>(fill, {Role::input, 4})...};
      });
}

}  // namespace detail

/// Moves each element `shift` places up an axis. Those that pass one end come back at the other.
KUFUNC_TAKES_HOST_LAMBDAS
template <class X>
KOKKOS_FUNCTION auto roll(X&& x, detail::Int64Argument shift, detail::Int64Argument axis) {
  if constexpr (detail::Shiftable<detail::LazyInputOf<X>>) {
    const auto source = lazy(static_cast<X&&>(x));
    const int at = detail::axis_of("roll", axis.get(), source.rank());
    const std::int64_t extent = source.extent(at);
    return detail::make_shifted(
        detail::Name::of("roll"), source, at, extent,
        detail::shifted_index(extent == 0 ? 0 : shift.get() % extent, extent, Pad::wrap));
  }
}

/// Adds elements before and after those along an axis. `mode` is a `Pad`, or a scalar that is
/// converted to the element type.
KUFUNC_TAKES_HOST_LAMBDAS
template <class X, class Mode>
KOKKOS_FUNCTION auto pad(X&& x, detail::Int64Argument axis, detail::Int64Argument before,
                         detail::Int64Argument after, const Mode& mode) {
  static_assert(detail::ScalarOperand<Mode>, "kufunc: the mode of pad is a ku::Pad or a scalar.");
  if constexpr (detail::Shiftable<detail::LazyInputOf<X>> && detail::ScalarOperand<Mode>) {
    const auto source = lazy(static_cast<X&&>(x));
    const int at = detail::axis_of("pad", axis.get(), source.rank());
    if (Kokkos::min(before.get(), after.get()) < 0 ||
        Kokkos::max(before.get(), after.get()) > std::int64_t{max_elements}) {
      KUFUNC_THROW_OR_ABORT(detail::throw_bad_padding(before.get(), after.get()),
                            "the widths of pad must be from 0 to 2^48.");
    }
    const std::int64_t extent = source.extent(at);
    const std::int64_t length = before.get() + extent + after.get();
    const auto name = detail::Name::of("pad");
    if constexpr (std::same_as<Mode, Pad>) {
      if (extent == 0 && length > 0) {
        KUFUNC_THROW_OR_ABORT(detail::throw_nothing_to_repeat(at, source.shape()),
                              "only a scalar can pad an empty axis.");
      }
      return detail::make_shifted(name, source, at, length,
                                  detail::shifted_index(before.get(), extent, mode));
    } else {
      return detail::make_shifted(name, source, at, length,
                                  detail::shifted_index(before.get(), extent, Pad::edge), mode);
    }
  }
}

}  // namespace kufunc
