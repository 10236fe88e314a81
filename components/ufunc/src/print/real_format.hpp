#pragma once

#include <kufunc/core/dtype.hpp>

#include <cstddef>
#include <span>
#include <string>

// Reals as NumPy prints them. Each is given as a double, with the dtype that it came from.
namespace kufunc::detail {

/// A lone number, with the fewest digits that tell it from its neighbours. A whole number ends in
/// `whole_suffix`.
std::string real_text(double value, DType dtype, const char* whole_suffix);

/// The format that the reals of one array share, so that their points line up.
class RealFormat {
 public:
  RealFormat(std::span<const double> values, DType dtype, bool shows_plus);

  std::string operator()(double value) const;

 private:
  struct Parts;

  Parts parts_of(double value, std::size_t min_digits) const;

  DType dtype_;
  bool shows_plus_;
  bool is_scientific_;
  std::size_t fraction_width_ = 0;
  std::size_t exponent_width_ = 0;  ///< with the "e" and the sign
  std::size_t width_ = 0;
};

}  // namespace kufunc::detail
