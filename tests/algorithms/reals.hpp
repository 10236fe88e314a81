#pragma once

#include <kufunc/kufunc.hpp>

#include <catch2/catch_message.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/arrays.hpp"
#include "support/random.hpp"

namespace kufunc::test {

inline constexpr double quiet_nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double endless = std::numeric_limits<double>::infinity();
using Indices = std::vector<std::int64_t>;
using Reals = std::vector<double>;

template <class V>
using ResultElement = typename V::value_type;

template <class V>
bool holds(const V& result, const Reals& expected, double tolerance = 1e-15) {
  const auto found = read_back(result);
  UNSCOPED_INFO(print(result));
  return std::ranges::equal(found, expected, [&](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= tolerance * std::abs(b);
  });
}

/// Many ties, and every kind of value whose order is special.
inline Reals awkward_reals(Random& random, std::int64_t count) {
  constexpr std::array special{0., -0., endless, -endless, quiet_nan, -quiet_nan, 1., -1.};
  const std::int64_t spread = random.pick(std::array{3, 1000, 1 << 22});
  Reals values(static_cast<std::size_t>(count));
  for (double& value : values) {
    value = random.one_in(5) ? random.pick(special)
                             : static_cast<double>(random.between(-spread, spread)) / 4;
  }
  return values;
}

/// NumPy's order.
inline bool comes_first(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

}  // namespace kufunc::test
