#pragma once

#include <kufunc/core/shape.hpp>

#include <cstddef>
#include <string>
#include <string_view>

// The header of a `.npy` file, as pure functions of bytes. Faults are IoErrors that give the cause;
// the caller adds the file's name.
namespace kufunc::detail {

struct NpyHeader {
  char kind = 'f';       ///< NumPy's letter: b(ool), i, u, f or c
  int element_size = 8;  ///< in bytes; with `kind`, always that of a built-in dtype
  bool swapped = false;  ///< whether the byte order is the opposite of this machine's
  Order order = Order::row_major;
  Shape shape;
};

/// Every file has this many bytes before its data, and they tell how many more there are.
inline constexpr std::size_t npy_prefix_size = 12;

/// The number of bytes before the data, from the first `npy_prefix_size` of them. At most 1 MiB.
std::size_t npy_header_size(std::string_view prefix);

/// Reads the header from the start of a file.
NpyHeader parse_npy_header(std::string_view bytes);

/// The bytes that NumPy writes before the data.
std::string format_npy_header(const NpyHeader& header);

}  // namespace kufunc::detail
