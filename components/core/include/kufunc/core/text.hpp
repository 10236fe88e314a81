#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace kufunc::detail {

inline void append(std::string& text, std::string_view part) { text += part; }
inline void append(std::string& text, std::integral auto part) { text += std::to_string(part); }

template <class T>
  requires requires(const T& part) { to_string(part); }
void append(std::string& text, const T& part) {
  text += to_string(part);
}

/// Joins strings, integers, shapes and dtypes into a message.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

/// Formats as "1 input" or "2 inputs".
inline std::string counted(std::size_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

/// Lists `items` as "a, b, c".
template <class Range>
std::string comma_separated(const Range& items) {
  std::string text;
  for (const auto& item : items) {
    if (!text.empty()) text += ", ";
    append(text, item);
  }
  return text;
}

}  // namespace kufunc::detail
