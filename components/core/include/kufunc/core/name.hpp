#pragma once

#include <kufunc/core/annotations.hpp>
#include <kufunc/core/errors.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace kufunc::detail {

/// A ufunc's name, held by value so that it cannot dangle and can be a constant on a device.
class Name {
 public:
  constexpr explicit Name(std::string_view text) : size_(static_cast<unsigned char>(text.size())) {
    if (text.size() >= sizeof(characters_)) throw_too_long(text);
    for (std::size_t i = 0; i < text.size(); ++i) characters_[i] = text[i];
  }

  constexpr std::string_view view() const { return {characters_, size_}; }
  KOKKOS_FUNCTION constexpr const char* c_str() const { return characters_; }

 private:
  [[noreturn]] static void throw_too_long(std::string_view text) {
    throw ValueError("the name \"" + std::string(text) + "\" is longer than 63 bytes");
  }

  char characters_[64]{};
  unsigned char size_;
};

}  // namespace kufunc::detail
