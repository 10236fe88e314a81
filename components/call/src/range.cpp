#include <kufunc/call/leaves.hpp>
#include <kufunc/core/text.hpp>

#include <cmath>

namespace kufunc::detail {

std::int64_t count_range(std::int64_t start, std::int64_t stop, std::int64_t step) {
  if (step == 0) throw ValueError("arange: the step is 0");
  if (step > 0 ? stop <= start : stop >= start) return 0;
  // Unsigned, since the distance may exceed 2^63.
  const auto toward_stop = [&](std::uint64_t x) { return step > 0 ? x : 0 - x; };
  const std::uint64_t distance =
      toward_stop(static_cast<std::uint64_t>(stop) - static_cast<std::uint64_t>(start));
  const std::uint64_t count = (distance - 1) / toward_stop(static_cast<std::uint64_t>(step)) + 1;
  if (count > max_elements)
    throw ShapeError(concat("arange: ", count, " elements are more than 2^48"));
  return as_signed(count);
}

std::int64_t count_range(double start, double stop, double step) {
  if (step == 0) throw ValueError("arange: the step is 0");
  const double steps = (stop - start) / step;
  if (std::isnan(steps)) throw ValueError("arange: (stop - start) / step is NaN");
  // A quotient that underflows still leaves room for the start.
  if (steps == 0) return stop != start && !std::signbit(steps) ? 1 : 0;
  if (steps > static_cast<double>(max_elements))
    throw ShapeError("arange: there are more than 2^48 elements");
  return steps < 0 ? 0 : static_cast<std::int64_t>(std::ceil(steps));
}

}  // namespace kufunc::detail
