#pragma once

#include <kufunc/algorithms/detail/distributions.hpp>
#include <kufunc/ufunc/lazy_sources.hpp>

#include <concepts>
#include <cstdint>

// Counter-based random numbers. A value depends on a key and a counter alone.
namespace kufunc {
namespace detail {

[[noreturn]] void throw_no_integers(std::int64_t low, std::int64_t high);

KOKKOS_INLINE_FUNCTION std::uint64_t count_integers(std::int64_t low, std::int64_t high) {
  if (low >= high)
    KUFUNC_THROW_OR_ABORT(throw_no_integers(low, high),
                          "integers needs a low that is less than high.");
  return static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
}

template <class T>
consteval bool check_random_real() {
  KUFUNC_REQUIRE((std::same_as<T, float> || std::same_as<T, double>),
                 "random reals are float or double.")
  return true;
}

template <class Counter>
consteval bool check_counter() {
  KUFUNC_REQUIRE(Integer<ValueOf<Counter>>,
                 "the counter of random numbers must be integers, such as ku::arange(n).")
  return true;
}

/// A negative counter keeps its value in any width, so the width does not change the numbers.
KUFUNC_TAKES_HOST_LAMBDAS
template <class T, class Functor, class Counter, class... Parameters>
KOKKOS_FUNCTION auto draw(const Name& name, const Functor& distribution,
                          const Typed<std::uint64_t>& key, const Counter& counter,
                          const Parameters&... parameters) {
  if constexpr (WeakScalar<Counter>) {
    return draw<T>(name, distribution, key, typed(value_of(counter)), parameters...);
  } else if constexpr (LazyInputs<Counter>) {
    if constexpr (check_counter<Counter>()) {
      return make_step<LoopTypes<T(std::uint64_t, std::uint64_t, ValueOf<Parameters>...)>,
                       hints_of<Counter>>(name, distribution,
                                          tuple_of(&key, &counter, &parameters...));
    }
  }
}

}  // namespace detail

namespace random {

/// Names one sequence of random numbers. Any two seeds give independent ones.
class Key {
 public:
  template <detail::Integer Seed>
  KOKKOS_FUNCTION constexpr explicit Key(Seed seed) : bits_(static_cast<std::uint64_t>(seed)) {}

  /// An independent key for each `n`, such as the number of a time step.
  template <detail::Integer N>
  [[nodiscard]] KOKKOS_FUNCTION constexpr Key fold(N n) const {
    const detail::PhiloxBlock block =
        detail::random_block(bits_, static_cast<std::uint64_t>(n), detail::RandomStream::fold);
    return Key(std::uint64_t{block.b} << 32 | block.a);
  }

  /// `Key(key.bits())` is the same key, as for a restart.
  KOKKOS_FUNCTION constexpr std::uint64_t bits() const { return bits_; }

 private:
  std::uint64_t bits_;
};

/// A lazy operand of the counter's shape, with values in [0, 1).
template <class T = double, class Counter>
KOKKOS_FUNCTION auto uniform(Key key, Counter&& counter) {
  if constexpr (detail::check_random_real<T>()) {
    return detail::draw<T>(detail::Name::of("uniform"), detail::UniformDistribution<T>{},
                           typed(key.bits()),
                           detail::as_lazy_input(static_cast<Counter&&>(counter)));
  }
}

/// The same with mean 0 and standard deviation 1.
template <class T = double, class Counter>
KOKKOS_FUNCTION auto normal(Key key, Counter&& counter) {
  if constexpr (detail::check_random_real<T>()) {
    return detail::draw<T>(detail::Name::of("normal"), detail::NormalDistribution<T>{},
                           typed(key.bits()),
                           detail::as_lazy_input(static_cast<Counter&&>(counter)));
  }
}

/// The same with int64 values from `low` to `high - 1`. Throws ValueError if there are none.
template <class Counter>
KOKKOS_FUNCTION auto integers(Key key, Counter&& counter, detail::Int64Argument low,
                              detail::Int64Argument high) {
  return detail::draw<std::int64_t>(
      detail::Name::of("integers"), detail::IntegerDistribution{}, typed(key.bits()),
      detail::as_lazy_input(static_cast<Counter&&>(counter)), typed(low.get()),
      typed(detail::count_integers(low.get(), high.get())));
}

/// The same values one at a time, for any kernel.
// NOLINTBEGIN(readability-identifier-naming): like `ku::op`, they are named as functions.
namespace op {

template <class T = double>
  requires(detail::check_random_real<T>())
struct uniform {
  template <detail::Integer Counter>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(Key key, Counter counter) const {
    return detail::UniformDistribution<T>{}(key.bits(), static_cast<std::uint64_t>(counter));
  }
};

template <class T = double>
  requires(detail::check_random_real<T>())
struct normal {
  template <detail::Integer Counter>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(Key key, Counter counter) const {
    return detail::NormalDistribution<T>{}(key.bits(), static_cast<std::uint64_t>(counter));
  }
};

struct integers {
  template <detail::Integer Counter>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(Key key, Counter counter,
                                                      detail::Int64Argument low,
                                                      detail::Int64Argument high) const {
    return detail::IntegerDistribution{}(key.bits(), static_cast<std::uint64_t>(counter), low.get(),
                                         detail::count_integers(low.get(), high.get()));
  }
};

}  // namespace op
// NOLINTEND(readability-identifier-naming)
}  // namespace random
}  // namespace kufunc
