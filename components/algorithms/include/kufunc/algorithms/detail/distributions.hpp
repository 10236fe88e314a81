#pragma once

#include <kufunc/algorithms/detail/philox.hpp>
#include <kufunc/math/detail/builtin.hpp>

#include <concepts>
#include <cstdint>

// From a key and a counter to one random number, as functors of lazy steps.
namespace kufunc::detail {

/// `Own::from_bits` turns a block and any parameters into a `T`. The key and the parameters are
/// inputs of the step, because a `batch` is static, and each is the same throughout.
template <class Own, class T, RandomStream stream>
struct Distribution : UfuncTraits {
  static constexpr bool is_builtin = true;

  template <class... Parameters>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(std::uint64_t key, std::uint64_t counter,
                                           Parameters... parameters) const {
    return Own::from_bits(random_block(key, counter, stream), parameters...);
  }

  template <class... Parameters>
  static void batch(T* result, std::int64_t count, const std::uint64_t* keys,
                    const std::uint64_t* counters, const Parameters*... parameters) {
    if (count <= 0) return;  // there is then no key to read
    const RandomBatch bits(*keys, counters, count, stream);
    for (std::int64_t i = 0; i < count; ++i) result[i] = Own::from_bits(bits[i], *parameters...);
  }
};

/// It takes as many bits as `T` holds, so every step is exact.
template <class T>
struct UniformDistribution : Distribution<UniformDistribution<T>, T, RandomStream::uniform> {
  static constexpr bool ends_rounded = true;

  KOKKOS_FORCEINLINE_FUNCTION static T from_bits(PhiloxBlock bits) {
    if constexpr (std::same_as<T, float>) {
      return static_cast<float>(static_cast<std::int32_t>(bits.a >> 8)) * 0x1p-24F;
    } else {
      return static_cast<std::int32_t>(bits.a >> 5) * 0x1p-27 +
             static_cast<std::int32_t>((bits.a & 31U) << 21 | bits.b >> 11) * 0x1p-53;
    }
  }
};

/// Box and Muller's transform. A lone value takes the same functions as a host's batch.
template <class T>
struct NormalDistribution : Distribution<NormalDistribution<T>, T, RandomStream::normal> {
  KOKKOS_FORCEINLINE_FUNCTION static T from_bits(PhiloxBlock bits) {
    return Function<op::sqrt>{}(-2 * Function<op::log>{}(fraction(bits))) *
           Function<op::cos>{}(angle(bits));
  }

  static void batch(T* result, std::int64_t count, const std::uint64_t* keys,
                    const std::uint64_t* counters) {
    Uninitialized<T, batch_length> radii;
    Uninitialized<T, batch_length> angles;
    if (count <= 0) return;  // there is then no key to read
    const RandomBatch bits(*keys, counters, count, RandomStream::normal);
    for (std::int64_t i = 0; i < count; ++i) {
      radii.items[i] = fraction(bits[i]);
      angles.items[i] = angle(bits[i]);
    }
    apply<op::log>(radii.items, count);
    for (std::int64_t i = 0; i < count; ++i) radii.items[i] *= -2;
    apply<op::sqrt>(radii.items, count);
    apply<op::cos>(angles.items, count);
    for (std::int64_t i = 0; i < count; ++i) result[i] = radii.items[i] * angles.items[i];
  }

 private:
  template <class Op>
  using Function = BuiltinFunctor<Op, Rule::none>;

  template <class Op>
  static void apply(T* values, std::int64_t count) {
    apply_to_batch(LoopFunction<Function<Op>, LoopTypes<T(T)>>{}, values, count, values);
  }

  /// It lies in (0, 1], and keeps 62 bits near 0, from where the tails come.
  KOKKOS_FORCEINLINE_FUNCTION static T fraction(PhiloxBlock bits) {
    return scaled(bits.a >> 1, 0x1p-31) + scaled(bits.b >> 1 | 1U, 0x1p-62);
  }

  /// Half a turn gives every cosine.
  KOKKOS_FORCEINLINE_FUNCTION static T angle(PhiloxBlock bits) {
    return (scaled(bits.c >> 1, 0x1p-31) + scaled(bits.d >> 1, 0x1p-62)) * Kokkos::numbers::pi_v<T>;
  }

  /// Processors convert signed integers faster.
  KOKKOS_FORCEINLINE_FUNCTION static T scaled(std::uint32_t bits, double unit) {
    return static_cast<T>(static_cast<std::int32_t>(bits)) * static_cast<T>(unit);
  }
};

/// It scales all 128 bits to the range, which is fair to within 2^-64 without rejecting any.
struct IntegerDistribution
    : Distribution<IntegerDistribution, std::int64_t, RandomStream::integers> {
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t from_bits(PhiloxBlock bits, std::int64_t low,
                                                            std::uint64_t count) {
    // This is (count * word + carry) / 2^32, which fits 64 bits, as each partial sum does.
    const auto scaled = [&](std::uint64_t word, std::uint64_t carry) {
      return high_word(count) * word + high_word(carry) +
             high_word(low_word(count) * word + low_word(carry));
    };
    return static_cast<std::int64_t>(
        static_cast<std::uint64_t>(low) +
        scaled(bits.a, scaled(bits.b, scaled(bits.c, scaled(bits.d, 0)))));
  }
};

}  // namespace kufunc::detail
