#pragma once

#include <kufunc/kufunc.hpp>

#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "support/arrays.hpp"

// What the code from extract.cmake calls.
namespace docs {

namespace ku = kufunc;

/// The fragments that this run has not reached.
inline std::set<std::string>& uncovered() {
  static std::set<std::string> fragments{
#include "fragments.list"
  };
  return fragments;
}

inline bool cover(const std::string& fragment) { return uncovered().erase(fragment) > 0; }

/// Six digits, so that a page need not spell out a rounding error.
inline std::string show_number(double x) {
  std::ostringstream text;
  text << x;
  return text.str();
}

/// Puts row-major elements in brackets, as NumPy prints them.
inline std::string nested(std::vector<std::string> items, const ku::Shape& shape) {
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    const auto extent = static_cast<std::size_t>(shape[axis]);
    std::vector<std::string> rows;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i % extent == 0) rows.emplace_back("[");
      rows.back() += items[i] + ((i + 1) % extent == 0 ? "]" : ", ");
    }
    items.swap(rows);
  }
  return items.at(0);
}

template <class Memory>
std::string show(const ku::AnyView<Memory>& array);

/// A value as the manual writes it.
template <class T>
std::string show(const T& value) {
  if constexpr (std::same_as<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::integral<T>) {
    return std::to_string(value);
  } else if constexpr (std::floating_point<T>) {
    return show_number(static_cast<double>(value));
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return std::string(value);
  } else if constexpr (ku::detail::is_lazy<T>) {
    return show(ku::eval(value));
  } else if constexpr (ku::detail::TypedView<T>) {
    return show(ku::AnyView(value));
  } else {
    return std::string(ku::to_string(value));
  }
}

template <class Memory>
std::string show(const ku::AnyView<Memory>& array) {
  std::vector<std::string> items;
  const auto read_as = [&]<class T>(T /*type*/) {
    if (array.dtype() != ku::dtype_of<T>) return;
    for (const T element : ku::test::read_back<T>(array)) items.push_back(show(element));
  };
  std::apply([&](auto... types) { (read_as(types), ...); },
             std::tuple<bool, int, unsigned, std::int64_t, float, double>{});
  return nested(items, array.shape());
}

}  // namespace docs
