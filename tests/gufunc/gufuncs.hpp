#pragma once

#include <kufunc/registry/registry.hpp>
#include <kufunc/ufunc/guvectorize.hpp>
#include <kufunc/views/adaptors.hpp>

#include <set>
#include <string>
#include <vector>

// The gufuncs that several files call.
namespace kufunc::test {

using Ints = std::vector<int>;
using Doubles = std::vector<double>;
using Shapes = std::vector<Shape>;
using Strategies = std::set<std::string>;

struct Dot {
  template <class A, class B, class T>
  KOKKOS_FUNCTION void operator()(A a, B b, T& sum) const {
    sum = 0;
    for (int i = 0; i < a.extent_int(0); ++i) sum += a(i) * b(i);
  }
};

struct Cross {
  template <class A, class B, class C>
  KOKKOS_FUNCTION void operator()(A a, B b, C c) const {
    static_assert(A::static_extent(0) == 3 && C::static_extent(0) == 3);
    static_assert(std::is_const_v<typename A::value_type> && A::memory_traits::is_unmanaged);
    for (int i = 0; i < 3; ++i)
      c(i) = a((i + 1) % 3) * b((i + 2) % 3) - a((i + 2) % 3) * b((i + 1) % 3);
  }
};

struct Differences {
  KOKKOS_FUNCTION void operator()(const CoreView<const int, 1>& x,
                                  const CoreView<int, 1>& steps) const {
    for (int i = 0; i < steps.extent_int(0); ++i) steps(i) = x(i + 1) - x(i);
  }
};

struct Powers {
  KOKKOS_FUNCTION void operator()(int base, const CoreView<int, 1>& result) const {
    for (int i = 0; i < result.extent_int(0); ++i) result(i) = i == 0 ? 1 : result(i - 1) * base;
  }
};

struct CountAndMean {
  KOKKOS_FUNCTION void operator()(const CoreView<const int, 1>& x, int& count, double& mean) const {
    count = x.extent_int(0);
    mean = 0;
    for (int i = 0; i < count; ++i) mean += x(i);
    if (count > 0) mean /= count;
  }
};

struct AddTo {
  template <class X, class Total>
  KOKKOS_FUNCTION void operator()(const X& x, Total& total) const {
    for (int i = 0; i < x.extent_int(0); ++i) total(i) += x(i);
  }
};

KUFUNC_CONSTANT auto inner =
    guvectorize<"(n),(n)->()", void(int, int, int&), void(double, double, double&)>("inner", Dot{});
KUFUNC_CONSTANT auto cross = guvectorize<"(3),(3)->(3)", void(int, int, int&)>("cross", Cross{});
KUFUNC_CONSTANT auto differences =
    guvectorize<"(n)->(n-1)", void(int, int&)>("differences", Differences{});
KUFUNC_CONSTANT auto powers = guvectorize<"()->(p)", void(int, int&)>("powers", Powers{});
KUFUNC_CONSTANT auto count_and_mean =
    guvectorize<"(n)->(),()", void(int, int&, double&)>("count_and_mean", CountAndMean{});
KUFUNC_CONSTANT auto add_to =
    guvectorize<"(n)->(n)", void(int, inout<int>), void(double, inout<double>)>("add_to", AddTo{});

/// A gufunc as a registry has it. Its calls cost the compiler little, whatever their arguments.
template <class Space, class Function>
AnyUfunc<Space> entry_of(const Function& function) {
  return Registry<Space>().add(function).at(function.name());
}

}  // namespace kufunc::test
