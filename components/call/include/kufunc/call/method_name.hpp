#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace kufunc::detail {

/// What errors and profiles call a method, such as "add.reduce" or "sum", without an allocation.
class MethodName {
 public:
  /// `ufunc` has at most 63 bytes, and the two parts of the name at most 80 together.
  MethodName(std::string_view ufunc, std::string_view stem, std::string_view suffix)
      : ufunc_(ufunc), size_(stem.size() + suffix.size()) {
    suffix.copy(characters_.data() + stem.copy(characters_.data(), stem.size()), suffix.size());
  }
  MethodName(std::string_view ufunc, std::string_view suffix) : MethodName(ufunc, ufunc, suffix) {}

  std::string_view ufunc() const { return ufunc_; }
  std::string_view view() const { return {characters_.data(), size_}; }

 private:
  std::string_view ufunc_;
  std::size_t size_;
  std::array<char, 80> characters_{};
};

}  // namespace kufunc::detail
