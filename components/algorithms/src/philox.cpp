#include <kufunc/algorithms/detail/philox.hpp>
#include <kufunc/backend/avx2_words.hpp>

#include <cstring>

namespace kufunc::detail {

#ifdef KUFUNC_USES_AVX2_WORDS
namespace {

/// `philox` on four counters at a time. Each word takes 64 bits, of which the high half is ignored,
/// so that nothing has to be shuffled. Returns how many blocks it has set.
KUFUNC_USES_AVX2_WORDS std::int64_t set_in_fours(RandomBatch& batch, std::uint64_t key,
                                                 const std::uint64_t* counters, std::int64_t count,
                                                 RandomStream stream) {
  // The rounds of one block wait for each other, so two vectors take turns.
  constexpr int vectors = 2;
  constexpr int width = 4 * vectors;
  std::int64_t done = 0;
  for (; done + width <= count; done += width) {
    Avx2Words a[vectors];
    Avx2Words b[vectors];
    Avx2Words c[vectors];
    Avx2Words d[vectors]{};
    std::memcpy(a, counters + done, sizeof(a));
    for (int v = 0; v < vectors; ++v) {
      b[v] = a[v] >> 32;
      c[v] = d[v] + static_cast<std::uint64_t>(stream);
    }
    for (std::uint32_t round = 0; round < Philox::rounds; ++round) {
      for (int v = 0; v < vectors; ++v) {
        const Avx2Words first = multiply_low_halves(a[v], Philox::first_factor);
        const Avx2Words second = multiply_low_halves(c[v], Philox::second_factor);
        a[v] = second >> 32 ^ b[v] ^ Philox::first_key(key, round);
        c[v] = first >> 32 ^ d[v] ^ Philox::second_key(key, round);
        b[v] = second;
        d[v] = first;
      }
    }
    for (int i = 0; i < width; ++i) {
      batch.set(done + i, {low_word(a[i / 4][i % 4]), low_word(b[i / 4][i % 4]),
                           low_word(c[i / 4][i % 4]), low_word(d[i / 4][i % 4])});
    }
  }
  return done;
}

}  // namespace
#endif

RandomBatch::RandomBatch(std::uint64_t key, const std::uint64_t* counters, std::int64_t count,
                         RandomStream stream) {
  std::int64_t done = 0;
#ifdef KUFUNC_USES_AVX2_WORDS
  if (best_instruction_set() >= InstructionSet::avx2)
    done = set_in_fours(*this, key, counters, count, stream);
#endif
  for (; done < count; ++done) set(done, random_block(key, counters[done], stream));
}

}  // namespace kufunc::detail
