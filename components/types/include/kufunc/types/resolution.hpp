#pragma once

#include <kufunc/core/shape.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace kufunc {

struct LoopDTypes {
  std::vector<DType> inputs;
  std::vector<DType> outputs;

  friend bool operator==(const LoopDTypes&, const LoopDTypes&) = default;
};

/// Formats as "(float32, float32) -> float32".
std::string to_string(const LoopDTypes& loop);

/// What a call would do.
struct Resolution {
  std::size_t loop = 0;             ///< its index in the ufunc's list
  std::vector<DType> input_dtypes;  ///< the loop's, to which the inputs are converted
  std::vector<DType> output_dtypes;
  std::vector<Shape> output_shapes;
};

}  // namespace kufunc
