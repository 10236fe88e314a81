#pragma once

#include <kufunc/backend/cpu_features.hpp>
#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/backend/wide_product.hpp>
#include <kufunc/core/annotations.hpp>

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

struct PhiloxBlock {
  std::uint32_t a, b, c, d;

  friend bool operator==(PhiloxBlock, PhiloxBlock) = default;
};

KOKKOS_FUNCTION constexpr std::uint32_t low_word(std::uint64_t x) {
  return static_cast<std::uint32_t>(x);
}
KOKKOS_FUNCTION constexpr std::uint32_t high_word(std::uint64_t x) {
  return static_cast<std::uint32_t>(x >> 32);
}

/// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
/// (2011).
struct Philox {
  static constexpr std::uint32_t rounds = 10;
  static constexpr std::uint32_t first_factor = 0xD251'1F53;
  static constexpr std::uint32_t second_factor = 0xCD9E'8D57;

  KOKKOS_FUNCTION static constexpr std::uint32_t first_key(std::uint64_t key, std::uint32_t round) {
    return low_word(key) + round * 0x9E37'79B9U;
  }
  KOKKOS_FUNCTION static constexpr std::uint32_t second_key(std::uint64_t key,
                                                            std::uint32_t round) {
    return high_word(key) + round * 0xBB67'AE85U;
  }
};

KOKKOS_FUNCTION constexpr PhiloxBlock philox(std::uint64_t key, PhiloxBlock block) {
  KUFUNC_UNROLL
  for (std::uint32_t round = 0; round < Philox::rounds; ++round) {
    const std::uint64_t first = wide_product(block.a, Philox::first_factor);
    const std::uint64_t second = wide_product(block.c, Philox::second_factor);
    block = {high_word(second) ^ block.b ^ Philox::first_key(key, round), low_word(second),
             high_word(first) ^ block.d ^ Philox::second_key(key, round), low_word(first)};
  }
  return block;
}

/// Each use of a key has blocks of its own, so that they are independent of one another. These
/// numbers fix users' results, and must not change.
enum class RandomStream : std::uint8_t { uniform = 0, normal = 1, integers = 2, fold = 3 };

KOKKOS_FUNCTION constexpr PhiloxBlock random_block(std::uint64_t key, std::uint64_t counter,
                                                   RandomStream stream) {
  return philox(key,
                {low_word(counter), high_word(counter), static_cast<std::uint32_t>(stream), 0});
}

/// The random blocks of a host's batch of counters. Each word has an array, for vector loads.
class RandomBatch {
 public:
  RandomBatch(std::uint64_t key, const std::uint64_t* counters, std::int64_t count,
              RandomStream stream, InstructionSet set = best_instruction_set());

  PhiloxBlock operator[](std::int64_t i) const { return {a_[i], b_[i], c_[i], d_[i]}; }

 private:
  static constexpr std::size_t capacity = HostTuning::Map::batch_length;

  /// Returns how many blocks it has set.
  template <std::size_t Bytes>
  std::int64_t set_in_vectors(std::uint64_t key, const std::uint64_t* counters, std::int64_t count,
                              RandomStream stream);

  std::uint32_t a_[capacity], b_[capacity], c_[capacity], d_[capacity];
};

}  // namespace kufunc::detail
