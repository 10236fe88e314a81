// Nothing here may be an inline function that another source shares: the linker could keep the
// copy that needs the newest processor.
#include "kernels.hpp"

#include <kufunc/backend/host_prefetch.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <sleef.h>

#ifndef KUFUNC_VECTOR_BITS
#define KUFUNC_VECTOR_BITS 128
#endif

// SLEEF's "cinz" and "finz" functions treat each lane alone. Its others pick a method for the whole
// vector, so that an element's last bit depends on its neighbours.
#if defined(KUFUNC_VECTOR_NEON)
#define KUFUNC_SET baseline
#define KUFUNC_SQRT Sleef_sqrtf4_advsimd, Sleef_sqrtd2_advsimd
#define KUFUNC_SLEEF(name, ulp) \
  Sleef_finz_##name##f4_##ulp##advsimd, Sleef_finz_##name##d2_##ulp##advsimd
#elif KUFUNC_VECTOR_BITS == 512
#define KUFUNC_SET avx512
#define KUFUNC_SQRT Sleef_sqrtf16_avx512f, Sleef_sqrtd8_avx512f
#define KUFUNC_SLEEF(name, ulp) \
  Sleef_finz_##name##f16_##ulp##avx512f, Sleef_finz_##name##d8_##ulp##avx512f
#elif KUFUNC_VECTOR_BITS == 256
#define KUFUNC_SET avx2
#define KUFUNC_SQRT Sleef_sqrtf8_avx2, Sleef_sqrtd4_avx2
#define KUFUNC_SLEEF(name, ulp) Sleef_finz_##name##f8_##ulp##avx2, Sleef_finz_##name##d4_##ulp##avx2
#else
#define KUFUNC_SET baseline
#define KUFUNC_SQRT Sleef_sqrtf4_sse2, Sleef_sqrtd2_sse2
#define KUFUNC_SLEEF(name, ulp) Sleef_cinz_##name##f4_##ulp##sse2, Sleef_cinz_##name##d2_##ulp##sse2
#endif

namespace kufunc::detail {
namespace {

constexpr std::size_t vector_bytes = KUFUNC_VECTOR_BITS / 8;

template <class T>
struct Lanes {
  static constexpr std::int64_t count = vector_bytes / sizeof(T);
  using Vector [[gnu::vector_size(vector_bytes)]] = T;

  /// A short vector is padded with ones, which are in every function's domain.
  static Vector load(const T* values, std::int64_t lanes) {
    Vector vector = Vector{} + 1;
    std::memcpy(&vector, values, static_cast<std::size_t>(lanes) * sizeof(T));
    return vector;
  }
};

/// Outside these magnitudes SLEEF overflows or loses digits, and the C library takes over.
struct Range {
  float lowest_float;
  float highest_float;
  double lowest_double;
  double highest_double;
};

// Where SLEEF fails, the C library's double versions of these are more than 1 ULP off.
double wide_sinh(double x) { return static_cast<double>(::sinhl(x)); }
double wide_cosh(double x) { return static_cast<double>(::coshl(x)); }
double wide_tanh(double x) { return static_cast<double>(::tanhl(x)); }
double wide_erfc(double x) { return static_cast<double>(::erfcl(x)); }
double wide_gamma(double x) { return static_cast<double>(::tgammal(x)); }
double wide_lgamma(double x) {
  int sign = 0;
  return x == -HUGE_VAL ? x : static_cast<double>(::lgammal_r(x, &sign));
}

template <class T>
class Mapper {
  using Vector = Lanes<T>::Vector;
  static constexpr bool is_float = sizeof(T) == sizeof(float);

 public:
  explicit Mapper(const VectorOperands<T>& operands) : operands_(operands) {}

  template <class Single, class Double>
  void unary(Single single, Double twice) const {
    map([=, this](std::int64_t at, std::int64_t lanes) {
      return pick(single, twice)(x(at, lanes));
    });
  }

  template <VectorFunction function>
  void by_lanes() const {
    map([this](std::int64_t at, std::int64_t lanes) {
      const Vector first = x(at, lanes);
      return apply_to_lanes<function>(first,
                                      function == VectorFunction::power ? y(at, lanes) : first);
    });
  }

  template <class Single, class Double>
  void binary(Single single, Double twice) const {
    map([=, this](std::int64_t at, std::int64_t lanes) {
      return pick(single, twice)(x(at, lanes), y(at, lanes));
    });
  }

  /// The C library takes over in the lanes of `is_doubtful(input)`.
  template <class Single, class Double, class Test>
  void mended(Single single, Double twice, double (*fallback)(double), Test is_doubtful) const {
    map([=, this](std::int64_t at, std::int64_t lanes) {
      const Vector input = x(at, lanes);
      Vector result = pick(single, twice)(input);
      mend(result, is_doubtful(input), [&](int lane) { return fallback(input[lane]); });
      return result;
    });
  }

  template <class Single, class Double>
  void guarded(Single single, Double twice, double (*fallback)(double), Range range) const {
    const T lowest = pick(range.lowest_float, range.lowest_double);
    const T highest = pick(range.highest_float, range.highest_double);
    mended(single, twice, fallback, [=](Vector input) {
      const Vector size = input < 0 ? -input : input;
      return (size > highest) | ((size < lowest) & (size != 0));
    });
  }

  /// SLEEF's erfc loses digits in a result near the subnormal range.
  template <class Single, class Double>
  void erfc(Single single, Double twice) const {
    const T from = pick(9.F, 26.);
    mended(single, twice, wide_erfc,
           [=](Vector input) { return (input > from) & (input < from + 2); });
  }

  /// SLEEF's gamma underflows early, and to zeros of the wrong sign.
  template <class Single, class Double>
  void gamma(Single single, Double twice) const {
    const T limit = pick(33.F, 170.);
    mended(single, twice, wide_gamma,
           [=](Vector input) { return (input < -limit) | (input > limit); });
  }

  /// SLEEF's lgamma loses digits near its zeros below -2, and overflows early.
  template <class Single, class Double>
  void lgamma(Single single, Double twice) const {
    const T highest = pick(1e36F, 1e305);
    mended(single, twice, wide_lgamma,
           [=](Vector input) { return (input < -2) | (input > highest); });
  }

  /// SLEEF's arctan2 loses digits in a result near the subnormal range.
  template <class Single, class Double>
  void angle(Single single, Double twice) const {
    const T tiny = pick(1e-30F, 1e-290);
    map([=, this](std::int64_t at, std::int64_t lanes) {
      const Vector rise = x(at, lanes);
      const Vector run = y(at, lanes);
      Vector result = pick(single, twice)(rise, run);
      const auto small = (result < tiny) & (result > -tiny) & (rise != 0);
      mend(result, small, [&](int lane) { return ::atan2(rise[lane], run[lane]); });
      return result;
    });
  }

  /// SLEEF's power overflows a little early.
  template <class Single, class Double>
  void power(Single single, Double twice) const {
    map([=, this](std::int64_t at, std::int64_t lanes) {
      const Vector base = x(at, lanes);
      const Vector exponent = y(at, lanes);
      Vector result = pick(single, twice)(base, exponent);
      const auto infinite = (result == T{HUGE_VALF}) | (result == -T{HUGE_VALF});
      mend(result, infinite, [&](int lane) { return ::pow(base[lane], exponent[lane]); });
      return result;
    });
  }

 private:
  template <class Single, class Double>
  static auto pick([[maybe_unused]] Single single, [[maybe_unused]] Double twice) {
    if constexpr (is_float) {
      return single;
    } else {
      return twice;
    }
  }

  Vector x(std::int64_t at, std::int64_t lanes) const {
    return Lanes<T>::load(operands_.x + at, lanes);
  }

  Vector y(std::int64_t at, std::int64_t lanes) const {
    return Lanes<T>::load(operands_.y + at, lanes);
  }

  template <class Mask, class Scalar>
  static void mend(Vector& result, Mask wrong, Scalar scalar) {
    std::uint64_t words[vector_bytes / 8];
    std::memcpy(words, &wrong, vector_bytes);
    std::uint64_t any = 0;
    for (const std::uint64_t word : words) any |= word;
    if (any == 0) return;
    for (int lane = 0; lane < Lanes<T>::count; ++lane) {
      if (wrong[lane] != 0) result[lane] = static_cast<T>(scalar(lane));
    }
  }

  template <class Compute>
  [[gnu::flatten]] void map(Compute compute) const {
    const auto store = [&](std::int64_t at, std::int64_t lanes, Vector result) {
      std::memcpy(operands_.result + at, &result, static_cast<std::size_t>(lanes) * sizeof(T));
    };
    constexpr std::int64_t width = Lanes<T>::count;
    const std::int64_t last = operands_.count - width;
    if (last < 0) return store(0, operands_.count, compute(0, operands_.count));
    // The last vector may overlap the one before, which a call in place overwrites.
    const Vector ending = compute(last, width);
    for (std::int64_t at = 0; at < last; at += width) {
      // Spread out like this, the prefetches let memory work while the processor computes.
      prefetch_line<CacheLevel::first>(operands_.x + at, HostTuning::Prefetch::distance);
      prefetch_line<CacheLevel::first>(operands_.result + at, HostTuning::Prefetch::distance);
      store(at, width, compute(at, width));
    }
    store(last, width, ending);
  }

  VectorOperands<T> operands_;
};

template <class T>
void apply_to(VectorFunction function, const Mapper<T>& map) {
  constexpr Range exponent{1e-30F, 88, 1e-290, 709};
  constexpr Range squarable{1e-6F, 1e18F, 1e-15, 1e150};
  constexpr Range hyperbolic{1e-6F, 88, 1e-15, 709};
  constexpr Range moderate{1e-30F, 1e37F, 1e-290, 1e300};
#if KUFUNC_VECTOR_BITS > 128 || defined(KUFUNC_VECTOR_NEON)
#define KUFUNC_BY_LANES(name) \
  if (function == VectorFunction::name) return map.template by_lanes<VectorFunction::name>();
  KUFUNC_DETAIL_LANE_FUNCTIONS(KUFUNC_BY_LANES, KUFUNC_BY_LANES)
#endif
  switch (function) {
    case VectorFunction::sin: return map.unary(KUFUNC_SLEEF(sin, u10));
    case VectorFunction::cos: return map.unary(KUFUNC_SLEEF(cos, u10));
    case VectorFunction::tan: return map.unary(KUFUNC_SLEEF(tan, u10));
    case VectorFunction::arcsin: return map.unary(KUFUNC_SLEEF(asin, u10));
    case VectorFunction::arccos: return map.unary(KUFUNC_SLEEF(acos, u10));
    case VectorFunction::arctan: return map.unary(KUFUNC_SLEEF(atan, u10));
    case VectorFunction::arctan2: return map.angle(KUFUNC_SLEEF(atan2, u10));
    case VectorFunction::sinh: return map.guarded(KUFUNC_SLEEF(sinh, u10), wide_sinh, hyperbolic);
    case VectorFunction::cosh: return map.guarded(KUFUNC_SLEEF(cosh, u10), wide_cosh, exponent);
    case VectorFunction::tanh: return map.guarded(KUFUNC_SLEEF(tanh, u10), wide_tanh, squarable);
    case VectorFunction::arcsinh: return map.guarded(KUFUNC_SLEEF(asinh, u10), ::asinh, squarable);
    case VectorFunction::arccosh: return map.guarded(KUFUNC_SLEEF(acosh, u10), ::acosh, squarable);
    case VectorFunction::arctanh: return map.guarded(KUFUNC_SLEEF(atanh, u10), ::atanh, squarable);
    case VectorFunction::exp: return map.guarded(KUFUNC_SLEEF(exp, u10), ::exp, exponent);
    case VectorFunction::exp2: return map.unary(KUFUNC_SLEEF(exp2, u10));
    case VectorFunction::expm1: return map.guarded(KUFUNC_SLEEF(expm1, u10), ::expm1, exponent);
    case VectorFunction::log: return map.unary(KUFUNC_SLEEF(log, u10));
    case VectorFunction::log2: return map.unary(KUFUNC_SLEEF(log2, u10));
    case VectorFunction::log10: return map.unary(KUFUNC_SLEEF(log10, u10));
    case VectorFunction::log1p: return map.guarded(KUFUNC_SLEEF(log1p, u10), ::log1p, moderate);
    case VectorFunction::power: return map.power(KUFUNC_SLEEF(pow, u10));
    case VectorFunction::cbrt: return map.unary(KUFUNC_SLEEF(cbrt, u10));
    case VectorFunction::hypot: return map.binary(KUFUNC_SLEEF(hypot, u05));
    case VectorFunction::sqrt: return map.unary(KUFUNC_SQRT);
    case VectorFunction::floor: return map.unary(KUFUNC_SLEEF(floor, ));
    case VectorFunction::ceil: return map.unary(KUFUNC_SLEEF(ceil, ));
    case VectorFunction::trunc: return map.unary(KUFUNC_SLEEF(trunc, ));
    case VectorFunction::rint: return map.unary(KUFUNC_SLEEF(rint, ));
    case VectorFunction::erf: return map.guarded(KUFUNC_SLEEF(erf, u10), ::erf, moderate);
    case VectorFunction::erfc: return map.erfc(KUFUNC_SLEEF(erfc, u15));
    case VectorFunction::gamma: return map.gamma(KUFUNC_SLEEF(tgamma, u10));
    case VectorFunction::lgamma: return map.lgamma(KUFUNC_SLEEF(lgamma, u10));
  }
}

}  // namespace

template <InstructionSet set>
void VectorKernels<set>::apply(VectorFunction function, const VectorOperands<float>& operands) {
  apply_to(function, Mapper<float>(operands));
}

template <InstructionSet set>
void VectorKernels<set>::apply(VectorFunction function, const VectorOperands<double>& operands) {
  apply_to(function, Mapper<double>(operands));
}

template struct VectorKernels<InstructionSet::KUFUNC_SET>;

}  // namespace kufunc::detail
