#include "real_format.hpp"

#include <kufunc/scalars/float16.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace kufunc::detail {
namespace {

/// NumPy's default `precision`: the most digits that follow the point in an array.
constexpr int max_fraction_digits = 8;

template <class... Values>
std::string digits_of(Values... values) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), values...).ptr};
}

double rounded_to(DType dtype, double value) {
  if (dtype == DType::float16) return float{float16(value)};
  return dtype == DType::float32 ? static_cast<float>(value) : value;
}

/// The shortest decimal number that rounds to this float16.
double shortest_half(double value) {
  for (int precision = 0;; ++precision) {
    // Above a power of two the gap is wider, so there the nearest candidate may not be the one.
    for (const double candidate : {value, value * (1 + 0x1p-12)}) {
      const std::string text = digits_of(candidate, std::chars_format::scientific, precision);
      double parsed = 0;
      std::from_chars(text.data(), text.data() + text.size(), parsed);
      if (rounded_to(DType::float16, parsed) == value) return parsed;
    }
  }
}

std::string shortest_digits(double value, DType dtype, std::chars_format format) {
  if (dtype == DType::float32) return digits_of(static_cast<float>(value), format);
  return digits_of(dtype == DType::float16 ? shortest_half(value) : value, format);
}

/// From this magnitude on a number is scientific. That of float64 depends on the context.
double positional_limit(DType dtype, double of_float64) {
  if (dtype == DType::float16) return 1e3;
  return dtype == DType::float32 ? 1e6 : of_float64;
}

bool needs_exponents(std::span<const double> values, DType dtype) {
  double smallest = std::numeric_limits<double>::infinity();
  double largest = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    smallest = std::min(smallest, std::abs(value));
    largest = std::max(largest, std::abs(value));
  }
  return largest >= positional_limit(dtype, 1e8) || smallest < rounded_to(dtype, 1e-4) ||
         rounded_to(dtype, largest / smallest) > 1000;
}

std::string special_text(double value, bool shows_plus) {
  const std::string sign = value < 0 ? "-" : std::string(shows_plus ? 1 : 0, '+');
  return sign + (std::isnan(value) ? "nan" : "inf");
}

}  // namespace

std::string real_text(double value, DType dtype, const char* whole_suffix) {
  if (!std::isfinite(value)) return special_text(value, false);
  const double size = std::abs(value);
  if (size != 0 && (size < 1e-4 || size >= positional_limit(dtype, 1e16)))
    return shortest_digits(value, dtype, std::chars_format::scientific);
  const std::string text = shortest_digits(value, dtype, std::chars_format::fixed);
  return text.find('.') == std::string::npos ? text + whole_suffix : text;
}

/// "-1.25e+03" is "-1", "25" and "e+03". The fraction has no trailing zeros.
struct RealFormat::Parts {
  explicit Parts(const std::string& text) {
    const std::size_t end = std::min(text.find('e'), text.size());
    const std::size_t point = std::min(text.find('.'), end);
    whole = text.substr(0, point);
    if (point < end) fraction = text.substr(point + 1, end - point - 1);
    fraction.erase(fraction.find_last_not_of('0') + 1);
    exponent = text.substr(end);
  }

  std::string whole;
  std::string fraction;
  std::string exponent;
};

RealFormat::RealFormat(std::span<const double> values, DType dtype, bool shows_plus)
    : dtype_(dtype), shows_plus_(shows_plus), is_scientific_(needs_exponents(values, dtype)) {
  std::size_t whole_width = 0;
  for (const double value : values) {
    if (std::isfinite(value)) {
      const Parts parts = parts_of(value, 0);
      whole_width = std::max(whole_width, parts.whole.size());
      fraction_width_ = std::max(fraction_width_, parts.fraction.size());
      exponent_width_ = std::max(exponent_width_, parts.exponent.size());
    } else {
      width_ = std::max(width_, special_text(value, shows_plus).size());
    }
  }
  width_ = std::max(width_, whole_width + 1 + fraction_width_ + exponent_width_);
}

RealFormat::Parts RealFormat::parts_of(double value, std::size_t min_digits) const {
  const auto format = is_scientific_ ? std::chars_format::scientific : std::chars_format::fixed;
  Parts parts(shortest_digits(value, dtype_, format));
  const std::size_t count = parts.fraction.size();
  if (count > max_fraction_digits) {
    parts = Parts(digits_of(value, format, max_fraction_digits));
  } else if (count < min_digits) {
    parts = Parts(digits_of(value, format, static_cast<int>(min_digits)));
  }
  if (shows_plus_ && !std::signbit(value)) parts.whole.insert(0, 1, '+');
  return parts;
}

std::string RealFormat::operator()(double value) const {
  std::string text;
  if (std::isfinite(value)) {
    // Scientific numbers all have as many digits as the longest, and others are padded with spaces.
    Parts parts = parts_of(value, is_scientific_ ? fraction_width_ : 0);
    parts.fraction.resize(fraction_width_, is_scientific_ ? '0' : ' ');
    while (parts.exponent.size() < exponent_width_) parts.exponent.insert(2, 1, '0');
    text = parts.whole + '.' + parts.fraction + parts.exponent;
  } else {
    text = special_text(value, shows_plus_);
  }
  return std::string(width_ - std::min(width_, text.size()), ' ') + text;
}

}  // namespace kufunc::detail
