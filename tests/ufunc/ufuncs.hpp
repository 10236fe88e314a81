#pragma once

#include <kufunc/kufunc.hpp>

#include <cstdint>
#include <vector>

// The ufuncs that several files call.
namespace ku = kufunc;

namespace kufunc::test {

using Ints = std::vector<int>;
using Floats = std::vector<float>;
using Doubles = std::vector<double>;

struct Plus {
  template <class T>
  KOKKOS_FUNCTION T operator()(T a, T b) const {
    return static_cast<T>(a + b);
  }
};

struct Times {
  template <class T>
  KOKKOS_FUNCTION T operator()(T a, T b) const {
    return static_cast<T>(a * b);
  }
};

/// Rounds toward minus infinity, as Python does.
struct DivMod {
  KOKKOS_FUNCTION void operator()(int a, int b, int& quotient, int& remainder) const {
    quotient = a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    remainder = a - quotient * b;
  }
};

KUFUNC_CONSTANT auto plus = vectorize<std::int8_t(std::int8_t, std::int8_t), int(int, int),
                                      float(float, float), double(double, double)>("plus", Plus{});
KUFUNC_CONSTANT auto times =
    vectorize<int(int, int), float(float, float), double(double, double)>("times", Times{});
KUFUNC_CONSTANT auto div_mod = vectorize<void(int, int, int&, int&)>("div_mod", DivMod{});

}  // namespace kufunc::test
