#include <kufunc/algorithms/histogram.hpp>
#include <kufunc/algorithms/quantile.hpp>
#include <kufunc/core/text.hpp>

#include <cmath>
#include <sstream>

namespace kufunc::detail {
namespace {

std::string spelled(double number) {
  std::ostringstream text;
  text << number;
  return text.str();
}

}  // namespace

void check_quantiles(std::span<const double> quantiles) {
  for (const double q : quantiles) {
    if (std::isnan(q) || q < 0 || q > 1)
      throw ValueError(concat("quantile: ", spelled(q), " is not within [0, 1]"));
  }
}

void check_bin_count(std::string_view name, std::int64_t bins, std::int64_t least) {
  if (bins < least)
    throw ValueError(concat(name, ": it needs at least ", least, " bins, and was given ", bins));
  check_shape(name, {bins});
}

void check_bin_range(double low, double high) {
  if (std::isfinite(high - low) && low <= high) return;
  throw ValueError(concat("histogram: the range from ", spelled(low), " to ", spelled(high),
                          " must be finite, and must not fall"));
}

void check_bin_edges(std::span<const double> edges) {
  if (edges.empty()) throw ValueError("histogram: there are no edges");
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (std::isnan(edges[i]) || (i > 0 && edges[i] < edges[i - 1]))
      throw ValueError(
          concat("histogram: the edges must rise, but edge ", i, " is ", spelled(edges[i])));
  }
}

void throw_narrow_bins(std::int64_t bins, double low, double high) {
  throw ValueError(concat("histogram: the elements' type cannot tell apart the edges of ", bins,
                          " bins from ", spelled(low), " to ", spelled(high)));
}

}  // namespace kufunc::detail
