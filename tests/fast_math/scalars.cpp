// Prints the bits of every scalar function at awkward values. They must not depend on the flags
// that this is compiled with.
#include <kufunc/device/reals.hpp>
#include <kufunc/math/op/arithmetic.hpp>
#include <kufunc/math/op/closeness.hpp>
#include <kufunc/math/op/comparison.hpp>
#include <kufunc/math/op/division.hpp>
#include <kufunc/math/op/exponential.hpp>
#include <kufunc/math/op/floating.hpp>
#include <kufunc/math/op/hyperbolic.hpp>
#include <kufunc/math/op/logical.hpp>
#include <kufunc/math/op/rounding.hpp>
#include <kufunc/math/op/special.hpp>
#include <kufunc/math/op/trigonometric.hpp>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iterator>

namespace {

namespace ku = kufunc;
namespace op = kufunc::op;
using ku::float16;
using Complex = Kokkos::complex<double>;

// As text, so that the compiler knows nothing of them.
constexpr const char* numbers[] = {"nan",
                                   "inf",
                                   "-inf",
                                   "0",
                                   "-0",
                                   "1",
                                   "-1",
                                   "3",
                                   "0.6",
                                   "0.8",
                                   "-0.3",
                                   "-2.5",
                                   "1e-9",
                                   "1e-310",
                                   "1e300",
                                   "710",
                                   "1.00048828125001"};
constexpr std::size_t number_count = std::size(numbers);

template <class T>
constexpr std::size_t sample_count = number_count * (std::same_as<T, Complex> ? number_count : 1);

template <class T>
[[gnu::noinline]] void make_sample(std::size_t i, T* sample) {
  const double real = std::strtod(numbers[i % number_count], nullptr);
  if constexpr (std::same_as<T, Complex>) {
    *sample = T(real, std::strtod(numbers[i / number_count], nullptr));
  } else {
    *sample = static_cast<T>(real);
  }
}

/// A NaN's sign and payload are not promised.
[[gnu::noinline]] void print_word(const void* word, std::size_t size, std::uint64_t infinity) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, word, size);
  if (infinity != 0 && (bits & ~(std::uint64_t{1} << (8 * size - 1))) > infinity) {
    std::printf(" nan");
  } else {
    std::printf(" %" PRIx64, bits);
  }
}

template <class T>
void print(const T* x) {
  if constexpr (std::same_as<T, Complex>) {
    for (int part = 0; part < 2; ++part) print(reinterpret_cast<const double*>(x) + part);
  } else if constexpr (std::integral<T>) {
    print_word(x, sizeof(T), 0);
  } else if constexpr (std::same_as<T, float16>) {
    print_word(x, sizeof(T), 0x7c00);
  } else {
    print_word(x, sizeof(T), sizeof(T) == 4 ? 0x7f80'0000 : 0x7ffULL << 52);
  }
}

using Loop = void(const void* x, const void* second, void* results);
using Printer = void(const void* results, std::size_t i);

/// Each line has one second operand, which is the same for all of a loop that may vectorise.
template <class T>
[[gnu::noinline]] void print_lines(const char* name, bool is_binary, Loop* loop, Printer* printer) {
  constexpr std::size_t count = sample_count<T>;
  T x[count];
  Complex results[count];
  for (std::size_t i = 0; i < count; ++i) make_sample(i, &x[i]);
  for (std::size_t second = 0; second < (is_binary ? count : 1); second += count / 40 + 1) {
    loop(x, &x[second], results);
    std::printf("%s/%zu/%zu", name, sizeof(T), second);
    for (std::size_t i = 0; i < count; ++i) printer(results, i);
    std::printf("\n");
  }
}

template <class T>
void print_element(const void* results, std::size_t i) {
  print(static_cast<const T*>(results) + i);
}

template <class Function, class T, class... Second>
[[gnu::noinline]] void run_loop(const void* x, [[maybe_unused]] const void* second, void* results) {
  using Result = std::invoke_result_t<Function, T, Second...>;
  auto* const __restrict y = static_cast<Result*>(results);
  // A count that the compiler knew would have it unroll every loop, which takes long.
  const volatile std::size_t hidden_count = sample_count<T>;
  const std::size_t count = hidden_count;
  for (std::size_t i = 0; i < count; ++i)
    y[i] = Function{}(static_cast<const T*>(x)[i], *static_cast<const Second*>(second)...);
}

template <class T, class Function>
void sweep(const char* name) {
  if constexpr (std::invocable<Function, T, T>) {
    print_lines<T>(name, true, run_loop<Function, T, T>,
                   print_element<std::invoke_result_t<Function, T, T>>);
  } else if constexpr (std::invocable<Function, T>) {
    print_lines<T>(name, false, run_loop<Function, T>,
                   print_element<std::invoke_result_t<Function, T>>);
  }
}

template <class Function>
void sweep_types(const char* name) {
  sweep<float, Function>(name);
  sweep<double, Function>(name);
  sweep<Complex, Function>(name);
}

template <class To>
struct Cast {
  template <class T>
  To operator()(T x) const {
    return ku::detail::convert<To>(x);
  }
};

struct WholePart {
  template <std::floating_point T>
  T operator()(T x) const {
    T fraction;
    T whole;
    op::modf{}(x, fraction, whole);
    return whole;
  }
};

struct RoundToTenths {
  template <std::floating_point T>
  T operator()(T x) const {
    return ku::device::round(x, 1);
  }
};

template <int decimals>
struct RoundToPlaces {
  template <std::floating_point T>
  T operator()(T x) const {
    return op::round_to(decimals)(x);
  }
};

struct ClipBelowTwo {
  template <std::floating_point T>
  T operator()(T x, T low) const {
    return op::clip{}(x, low, T{2});
  }
};

struct DeviceMax {
  template <std::floating_point T>
  T operator()(T a, T b) const {
    return Kokkos::abs(ku::device::max(a, b));  // either zero may be the larger
  }
};

struct HalfQuotient {
  template <std::same_as<float16> T>
  T operator()(T a, T b) const {
    return a < b || a == b ? a / b : a;
  }
};

}  // namespace

#define SWEEP(Function) sweep_types<Function>(#Function);

int main() {
  // clang-format off
  SWEEP(op::absolute) SWEEP(op::add) SWEEP(op::arccos) SWEEP(op::arccosh) SWEEP(op::arcsin)
  SWEEP(op::arcsinh) SWEEP(op::arctan) SWEEP(op::arctan2) SWEEP(op::arctanh) SWEEP(op::cbrt)
  SWEEP(op::ceil) SWEEP(op::conjugate) SWEEP(op::copysign) SWEEP(op::cos) SWEEP(op::cosh)
  SWEEP(op::deg2rad) SWEEP(op::divide) SWEEP(op::equal) SWEEP(op::exp) SWEEP(op::exp2)
  SWEEP(op::expm1) SWEEP(op::floor) SWEEP(op::floor_divide) SWEEP(op::fmax) SWEEP(op::fmin)
  SWEEP(op::fmod) SWEEP(op::greater_equal) SWEEP(op::heaviside) SWEEP(op::hypot) SWEEP(op::isfinite)
  SWEEP(op::isinf) SWEEP(op::isnan) SWEEP(op::less) SWEEP(op::log) SWEEP(op::log10) SWEEP(op::log1p)
  SWEEP(op::log2) SWEEP(op::logaddexp) SWEEP(op::logaddexp2) SWEEP(op::logical_and)
  SWEEP(op::logical_not) SWEEP(op::maximum) SWEEP(op::minimum) SWEEP(op::multiply)
  SWEEP(op::negative) SWEEP(op::nextafter) SWEEP(op::not_equal) SWEEP(op::power)
  SWEEP(op::reciprocal) SWEEP(op::remainder) SWEEP(op::rint) SWEEP(op::sign) SWEEP(op::signbit)
  SWEEP(op::sin) SWEEP(op::sinh) SWEEP(op::spacing) SWEEP(op::sqrt) SWEEP(op::square)
  SWEEP(op::subtract) SWEEP(op::tan) SWEEP(op::tanh) SWEEP(op::trunc) SWEEP(Cast<bool>)
  SWEEP(Cast<int>) SWEEP(Cast<std::uint64_t>) SWEEP(Cast<float16>) SWEEP(WholePart)
  SWEEP(RoundToTenths) SWEEP(DeviceMax) SWEEP(ClipBelowTwo) SWEEP(op::isclose) SWEEP(op::erf)
  SWEEP(op::erfc) SWEEP(op::gamma) SWEEP(op::lgamma) SWEEP(RoundToPlaces<2>) SWEEP(RoundToPlaces<-1>)
      // clang-format on
      // The other functions compute float16 in float.
      sweep<float16, HalfQuotient>("HalfQuotient");
  sweep<float16, op::nextafter>("op::nextafter");
  sweep<float16, op::spacing>("op::spacing");
  sweep<float16, op::add>("op::add");
  sweep<float16, op::maximum>("op::maximum");
  sweep<float16, op::isnan>("op::isnan");
  sweep<float16, Cast<int>>("Cast<int>");
}
