#pragma once

#include <kufunc/algorithms/detail/sort_order.hpp>
#include <kufunc/math/detail/weighted_mean.hpp>

#include <cstddef>
#include <cstdint>

// The lazy nodes of `searchsorted` and `interp`, which read tables at positions that they find.
namespace kufunc::detail {

/// The locator of a gather whose parent gives it each position.
struct GivenIndex {
  using Leaves = TypeList<>;
  static constexpr LeafUsage usage{};
  static constexpr unsigned traits = 0;
  static constexpr int axes = 1;
};

/// Branch 0 gives the value to look up, and the others are gathers from tables of one length.
template <class X, class... Tables>
struct LookupNode : Branches<X, Tables...> {
  using Parent = Branches<X, Tables...>;
  static constexpr unsigned traits = Parent::traits & ~unsigned{has_batches | has_shifts};

  std::int64_t length;

  template <class T, std::size_t First, std::size_t I, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION T entry(const Loaded& leaves, std::int64_t position) const {
    const auto& table = get<I>(this->nodes);
    return convert<T>(table.inner.template value<0>(
        table.template load_at<First + Parent::template offset<I>>(leaves, tuple_of(position))));
  }

  template <std::size_t First, class Loaded, class Fault>
  KOKKOS_FORCEINLINE_FUNCTION bool check(const Loaded& leaves, Fault* fault) const {
    return check_branch<First, 0>(*this, leaves, fault);
  }

  template <std::size_t Held, int Level, class Binding>
  KOKKOS_FUNCTION void attach(const Binding& binding) {
    attach_branches<Held, Level>(*this, binding);
  }
};

/// It compares in the type `T`.
template <class T, bool IsRight, class Lookup>
struct SearchNode : Lookup {
  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t value(const Loaded& leaves) const {
    const T x = convert<T>(this->template branch<First, 0>(leaves));
    return count_leading(this->length, [&](std::int64_t i) {
      const T entry = this->template entry<T, First, 1>(leaves, i);
      return IsRight ? !sorts_before(x, entry) : sorts_before(entry, x);
    });
  }
};

/// NumPy's formula, which also gives a number between infinite entries where it can.
KOKKOS_FORCEINLINE_FUNCTION double interpolated(double x, double x0, double x1, double y0,
                                                double y1) {
  const double slope = ieee::divide(y1 - y0, x1 - x0);
  const double from_left = unfused_product(slope, x - x0) + y0;
  if (!is_nan(from_left)) return from_left;
  const double from_right = unfused_product(slope, x - x1) + y1;
  return is_nan(from_right) && is_equal(y0, y1) ? y0 : from_right;
}

/// `T` is double or complex.
template <class T, class Lookup>
struct InterpolationNode : Lookup {
  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION T value(const Loaded& leaves) const {
    const auto x = convert<double>(this->template branch<First, 0>(leaves));
    const auto xp = [&](std::int64_t i) {
      return this->template entry<double, First, 1>(leaves, i);
    };
    const auto fp = [&](std::int64_t i) { return this->template entry<T, First, 2>(leaves, i); };
    if (is_nan(x) && this->length > 1) return x;
    const std::int64_t next =
        count_leading(this->length, [&](std::int64_t i) { return is_less_or_equal(xp(i), x); });
    const std::int64_t last = next == 0 ? 0 : next - 1;
    if (next == 0 || next == this->length || is_equal(xp(last), x)) return fp(last);
    if constexpr (Complex<T>) {
      return {interpolated(x, xp(last), xp(next), fp(last).real(), fp(next).real()),
              interpolated(x, xp(last), xp(next), fp(last).imag(), fp(next).imag())};
    } else {
      return interpolated(x, xp(last), xp(next), fp(last), fp(next));
    }
  }
};

}  // namespace kufunc::detail
