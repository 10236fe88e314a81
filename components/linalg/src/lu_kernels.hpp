#pragma once

#include <KokkosBatched_Getrf.hpp>
#include <KokkosBatched_Getrs.hpp>

#include "determinant.hpp"

// Kokkos Kernels' recursive factorisation, on one host thread.
namespace kufunc::detail {

template <class T>
using Factors = SliceView<T**, Kokkos::LayoutRight>;

template <class T>
class KernelsLu {
  using Pivots = SliceView<int*, Kokkos::LayoutRight>;

 public:
  template <class A>
  KernelsLu(const A& a, const Factors<T>& work, const Pivots& pivots)
      : factors_(work), pivots_(pivots) {
    for (int i = 0; i < a.extent_int(0); ++i) {
      for (int j = 0; j < a.extent_int(1); ++j) work(i, j) = a(i, j);
    }
    is_singular_ = KokkosBatched::SerialGetrf<KokkosBatched::Algo::Getrf::Unblocked>::invoke(
                       work, pivots) != 0;
  }

  /// The right-hand sides are `read(i, j)`.
  template <class Read, class X>
  void solve(const Read& read, const X& x) const {
    using Getrs = KokkosBatched::SerialGetrs<KokkosBatched::Trans::NoTranspose,
                                             KokkosBatched::Algo::Getrs::Unblocked>;
    for (int j = 0; j < x.extent_int(1); ++j) {
      const auto column = Kokkos::subview(x, Kokkos::ALL, j);
      for (int i = 0; i < x.extent_int(0); ++i)
        column(i) = is_singular_ ? no_answer<T>() : read(i, j);
      if (!is_singular_) Getrs::invoke(factors_, pivots_, column);
    }
  }

  Determinant<T> determinant() const {
    Determinant<T> product;
    for (int k = 0; k < factors_.extent_int(0); ++k)
      product.multiply(factors_(k, k), pivots_(k) != k);
    return product;
  }

 private:
  Factors<T> factors_;
  Pivots pivots_;
  bool is_singular_;
};

/// The same calls as a crew's functors take, with pivots as more scratch.
template <class T>
struct KernelsRoutines {
  template <class... Args>
  KOKKOS_FUNCTION void operator()([[maybe_unused]] Args&... args) const {
    KOKKOS_IF_ON_HOST((run(args...);))
  }

  using In = CoreView<const T, 2>;
  using Out = CoreView<T, 2>;

  static void run(const In& a, const In& b, const Out& x, const Factors<T>& work,
                  const auto& pivots) {
    KernelsLu<T>(a, work, pivots).solve(b, x);
  }
  static void run(const In& a, const Out& x, const Factors<T>& work, const auto& pivots) {
    KernelsLu<T>(a, work, pivots).solve([](int i, int j) { return T(i == j ? 1 : 0); }, x);
  }
  static void run(const In& a, T& value, const Factors<T>& work, const auto& pivots) {
    KernelsLu<T>(a, work, pivots).determinant().give(value);
  }
  static void run(const In& a, T& sign, RealOf<T>& logarithm, const Factors<T>& work,
                  const auto& pivots) {
    KernelsLu<T>(a, work, pivots).determinant().give(sign, logarithm);
  }
};

}  // namespace kufunc::detail
