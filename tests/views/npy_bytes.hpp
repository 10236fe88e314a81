#pragma once

#include <string>

namespace kufunc::test {

/// The start of a `.npy` file around the given dictionary, padded to `alignment` bytes.
inline std::string npy_bytes(std::string text, char version = 1, std::size_t alignment = 64) {
  std::string bytes = "\x93NUMPY";
  bytes += {version, '\0'};
  const std::size_t length_size = version == 1 ? 2 : 4;
  while ((bytes.size() + length_size + text.size() + 1) % alignment != 0) text += ' ';
  text += '\n';
  for (std::size_t i = 0; i < length_size; ++i) bytes += static_cast<char>(text.size() >> (8 * i));
  return bytes + text;
}

inline std::string npy_dictionary(const std::string& descr, const std::string& shape,
                                  const std::string& fortran = "False") {
  return "{'descr': '" + descr + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
}

}  // namespace kufunc::test
