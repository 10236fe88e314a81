#pragma once

#include <kufunc/engine/reduce/host_add.hpp>
#include <kufunc/engine/reduce/reduction.hpp>
#include <kufunc/math/op/arithmetic.hpp>
#include <kufunc/scalars/ieee.hpp>

#include <Kokkos_NumericTraits.hpp>

#include <cmath>

namespace kufunc::detail {

/// The Fold of `prod` and `multiply.accumulate`. Threads multiply their terms apart, so a partial
/// product can overflow or vanish although the whole does not. Its exponent is therefore carried
/// separately. Scaling by a power of two is exact, so a product that stays in range keeps its bits.
template <class T>
struct ProductFold {
  using Term = T;
  using Result = T;
  struct Sum {
    T factor;
    std::int64_t exponent;
  };
  static constexpr bool is_reorderable = true;

  KOKKOS_FUNCTION explicit ProductFold(LineInfo /*line*/) {}

  KOKKOS_FORCEINLINE_FUNCTION Sum lift(const Term& term, std::int64_t /*place*/) const {
    return {term, 0};
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(const Sum& a, const Sum& b) const {
    const T product = op::multiply::of(a.factor, b.factor);
    const std::int64_t exponent = a.exponent + b.exponent;
    if (is_in_range(product) || a.factor == T{} || b.factor == T{}) return {product, exponent};
    return rescaled_product(a.factor, b.factor, exponent);
  }

  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Sum& sum) const {
    return sum.exponent == 0 ? sum.factor : scaled(sum.factor, sum.exponent);
  }

  /// A host first tries plain products, which vectorise, and repeats the lines that left the range.
  static void add_block(const TermBlock& block, Sum* sums)
    requires Real<T>
  {
    constexpr std::int64_t max_lines = 256;
    for (std::int64_t first = 0; first < block.lines; first += max_lines) {
      TermBlock some = block;
      some.data += first * block.line_step;
      some.lines = std::min(max_lines, block.lines - first);
      T plain[max_lines];
      BlockAdder<PlainFold, StoredTerm<T>>::add({}, {}, &some, plain);
      for (std::int64_t line = 0; line < some.lines; ++line)
        sums[first + line] =
            is_in_range(plain[line]) ? Sum{plain[line], 0} : careful_product(some, line);
    }
  }

 private:
  using Part = decltype(Kokkos::real(T{}));
  static constexpr Part largest = Kokkos::Experimental::finite_max_v<Part>;
  /// A complex product also needs room for the digits of its four real ones.
  static constexpr Part smallest = Kokkos::Experimental::norm_min_v<Part> /
                                   (Complex<T> ? Kokkos::Experimental::epsilon_v<Part> : 1);

  /// An overflow stays infinite or NaN. This makes an underflow NaN, so that it stays too.
  struct PlainFold {
    using Term = T;
    using Sum = T;
    using Result = T;
    static constexpr bool is_reorderable = true;

    static T lift(T term, std::int64_t /*place*/) { return term; }
    static T finish(T product) { return product; }
    T operator()(T a, T b) const {
      const T product = a * b;
      return std::abs(product) < smallest ? ieee::not_a_number<T>() : product;
    }
  };

  static Sum careful_product(const TermBlock& block, std::int64_t line) {
    const ProductFold fold({});
    Sum sum{block.at<T>(line, 0), 0};
    for (std::int64_t term = 1; term < block.terms; ++term)
      sum = fold(sum, {block.at<T>(line, term), 0});
    return sum;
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
    constexpr std::int64_t far = 4096;
    const auto shift = static_cast<int>(Kokkos::clamp(exponent, -far, +far));
    if constexpr (Complex<T>) {
      return {std::ldexp(x.real(), shift), std::ldexp(x.imag(), shift)};
    } else {
      return std::ldexp(x, shift);
    }
  }

  [[gnu::noinline]] KOKKOS_FUNCTION static Sum rescaled_product(T a, T b, std::int64_t exponent) {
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
