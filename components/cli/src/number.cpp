#include "number.hpp"

#include <kufunc/views/detail/text.hpp>
#include <kufunc/views/errors.hpp>

#include <cctype>
#include <charconv>
#include <cstdlib>
#include <string>

namespace kufunc::cli {
namespace {

/// Takes a real number off the front of `text`. Unlike `from_chars`, `strtod` reads a plus sign,
/// and rounds 1e999 to infinity.
std::optional<double> take_real(std::string_view& text) {
  if (text.empty() || std::isspace(static_cast<unsigned char>(text.front())) != 0)
    return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  if (end == terminated.c_str()) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - terminated.c_str()));
  return value;
}

std::optional<Number> parse_inexact(std::string_view text) {
  if (text.starts_with('(') && text.ends_with("j)")) text = text.substr(1, text.size() - 2);
  const auto first = take_real(text);
  if (!first) return std::nullopt;
  if (text.empty()) return *first;
  if (text == "j") return std::complex(0., *first);
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  const auto second = take_real(text);
  if (!second || text != "j") return std::nullopt;
  return std::complex(*first, *second);
}

template <class Integer>
std::optional<Number> parse_integer(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Integer value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{})
    return std::nullopt;
  return value;
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) {
  if (text == "true" || text == "True") return true;
  if (text == "false" || text == "False") return false;
  const auto inexact = parse_inexact(text);
  if (!inexact || text.find_first_not_of("+-0123456789") != std::string_view::npos) return inexact;
  if (const auto integer = parse_integer<std::int64_t>(text)) return integer;
  if (const auto integer = parse_integer<std::uint64_t>(text)) return integer;
  throw OverflowError(detail::concat("the integer ", text, " does not fit 64 bits; write ", text,
                                     ".0 for a real number"));
}

bool looks_like_number(std::string_view text) { return parse_inexact(text).has_value(); }

}  // namespace kufunc::cli
