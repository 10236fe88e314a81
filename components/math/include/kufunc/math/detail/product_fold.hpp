#pragma once

#include <kufunc/engine/reduce/block_folder.hpp>
#include <kufunc/engine/reduce/reduction.hpp>
#include <kufunc/math/op/arithmetic.hpp>
#include <kufunc/scalars/ieee.hpp>

#include <Kokkos_NumericTraits.hpp>

#include <cmath>

namespace kufunc::detail {

/// The Fold of `prod` and `multiply.accumulate`. Threads multiply their elements apart, so a
/// partial product can overflow or vanish although the whole does not. Its exponent is therefore
/// carried separately. Scaling by a power of two is exact, so a product that stays in range keeps
/// its bits.
template <class T>
struct ProductFold {
  using Element = T;
  using Result = T;
  struct Accumulator {
    T factor;
    std::int64_t exponent;
  };
  static constexpr bool is_reorderable = true;

  KOKKOS_FUNCTION explicit ProductFold(RowInfo /*row*/) {}

  KOKKOS_FORCEINLINE_FUNCTION Accumulator map(const Element& element,
                                              std::int64_t /*index*/) const {
    return {element, 0};
  }

  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(const Accumulator& a,
                                                     const Accumulator& b) const {
    const T product = op::multiply::of(a.factor, b.factor);
    const std::int64_t exponent = a.exponent + b.exponent;
    if (is_in_range(product) || a.factor == T{} || b.factor == T{}) return {product, exponent};
    return rescaled_product(a.factor, b.factor, exponent);
  }

  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Accumulator& acc) const {
    return acc.exponent == 0 ? acc.factor : scaled(acc.factor, acc.exponent);
  }

  /// A host first tries plain products, which vectorise, and repeats the rows that left the range.
  static void fold_block(const ElementBlock& block, Accumulator* accs)
    requires Real<T>
  {
    constexpr std::int64_t max_rows = 256;
    for (std::int64_t first = 0; first < block.rows; first += max_rows) {
      ElementBlock some = block;
      some.data += first * block.row_step;
      some.rows = std::min(max_rows, block.rows - first);
      T plain[max_rows];
      BlockFolder<PlainFold, CopyElement<T>>::add({}, {}, &some, plain);
      for (std::int64_t row = 0; row < some.rows; ++row)
        accs[first + row] =
            is_in_range(plain[row]) ? Accumulator{plain[row], 0} : careful_product(some, row);
    }
  }

 private:
  using Part = decltype(Kokkos::real(T{}));
  static constexpr Part largest = Kokkos::Experimental::finite_max_v<Part>;
  /// A complex product also needs room for the digits of its four real ones.
  static constexpr Part smallest = Kokkos::Experimental::norm_min_v<Part> /
                                   (Complex<T> ? Kokkos::Experimental::epsilon_v<Part> : 1);

  /// An overflow stays infinite or NaN. This makes an underflow NaN, so that it stays too.
  struct PlainFold : SimpleFold<T> {
    T operator()(T a, T b) const {
      const T product = a * b;
      return std::abs(product) < smallest ? ieee::not_a_number<T>() : product;
    }
  };

  static Accumulator careful_product(const ElementBlock& block, std::int64_t row) {
    const ProductFold fold({});
    Accumulator acc{block.at<T>(row, 0), 0};
    for (std::int64_t element = 1; element < block.elements; ++element)
      acc = fold(acc, {block.at<T>(row, element), 0});
    return acc;
  }

  /// Of the larger part; NaN if either is.
  KOKKOS_FORCEINLINE_FUNCTION static Part size_of_factor(const T& x) {
    if constexpr (Complex<T>) {
      const Part real = Kokkos::abs(x.real());
      const Part imag = Kokkos::abs(x.imag());
      return ieee::less(real, imag) || ieee::isnan(imag) ? imag : real;
    } else {
      return Kokkos::abs(x);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool is_in_range(const T& x) {
    const Part size = size_of_factor(x);
    return ieee::less_equal(+smallest, size) && ieee::less_equal(size, +largest);
  }

  [[gnu::noinline]] KOKKOS_FUNCTION static T scaled(T x, std::int64_t exponent) {
    // Beyond this, any factor overflows or vanishes.
    constexpr std::int64_t max_shift = 4096;
    const auto shift = static_cast<int>(Kokkos::clamp(exponent, -max_shift, +max_shift));
    if constexpr (Complex<T>) {
      return {std::ldexp(x.real(), shift), std::ldexp(x.imag(), shift)};
    } else {
      return std::ldexp(x, shift);
    }
  }

  [[gnu::noinline]] KOKKOS_FUNCTION static Accumulator rescaled_product(T a, T b,
                                                                        std::int64_t exponent) {
    const auto near_1 = [&](const T& x) {
      int own = 0;
      if (ieee::isfinite(size_of_factor(x))) static_cast<void>(std::frexp(size_of_factor(x), &own));
      exponent += own;
      return scaled(x, -own);
    };
    const T product = op::multiply::of(near_1(a), near_1(b));
    return {product, exponent};
  }
};

}  // namespace kufunc::detail
