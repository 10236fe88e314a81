#pragma once

#include <kufunc/core/word.hpp>
#include <kufunc/engine/slices/slice_call.hpp>
#include <kufunc/math/detail/scalar_function.hpp>

#include <array>
#include <concepts>
#include <cstdint>

// matmul, matvec, vecmat and vecdot are one problem: a vector is a matrix of one row or column.
namespace kufunc::detail {

/// In elements.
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

/// A vector on the left is conjugated, as in NumPy's vecdot and vecmat.
Product product_of(const SliceCall& call);

/// A plan whose every index is one element of C, and the starts of its row of A and column of B.
Plan plan_dots(const SliceCall& call, const Product& product, std::array<PlanOperand, 3>& storage);

/// Whether neighbouring dots of such a plan lie closer together than the terms of one dot.
bool dots_interleave(const Plan& plan, const Product& product);

/// A product of matrices, as that of each row of A with B.
class RowsAsSlices {
 public:
  explicit RowsAsSlices(const SliceCall& matrices);
  RowsAsSlices(const RowsAsSlices&) = delete;
  RowsAsSlices& operator=(const RowsAsSlices&) = delete;

  const SliceCall& call() const { return call_; }

 private:
  std::array<PlanOperand, 3> streams_;
  std::array<SliceLayout, 3> layouts_;
  SliceCall call_;
};

/// Integers wrap, so signed ones share the kernels of unsigned ones.
template <class T>
using ProductElement = std::conditional_t<Integer<T>, UnsignedOfSize<sizeof(T)>, T>;

/// The type of a running sum. Counted in float, true terms can never add up to zero.
template <class T>
using SumOf = std::conditional_t<Integer<T>, UnsignedOfSize<std::max(sizeof(T), sizeof(unsigned))>,
                                 std::conditional_t<std::same_as<T, bool>, float, Widened<T>>>;

/// Whether the order of a sum can change its result.
template <class T>
concept Rounds = !std::integral<T>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION SumOf<T> term(const T& value,
                                          [[maybe_unused]] bool conjugates = false) {
  if constexpr (Complex<T>) {
    return {value.real(), conjugates ? -value.imag() : value.imag()};
  } else {
    return convert<SumOf<T>>(value);
  }
}

}  // namespace kufunc::detail
