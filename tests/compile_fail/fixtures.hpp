#pragma once

#include <kufunc/kufunc.hpp>

namespace ku = kufunc;

struct Add {
  template <class T>
  KOKKOS_FUNCTION T operator()(T a, T b) const {
    return a + b;
  }
};

struct Point {
  float x, y;
};

struct Mirror {
  KOKKOS_FUNCTION Point operator()(Point p) const { return {p.y, p.x}; }
};

KUFUNC_CONSTANT auto add = ku::vectorize<float(float, float), double(double, double)>("add", Add{});
KUFUNC_CONSTANT auto mirror = ku::vectorize("mirror", Mirror{});

template <class T>
using Vector = Kokkos::View<T*>;

extern const Kokkos::DefaultExecutionSpace exec;
extern const Vector<float> x;
extern const Vector<short> shorts;
extern const Vector<bool> mask;
extern const Vector<Point> points;
extern const ku::AnyView<> untyped;
