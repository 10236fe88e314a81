// Calls that only move elements, or nearly so, along each axis of a cube.
#include <kufunc/kufunc.hpp>

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

using Volume = Kokkos::View<float***>;
using Point = Kokkos::Array<int, 3>;

constexpr int edge = cube_side;

/// `Value` computes one element of the result from its index.
template <class Value>
struct PlainVolume {
  Value value;
  Volume result;

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const { result(i, j, k) = value({i, j, k}); }
};

/// `call` writes a result of this shape, and reads as many elements.
template <class Value>
void compare_on(benchmark::State& state, Point shape, const Value& value, const auto& call) {
  const auto fresh = [&] { return Volume("result", shape[0], shape[1], shape[2]); };
  const Volume result = fresh();
  const PlainVolume<Value> plain{value, fresh()};
  const Kokkos::MDRangePolicy<Kokkos::Rank<3>> cells({0, 0, 0}, {shape[0], shape[1], shape[2]});
  compare(state, {.bytes = 2 * bytes_of(result),
                  .kufunc = [&] { call(result); },
                  .plain = [&] { Kokkos::parallel_for("plain", cells, plain); },
                  .agree = [&] { return agree(result, plain.result, 1e-3); }});
}

Point cube_with(int axis, int extent) {
  Point shape{edge, edge, edge};
  shape[axis] = extent;
  return shape;
}

/// Reads a cube at an index that has been changed along one axis.
struct AlongAxis {
  Volume x;
  int axis;

  KOKKOS_FUNCTION float at(Point p, int i) const {
    return x(axis == 0 ? i : p[0], axis == 1 ? i : p[1], axis == 2 ? i : p[2]);
  }
  KOKKOS_FUNCTION int index(Point p) const {
    if (axis == 0) return p[0];
    return axis == 1 ? p[1] : p[2];
  }
};

AlongAxis random_cube(int axis) { return {random_array<Volume>(edge, edge, edge), axis}; }

struct Rolled : AlongAxis {
  int shift;
  KOKKOS_FUNCTION float operator()(Point p) const {
    return at(p, index(p) < shift ? index(p) - shift + edge : index(p) - shift);
  }
};

struct Padded : AlongAxis {
  KOKKOS_FUNCTION float operator()(Point p) const {
    return at(p, Kokkos::min(Kokkos::max(index(p) - 2, 0), edge - 1));
  }
};

struct Differences : AlongAxis {
  KOKKOS_FUNCTION float operator()(Point p) const { return at(p, index(p) + 1) - at(p, index(p)); }
};

struct Concatenated {
  AlongAxis first;
  AlongAxis second;
  KOKKOS_FUNCTION float operator()(Point p) const {
    const int i = first.index(p);
    return i < edge ? first.at(p, i) : second.at(p, i - edge);
  }
};

bool add_rows(int along) {
  const auto add_row = [&](const std::string& name, const auto& body) {
    return add_case("rearrange: " + name + ", axis " + std::to_string(along), body);
  };
  const auto rolling = [=](int shift) {
    return [=](benchmark::State& state) {
      const Rolled plain{random_cube(along), shift};
      compare_on(state, cube_with(along, edge), plain,
                 [&](const Volume& result) { into(result) = roll(plain.x, shift, along); });
    };
  };
  const auto padding = [=](benchmark::State& state) {
    const Padded plain{random_cube(along)};
    compare_on(state, cube_with(along, edge + 4), plain,
               [&](const Volume& result) { into(result) = pad(plain.x, along, 2, 2, Pad::edge); });
  };
  const auto differencing = [=](benchmark::State& state) {
    const Differences plain{random_cube(along)};
    compare_on(state, cube_with(along, edge - 1), plain,
               [&](const Volume& result) { into(result) = diff(plain.x, along); });
  };
  const auto joining = [=](benchmark::State& state) {
    const Concatenated plain{random_cube(along), random_cube(along)};
    compare_on(state, cube_with(along, 2 * edge), plain, [&](const Volume& result) {
      concatenate(plain.first.x, plain.second.x, axis(along), out(result));
    });
  };
  return add_row("roll by 1", rolling(1)) && add_row("roll by half", rolling(edge / 2)) &&
         add_row("pad", padding) && add_row("diff", differencing) &&
         add_row("concatenate", joining);
}

struct SevenPoints {
  Volume x;
  KOKKOS_FUNCTION float operator()(Point p) const {
    const int i = p[0] + 1;
    const int j = p[1] + 1;
    const int k = p[2] + 1;
    return x(i - 1, j, k) + x(i + 1, j, k) + x(i, j - 1, k) + x(i, j + 1, k) + x(i, j, k - 1) +
           x(i, j, k + 1) - 6 * x(i, j, k);
  }
};

void seven_points(benchmark::State& state) {
  const SevenPoints plain{random_array<Volume>(edge, edge, edge)};
  const auto at = [&](int i, int j, int k) {
    const auto moved = [](int by) { return range(1 + by, edge - 1 + by); };
    return lazy(subview(plain.x, moved(i), moved(j), moved(k)));
  };
  compare_on(state, {edge - 2, edge - 2, edge - 2}, plain, [&](const Volume& result) {
    into(result) = at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) +
                   at(0, 0, 1) - 6 * at(0, 0, 0);
  });
}

[[maybe_unused]] const bool rearranging_cases =
    add_rows(0) && add_rows(1) && add_rows(2) &&
    add_case("rearrange: 7-point stencil", seven_points);

}  // namespace
}  // namespace kufunc::perf
