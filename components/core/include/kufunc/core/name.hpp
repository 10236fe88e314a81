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

  /// This takes a short literal, also in a kernel.
  template <std::size_t Size>
  KOKKOS_FUNCTION static constexpr Name of(const char (&literal)[Size]) {
    static_assert(Size <= sizeof(characters_));
    Name name;
    for (std::size_t i = 0; i < Size; ++i) name.characters_[i] = literal[i];
    name.size_ = Size - 1;
    return name;
  }

  constexpr std::string_view view() const { return {characters_, size_}; }
  KOKKOS_FUNCTION constexpr const char* c_str() const { return characters_; }
  KOKKOS_FUNCTION constexpr std::size_t size() const { return size_; }

 private:
  Name() = default;

  [[noreturn]] static void throw_too_long(std::string_view text) {
    throw ValueError("the name \"" + std::string(text) + "\" is longer than 63 bytes");
  }

  char characters_[64]{};
  unsigned char size_ = 0;
};

}  // namespace kufunc::detail
