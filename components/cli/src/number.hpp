#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace kufunc::cli {

using ParsedNumber = std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>>;

/// Reads a number as Python writes it, or gives nothing if the text is none. Throws OverflowError
/// for an integer beyond 64 bits.
std::optional<ParsedNumber> parse_number(std::string_view text);

bool looks_like_number(std::string_view text);

}  // namespace kufunc::cli
