#pragma once

#include <kufunc/engine/slices/run_slices.hpp>
#include <kufunc/products/detail/product.hpp>

// Products that are small enough for one thread, as an ordinary gufunc's functor.
namespace kufunc::detail {

/// With static extents its loops unroll, and the operands stay in registers.
struct SmallProduct {
  bool conjugates_a = false;

  template <class A, class B, class C>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const A& a, const B& b, C& c) const {
    constexpr bool has_rows = A::rank() == 2;
    constexpr bool has_columns = B::rank() == 2;
    using T = A::non_const_value_type;
    for (int i = 0; i < (has_rows ? a.extent_int(0) : 1); ++i) {
      for (int j = 0; j < (has_columns ? b.extent_int(1) : 1); ++j) {
        ProductSum<T> sum{};
        for (int k = 0; k < b.extent_int(0); ++k) {
          sum += as_factor(at<has_rows, true>(a, i, k), conjugates_a) *
                 as_factor(at<true, has_columns>(b, k, j));
        }
        at<has_rows, has_columns>(c, i, j) = convert<T>(sum);
      }
    }
  }

  template <bool HasRows, bool HasColumns, class Operand>
  KOKKOS_FORCEINLINE_FUNCTION static auto& at(Operand& x, [[maybe_unused]] int i,
                                              [[maybe_unused]] int j) {
    if constexpr (HasRows && HasColumns) {
      return x(i, j);
    } else if constexpr (HasRows || HasColumns) {
      return x(HasRows ? i : j);
    } else {
      return x;
    }
  }
};

template <class T, int Rank, int Side>
using SquareCore =
    std::conditional_t<Rank == 0, Core<T>,
                       std::conditional_t<Rank == 1, Core<T, Side>, Core<T, Side, Side>>>;

/// Every extent is `Side`, which may be `dynamic_extent`.
template <class T, int RankA, int RankB, int Side>
using SmallOperands = TypeList<SquareCore<const T, RankA, Side>, SquareCore<const T, RankB, Side>,
                               SquareCore<T, RankA + RankB - 2, Side>>;

}  // namespace kufunc::detail
