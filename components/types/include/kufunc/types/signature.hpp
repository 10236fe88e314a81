#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace kufunc {

/// A signature that is known only at run time, such as that of a registry's entry.
class Signature {
 public:
  /// Throws ValueError, which says what is wrong and where.
  explicit Signature(std::string_view text);

  /// How many core axes each operand has, optional ones included.
  const std::vector<std::size_t>& input_ranks() const { return input_ranks_; }
  const std::vector<std::size_t>& output_ranks() const { return output_ranks_; }

 private:
  std::vector<std::size_t> input_ranks_;
  std::vector<std::size_t> output_ranks_;
};

}  // namespace kufunc
