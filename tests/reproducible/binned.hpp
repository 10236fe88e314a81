#pragma once

#include <kufunc/kufunc.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "support/arrays.hpp"
#include "support/device_folds.hpp"
#include "support/random.hpp"

namespace kufunc::test {

using Complex128 = Kokkos::complex<double>;

struct AnySum : detail::UfuncTraits {
  static constexpr bool is_addition = true;
  template <class T>
  KOKKOS_FUNCTION T operator()(T a, T b) const {
    return a + b;
  }
};

/// Reproducible addition with run-time types, by either kind of kernel.
template <class Space>
class BinnedAdd {
 public:
  explicit BinnedAdd(Kernels kernels)
      : is_usual_(kernels == Kernels::usual), entry_(erased(kernels)) {}

  template <class T>
  std::vector<T> reduce(const AnyOperand& x, Options options) const {
    options.reproducible = is_usual_;
    return read_back<T>(entry_.reduce({x}, options).at(0));
  }

  void at(std::initializer_list<AnyOperand> operands, Options options = {}) const {
    options.reproducible = is_usual_;
    entry_.at(operands, options);
  }

 private:
  template <class... T>
  static std::span<const detail::MethodLoop> device_loops() {
    static constexpr std::array loops{
        DeviceLauncher<detail::KernelSpace<Space>, detail::Reproducibly<AnySum>, T,
                       true>::template loop<detail::Method::reduce, detail::Method::at>()...};
    return loops;
  }

  /// Only the table and the rules of the ufunc are needed, and none of its own kernels.
  static detail::RegistryEntry erased(Kernels kernels) {
    using Loops = detail::LoopSet<float(float, float), double(double, double),
                                  Complex128(Complex128, Complex128)>;
    static constexpr detail::WithIdentity<int> assumed{{}, 0};
    static constexpr std::array<detail::MethodLoop, 3> unused{};
    detail::RegistryEntry ufunc("add", Loops::table(), nullptr);
    ufunc.method_rules = detail::method_rules<Loops, AnySum>(assumed);
    ufunc.methods = unused;
    if constexpr (is_host<Space>) {
      if (kernels == Kernels::of_device) ufunc.methods = device_loops<float, double, Complex128>();
    }
    return ufunc;
  }

  bool is_usual_;
  AnyUfunc<Space> entry_;
};

/// Tells zeros apart, and equals itself for the usual NaN.
inline std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

/// Whole numbers of up to `digits` significant bits, all below 2^100, most of which cancel. Bins
/// hold such numbers exactly, and so does an integer of 128 bits.
inline std::vector<double> ill_conditioned(Random& random, std::int64_t count, int digits) {
  std::vector<double> terms;
  while (std::ssize(terms) < count) {
    const auto significand = static_cast<double>(random.bits() >> (64 - digits));
    const bool is_large = std::ssize(terms) + 2 <= count && !random.one_in(3);
    const auto shift = static_cast<int>(random.between(0, is_large ? 100 - digits : 8));
    terms.push_back(std::ldexp(random.one_in(2) ? significand : -significand, shift));
    if (is_large) terms.push_back(-terms.back());
  }
  for (std::int64_t i = count - 1; i > 0; --i)
    std::swap(*(terms.begin() + i), *(terms.begin() + random.between(0, i)));
  return terms;
}

}  // namespace kufunc::test
