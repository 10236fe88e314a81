#include "number.hpp"

#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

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

std::optional<ParsedNumber> parse_inexact(std::string_view text) {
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

/// Reads a number that is known to be well formed, if it is a decimal or hexadecimal integer.
std::optional<ParsedNumber> parse_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  std::string_view digits = text.substr(negative || text.starts_with('+') ? 1 : 0);
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  if (hexadecimal) digits.remove_prefix(2);

  std::uint64_t size = 0;
  const auto [end, fault] =
      std::from_chars(digits.data(), digits.data() + digits.size(), size, hexadecimal ? 16 : 10);
  if (end != digits.data() + digits.size()) return std::nullopt;
  constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
  if (fault != std::errc{} || (negative && size > sign_bit)) {
    throw OverflowError(detail::concat("the integer ", text, " does not fit 64 bits; write ", text,
                                       ".0 for a real number"));
  }
  if (!negative && size >= sign_bit) return size;
  return static_cast<std::int64_t>(negative ? 0 - size : size);
}

}  // namespace

std::optional<ParsedNumber> parse_number(std::string_view text) {
  if (text == "true" || text == "True") return true;
  if (text == "false" || text == "False") return false;
  const auto inexact = parse_inexact(text);
  if (!inexact) return std::nullopt;
  return parse_integer(text).value_or(*inexact);
}

bool looks_like_number(std::string_view text) { return parse_inexact(text).has_value(); }

}  // namespace kufunc::cli
