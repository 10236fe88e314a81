#include "print.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace kufunc::cli {
namespace {

// NumPy's default `threshold` and `edgeitems`.
constexpr std::int64_t max_shown_whole = 1000;
constexpr std::int64_t edge_length = 3;

template <class... Arguments>
std::string digits(Arguments... arguments) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), arguments...).ptr};
}

std::string format_value(bool value) { return value ? "True" : "False"; }

std::string format_value(detail::Integer auto value) { return std::to_string(value); }

std::string format_value(std::floating_point auto value) {
  if (std::isnan(value)) return "nan";
  const bool fixed = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  const std::string text =
      digits(value, fixed ? std::chars_format::fixed : std::chars_format::scientific);
  return fixed && text.find('.') == std::string::npos ? text + ".0" : text;
}

std::string format_value(float16 value) {
  double shortest = 0;
  for (int precision = 1; precision <= std::numeric_limits<float16>::max_digits10; ++precision) {
    shortest =
        std::strtod(digits(float{value}, std::chars_format::general, precision).c_str(), nullptr);
    if (float16(shortest) == value) break;
  }
  return format_value(shortest);
}

std::string format_value(detail::Complex auto value) {
  const std::string imag = format_value(value.imag());
  return format_value(value.real()) + (imag.starts_with('-') ? "" : "+") + imag + "j";
}

template <class T>
void append_from(std::string& text, const AnyView<Kokkos::HostSpace>& array, const T* first,
                 int axis) {
  if (axis == array.rank()) {
    text += format_value(*first);
    return;
  }
  const std::int64_t extent = array.extent(axis);
  const bool abridged = array.size() > max_shown_whole && extent > 2 * edge_length;
  const std::string separator = axis + 1 == array.rank()
                                    ? ", "
                                    : ",\n" + std::string(static_cast<std::size_t>(axis) + 1, ' ');
  text += '[';
  for (std::int64_t i = 0; i < extent; ++i) {
    if (i > 0) text += separator;
    if (abridged && i == edge_length) {
      text += "..." + separator;
      i = extent - edge_length;
    }
    append_from(text, array, first + i * array.stride(axis), axis + 1);
  }
  text += ']';
}

}  // namespace

std::string format_array(const AnyView<Kokkos::HostSpace>& array) {
  if (array.size() == 0) return "[]";
  std::string text;
  visit_dtype(array.dtype(), [&]<class T>(std::type_identity<T>) {
    append_from(text, array, static_cast<const T*>(array.data()), 0);
  });
  return text;
}

}  // namespace kufunc::cli
