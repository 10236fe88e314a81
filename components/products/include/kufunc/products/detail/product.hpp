#pragma once

#include <kufunc/core/word.hpp>
#include <kufunc/engine/slices/slice_call.hpp>
#include <kufunc/math/detail/scalar_function.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>

// matmul, matvec, vecmat and vecdot are one problem: a vector is a matrix of one row or column.
namespace kufunc::detail {

/// The strides count elements.
struct MatrixStrides {
  std::int64_t row = 0;
  std::int64_t column = 0;
};

/// C = A B for each slice of a call, where A is `rows` x `depth` and B is `depth` x `columns`.
struct Product {
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
  MatrixStrides a;
  MatrixStrides b;
  MatrixStrides c;
  bool conjugates_a;
};

/// Describes a call of any of the four. A vector on the left is conjugated, as in NumPy's vecdot
/// and vecmat.
Product product_of(const SliceCall& call);

/// A plan whose every index is one element of C, and the starts of its row of A and column of B.
Plan plan_dots(const SliceCall& call, const Product& product, std::array<PlanOperand, 3>& storage);

/// Whether neighbouring dots of such a plan lie closer together than the elements of one dot.
bool dots_interleave(const Plan& plan, const Product& product);

/// Runs the product in the vendor's library, and returns true, if there is one that it suits.
bool run_in_vendor_library(const SliceCall& call, const Product& product, DType dtype);

/// Restates a product of matrices as the products of each row of A with B.
class RowsAsSlices {
 public:
  explicit RowsAsSlices(const SliceCall& matrices);
  RowsAsSlices(const RowsAsSlices&) = delete;
  RowsAsSlices& operator=(const RowsAsSlices&) = delete;

  const SliceCall& call() const { return call_; }

 private:
  std::array<PlanOperand, 3> operands_;
  std::array<SliceLayout, 3> layouts_;
  SliceCall call_;
};

/// The layouts of A, B and C as matrices, whatever their ranks in the call.
std::array<SliceLayout, 3> matrix_layouts(const Product& product);

/// Integers wrap, so signed ones share the kernels of unsigned ones.
template <class T>
using ProductElement = std::conditional_t<Integer<T>, UnsignedOfSize<sizeof(T)>, T>;

/// The type of a running sum. Booleans are counted in float, where they can never add up to zero.
template <class T>
using ProductSum =
    std::conditional_t<Integer<T>, UnsignedOfSize<std::max(sizeof(T), sizeof(unsigned))>,
                       std::conditional_t<std::same_as<T, bool>, float, Widened<T>>>;

/// Whether the order of a sum can change its result.
template <class T>
concept RoundsSums = !std::integral<T>;

/// Converts an element to the type of the sums.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION ProductSum<T> as_factor(const T& value,
                                                    [[maybe_unused]] bool conjugates = false) {
  if constexpr (Complex<T>) {
    return {value.real(), conjugates ? -value.imag() : value.imag()};
  } else {
    return convert<ProductSum<T>>(value);
  }
}

}  // namespace kufunc::detail
