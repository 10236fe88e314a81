#pragma once

#ifdef KUFUNC_VECTOR_NEON
#include <kufunc/backend/host/arm_vectors.hpp>
#else
#include <kufunc/backend/host/x86_vectors.hpp>
#endif

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

// The functions that formulas use most, on vectors of doubles. A loop that cannot be vectorised
// calls them for one value at a time, and there SLEEF's take up to five times as long as the C
// library's. Its erfc is the slower even in vectors of four. Each polynomial is a Chebyshev fit.
namespace kufunc::detail {
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces): each instruction set needs its own

/// `exp` and `log` also take vectors of floats. Unless `IsPrecise`, the values are floats that have
/// been widened, and the results need only a float's accuracy.
template <class Vector, bool IsPrecise>
class Elementary {
  using Lane = std::remove_cvref_t<decltype(Vector{}[0])>;
  using Limits = std::numeric_limits<Lane>;
  static constexpr bool has_floats = sizeof(Lane) == sizeof(float);
  static constexpr bool has_long_series = IsPrecise && !has_floats;
  using Word = std::conditional_t<has_floats, std::uint32_t, std::uint64_t>;
  using Words [[gnu::vector_size(sizeof(Vector))]] = Word;

 public:
  static Vector exp(Vector x) { return exp_of_sum({x, Vector{}}); }

  /// With x = 2^k (1 + f) and s = f / (2 + f), log x = k log 2 + 2s + s^3 p(s^2).
  static Vector log(Vector x) {
    const auto [k, f] = split(x);
    const Vector s = f / (2 + f);
    const Vector p =
        has_long_series
            ? polynomial(s * s, {0.6666666666666666, 0.40000000000000885, 0.28571428570799784,
                                 0.22222222392581045, 0.18181795547521137, 0.15386244737621665,
                                 0.13268638369266825, 0.13088034850927555})
            : polynomial(s * s, {0.6666666666737868, 0.3999999879244169, 0.28571755535032944,
                                 0.22191337428065783, 0.19363884986633198});
    Vector result;
    if constexpr (IsPrecise) {
      // 2s is f - h + sh, where h is half the square of f. The rounding of s then matters little.
      const Vector h = all(0.5) * f * f;
      const Sum leading = quick_sum(k * log_2_high, f);
      result = leading.high + (fma(s, fma(s * s, p, h), fma(k, all(log_2_low), leading.low)) - h);
    } else {
      result = fma(s, fma(s * s, p, all(2)), k * M_LN2);
    }
    if (!any_lane(is_abnormal(x))) [[likely]]
      return result;
    return mended(result, is_abnormal(x), x, x, [](double value, double) { return ::log(value); });
  }

  static Vector power(Vector x, Vector y) {
    if (!any_lane(is_abnormal(x) | is_vast(y))) [[likely]]
      return power_of_positive(x, y);
    return power_of_any(x, y);
  }

  static Vector tanh(Vector x) {
    const Vector size = at_most(size_of(x), 20);
    const Exponential grown = exp_in_parts({2 * size, Vector{}});
    const Vector scale = power_of_two(grown.exponent);
    const Sum above = quick_sum(grown.mantissa.high * scale - 1, grown.mantissa.low * scale);
    Sum below = exact_sum(above.high, all(2));
    below.low += above.low;
    const Sum ratio = quotient(above, below);
    return with_sign_of(x, IsPrecise ? ratio.high + ratio.low : ratio.high);
  }

  static Vector erf(Vector x) {
    return either(
        size_of(x) < 0.85, [&] { return fma(x, erf_series(x), x); },
        [&] { return with_sign_of(x, 1 - erfc_tail(size_of(x))); });
  }

  static Vector erfc(Vector x) {
    const auto near_zero = [&] {
      const Sum rest = quick_sum(all(1), -x);
      return rest.high + fma(-x, erf_series(x), rest.low);
    };
    return either(size_of(x) < 0.5, near_zero, [&] {
      const Vector tail = erfc_tail(size_of(x));
      return x < 0 ? 2 - tail : tail;
    });
  }

 private:
  /// A number with more digits than one double holds.
  struct Sum {
    Vector high;
    Vector low;
  };

  struct Exponential {
    Sum mantissa;
    Words exponent;  ///< of two, in two's complement
  };

  static constexpr int fraction_bits = Limits::digits - 1;
  static constexpr Word bias = Limits::max_exponent - 1;
  static constexpr Lane smallest = Limits::min();
  static constexpr Lane least_without_fraction = 1 / Limits::epsilon();

  /// Adding this rounds a number to an integer, which is then in the lowest bits.
  static constexpr Lane rounder = least_without_fraction * 3 / 2;

  /// The first part of log 2 is so short that its product with an exponent is exact.
  static constexpr auto log_2_high = Lane(has_floats ? 0x1.62e4p-1 : 0x1.62e42fefa38p-1);
  static constexpr double log_2_low = has_floats ? 0x1.7f7d1cf79abcap-20 : 0x1.ef35793c7673p-45;
  /// What is lost in rounding log 2 to a lane.
  static constexpr double log_2_rest = has_floats ? -0x1.05c610ca86c39p-29 : 0x1.abc9e3b39803fp-56;

  static Vector all(double value) { return static_cast<Lane>(value) - Vector{}; }
  static Words words(Vector x) { return reinterpret_cast<Words>(x); }
  static Vector real(Words bits) { return reinterpret_cast<Vector>(bits); }
  static Vector fma(Vector a, Vector b, Vector c) { return multiply_add(a, b, c); }
  static Vector size_of(Vector x) { return real(words(x) & ~words(all(-0.))); }
  static Vector with_sign_of(Vector x, Vector size) {
    return real(words(size) | (words(x) & words(all(-0.))));
  }
  static Vector power_of_two(Words exponent) { return real((exponent + bias) << fraction_bits); }
  static auto is_abnormal(Vector x) { return ~((x >= all(smallest)) & (x < all(HUGE_VAL))); }
  static auto is_vast(Vector x) { return ~(size_of(x) < 0x1p51); }

  /// A NaN stays one.
  static Vector at_most(Vector x, double limit) { return all(limit) < x ? all(limit) : x; }

  /// It is exact if `larger` is so, or is zero.
  static Sum quick_sum(Vector larger, Vector smaller) {
    const Vector high = larger + smaller;
    return {high, (larger - high) + smaller};
  }
  static Sum exact_sum(Vector a, Vector b) {
    const Vector high = a + b;
    const Vector of_b = high - a;
    return {high, (a - (high - of_b)) + (b - of_b)};
  }
  static Sum exact_product(Vector a, Vector b) {
    const Vector high = a * b;
    return {high, fma(a, b, -high)};
  }
  static Sum product(Sum a, Sum b) {
    const Sum leading = exact_product(a.high, b.high);
    return {leading.high, fma(a.high, b.low, fma(a.low, b.high, leading.low))};
  }
  static Sum quotient(Sum a, Sum b) {
    if constexpr (!IsPrecise) return {a.high / b.high, Vector{}};
    const Vector inverse = 1 / b.high;
    const Vector high = a.high * inverse;
    return {high, (fma(-high, b.high, a.high) + fma(-high, b.low, a.low)) * inverse};
  }

  /// The terms are from the constant one up. Horner's rule takes the first two, which matter most,
  /// and the others make two chains that do not wait for each other.
  template <std::size_t N>
  static Vector polynomial(Vector x, const double (&terms)[N]) {
    Vector chains[2];
    chains[(N - 1) % 2] = all(terms[N - 1]);
    chains[N % 2] = all(terms[N - 2]);
#pragma GCC unroll 32
    for (std::size_t i = N - 3; i >= 2; --i)
      chains[i % 2] = fma(chains[i % 2], x * x, all(terms[i]));
    return fma(fma(fma(chains[1], x, chains[0]), x, all(terms[1])), x, all(terms[0]));
  }

  /// Computes each side only if some lane needs it.
  template <class Mask, class First, class Second>
  static Vector either(Mask takes_first, const First& first, const Second& second) {
    const Vector chosen = any_lane(takes_first) ? first() : Vector{};
    if (!any_lane(~takes_first)) return chosen;
    return takes_first ? chosen : second();
  }

  template <class Mask>
  [[gnu::noinline]] static Vector mended(Vector result, Mask is_doubtful, Vector x, Vector y,
                                         double (*in_libm)(double, double)) {
    for (std::size_t lane = 0; lane < sizeof(Vector) / sizeof(Lane); ++lane) {
      if (is_doubtful[lane] != 0) result[lane] = static_cast<Lane>(in_libm(x[lane], y[lane]));
    }
    return result;
  }

  /// With x = k log 2 + r, exp x = 2^k (1 + r + r^2 p(r)).
  static Exponential exp_in_parts(Sum x) {
    const Vector shifted = fma(x.high, all(M_LOG2E), all(rounder));
    const Vector k = shifted - rounder;
    const Words exponent = words(shifted) - words(all(rounder));
    const Vector r = fma(k, all(-M_LN2), x.high);
    const Vector p =
        has_long_series
            ? polynomial(r, {0.5, 0.1666666666666667, 0.04166666666666667, 0.008333333333326084,
                             0.0013888888888883711, 0.0001984126987500228, 2.480158732567746e-05,
                             2.755725517000089e-06, 2.755727347871858e-07, 2.5105312729622103e-08,
                             2.09147553258932e-09})
            : polynomial(r, {0.500000001353873, 0.16666666681704215, 0.04166646419740569,
                             0.008333310844647862, 0.0013933730715792083, 0.00019891080463998843});
    if constexpr (!IsPrecise) return {{all(1), fma(r * r, p, r)}, exponent};
    const Sum leading = quick_sum(all(1), r);
    const Vector tail = r * r * p;
    const Vector r_low = fma(k, all(-log_2_rest), x.low);
    return {{leading.high, fma(r_low, leading.high + tail, leading.low + tail)}, exponent};
  }

  /// Returns `finish(m)` times 2^k, where exp x = m 2^k.
  template <class Finish>
  static Vector scaled_exp(Sum x, const Finish& finish) {
    constexpr Lane limit = has_floats ? 104 : 746;
    const auto is_extreme = size_of(x.high) > all(has_floats ? 86 : 700);
    if (!any_lane(is_extreme)) [[likely]] {
      const Exponential found = exp_in_parts(x);
      return finish(found.mantissa) * power_of_two(found.exponent);
    }
    const Exponential found = exp_in_parts(
        {-at_most(-at_most(x.high, limit), limit), size_of(x.high) < limit ? x.low : Vector{}});
    const Words half = ((found.exponent + 2048) >> 1) - 1024;
    // A factor of zero is much faster than a product that underflows.
    const Vector rest = x.high < -limit ? Vector{} : power_of_two(found.exponent - half);
    return finish(found.mantissa) * power_of_two(half) * rest;
  }

  static Vector exp_of_sum(Sum x) {
    return scaled_exp(x, [](Sum mantissa) { return mantissa.high + mantissa.low; });
  }

  struct Reduced {
    Vector exponent;
    Vector fraction;
  };

  /// Writes a normal number as 2^k (1 + f), with 1 + f between the roots of 1/2 and 2.
  static Reduced split(Vector x) {
    const Words least = words(all(M_SQRT1_2));
    const Words moved = words(x) + (words(all(1)) - least);
    const Vector shifted = real((moved >> fraction_bits) | words(all(least_without_fraction)));
    return {shifted - (least_without_fraction + bias),
            real((moved & ((Word{1} << fraction_bits) - 1)) + least) - 1};
  }

  /// The series of `log`, to 66 bits, since a power magnifies its error by up to 745.
  static Sum log_as_sum(Vector x) {
    const auto [k, f] = split(x);
    const Sum s = quotient({f, Vector{}}, quick_sum(all(2), f));
    const Sum square = exact_product(s.high, s.high);
    const Vector z = square.high;
    const Vector p = polynomial(
        z, {0.4, 0.2857142857142937, 0.22222222221652765, 0.18181818336099848, 0.1538459488700718,
            0.1333480879881234, 0.11706126464563398, 0.11724327060846747});
    const Vector factor = fma(z, p, all(2. / 3));
    const Vector factor_low =
        fma(z, p, 2. / 3 - factor) + fma(square.low, p, all(0x1.5555555555555p-55));
    Sum cube = exact_product(s.high, z);
    cube.low = fma(s.high, square.low, cube.low);
    const Sum series = product(cube, {factor, factor_low});
    const Sum of_m = quick_sum(2 * s.high, series.high);
    const Sum total = quick_sum(k * log_2_high, of_m.high);
    const Vector slope = 2 * (1 + fma(z, z, z));
    return {total.high,
            (total.low + of_m.low) + fma(k, all(log_2_low), fma(s.low, slope, series.low))};
  }

  static Vector power_of_positive(Vector x, Vector y) {
    if constexpr (!IsPrecise) return exp(y * log(x));
    return exp_of_sum(product({y, Vector{}}, log_as_sum(x)));
  }

  [[gnu::noinline, gnu::flatten]] static Vector power_of_any(Vector x, Vector y) {
    const auto is_doubtful = is_abnormal(size_of(x)) | is_vast(y);
    const Vector shifted = y + rounder;
    const Words sign = words(x) & (words(shifted) << 63);
    const Vector size = power_of_positive(is_doubtful ? all(1) : size_of(x), y);
    const auto has_no_root = (x < 0) & (shifted - rounder != y);
    const Vector result = has_no_root ? all(NAN) : real(words(size) | sign);
    return any_lane(is_doubtful) ? mended(result, is_doubtful, x, y, ::pow) : result;
  }

  /// erf(x) / x - 1, for |x| up to 1.
  static Vector erf_series(Vector x) {
    if constexpr (!IsPrecise) {
      return polynomial(x * x, {0.12837916584835093, -0.37612626666720334, 0.11283594715160218,
                                -0.026854212010626412, 0.005189087423433974, -0.000801686428716587,
                                7.875875062685488e-05});
    }
    return polynomial(
        x * x, {0.1283791670955126, -0.3761263890318375, 0.11283791670954879, -0.026866170645076792,
                0.0052239776248180145, -0.000854832698083379, 0.0001205533111164271,
                -1.4925595266831182e-05, 1.6461000484121368e-06, -1.6350312701054695e-07,
                1.4659775274047436e-08, -1.1372848856791674e-09, 5.957176147748911e-11});
  }

  /// From 1/2 on, erfc x = exp(-x^2) (1 + p(q)) / (1 + 2x) with q = (x - 4) / (x + 4), after
  /// Shepherd and Laframboise (1981).
  static Vector erfc_tail(Vector size) {
    const Vector x = at_most(size, IsPrecise ? 28 : 11);
    const Vector q = (x - 4) / (x + 4);
    const Vector p =
        IsPrecise
            ? polynomial(q,
                         {0.2329951186255525,     -0.13962111684056253,    0.015379652102619027,
                          0.0680970542546948,     -0.10103906603625375,    0.09373283499828751,
                          -0.06633036581360713,   0.03716751553818893,     -0.01619773403826592,
                          0.0050319699756138135,  -0.0007577734486762808,  -0.00019925671345040716,
                          0.00015062249512264785, -2.4398983809134553e-05, -1.12247322473501e-05,
                          5.7086428044048145e-06, 2.9955790685567077e-07,  -8.22559563206072e-07,
                          6.702452833728971e-08,  1.0568025135820959e-07,  -1.2224048303152388e-08,
                          -1.0476718674668371e-08})
            : polynomial(q, {0.2329951177475127, -0.13962107424275286, 0.015379794169254111,
                             0.06809473923424321, -0.1010437394880784, 0.09376629033278555,
                             -0.06626804929422028, 0.03699304216158797, -0.016557475355635426,
                             0.005290104872584101, 4.257935840139575e-06});
    const Sum ratio = quotient(quick_sum(all(1), p), quick_sum(2 * x, all(1)));
    return scaled_exp(exact_product(-x, x), [&](Sum m) {
      if constexpr (!IsPrecise) return fma(ratio.high, m.low, ratio.high);
      return fma(ratio.high, m.high, fma(ratio.high, m.low, ratio.low * m.high));
    });
  }
};

/// A square, a cube, a square root or a reciprocal is found directly, and any other power by
/// `general(x, y)`.
template <class Vector, class General>
Vector power_with_shortcuts(Vector x, Vector y, const General& general) {
  const Vector size = x < 0 ? -x : x;
  // Within these sizes no part of a cube overflows or underflows, even as a float.
  const auto cubes = (y == 3) & (size < 1e12F) & ((size > 1e-9F) | (size == 0));
  const auto roots = (y == 0.5F) & (x != -HUGE_VALF);
  const auto inverts = y == -1;
  const auto is_direct = (y == 2) | cubes | roots | inverts;
  Vector result = x * x;
  if (any_lane(is_direct)) {
    if (any_lane(cubes))
      result = cubes ? multiply_add(result, x, multiply_add(x, x, -result) * x) : result;
    // Adding zero makes the root of -0 positive, as a power is.
    if (any_lane(roots)) result = roots ? square_roots(x + 0) : result;
    if (any_lane(inverts)) result = inverts ? 1 / x : result;
    if (!any_lane(~is_direct)) return result;
  }
  return is_direct ? result : general(x, y);
}

}  // namespace
}  // namespace kufunc::detail
