#include <kufunc/algorithms/detail/philox.hpp>
#include <kufunc/backend/host/widest_vectors.hpp>

#include <array>
#include <cstring>

namespace kufunc::detail {

/// `philox` on a few vectors of counters. Each word takes 64 bits, of which the high half is
/// ignored, so that nothing has to be shuffled.
template <std::size_t Bytes>
std::int64_t RandomBatch::set_in_vectors(std::uint64_t key, const std::uint64_t* counters,
                                         std::int64_t count, RandomStream stream) {
  using Words = HostVector<std::uint64_t, Bytes>;
  constexpr std::int64_t lanes = Bytes / sizeof(std::uint64_t);
  // The rounds of one block wait for each other, so as many vectors take turns as have registers.
  constexpr std::int64_t vectors = Bytes == 64 ? 4 : 2;
  const auto store = [](const Words& words, std::uint32_t* to) {
    const auto halves = __builtin_convertvector(words, HostVector<std::uint32_t, Bytes / 2>);
    std::memcpy(to, &halves, sizeof(halves));
  };
  // g++ 12 would spread a scalar over the lanes one by one, inside the loop.
  const auto spread = [](std::uint64_t word, Words& to) {
    std::array<std::uint64_t, lanes> words;
    words.fill(word);
    std::memcpy(&to, words.data(), Bytes);
  };
  Words streams;
  Words keys[Philox::rounds][2];
  spread(static_cast<std::uint64_t>(stream), streams);
  for (std::uint32_t round = 0; round < Philox::rounds; ++round) {
    spread(Philox::first_key(key, round), keys[round][0]);
    spread(Philox::second_key(key, round), keys[round][1]);
  }

  std::int64_t done = 0;
  for (; done + vectors * lanes <= count; done += vectors * lanes) {
    Words a[vectors];
    Words b[vectors];
    Words c[vectors];
    Words d[vectors]{};
    for (std::int64_t v = 0; v < vectors; ++v) {
      std::memcpy(&a[v], counters + done + v * lanes, Bytes);
      b[v] = a[v] >> 32;
      c[v] = streams;
    }
    for (const auto& [first_key, second_key] : keys) {
      for (std::int64_t v = 0; v < vectors; ++v) {
        Words first;
        Words second;
        multiply_low_halves(a[v], Philox::first_factor, first);
        multiply_low_halves(c[v], Philox::second_factor, second);
        a[v] = second >> 32 ^ b[v] ^ first_key;
        c[v] = first >> 32 ^ d[v] ^ second_key;
        b[v] = second;
        d[v] = first;
      }
    }
    for (std::int64_t v = 0; v < vectors; ++v) {
      store(a[v], a_ + done + v * lanes);
      store(b[v], b_ + done + v * lanes);
      store(c[v], c_ + done + v * lanes);
      store(d[v], d_ + done + v * lanes);
    }
  }
  return done;
}

RandomBatch::RandomBatch(std::uint64_t key, const std::uint64_t* counters, std::int64_t count,
                         RandomStream stream, InstructionSet set) {
  std::int64_t done = 0;
  run_in_vectors_of(set, [&](auto bytes) {
    // Two lanes are no faster than scalars.
    if constexpr (decltype(bytes)::value > 16)
      done = set_in_vectors<decltype(bytes)::value>(key, counters, count, stream);
  });
  for (; done < count; ++done) {
    const PhiloxBlock block = random_block(key, counters[done], stream);
    a_[done] = block.a;
    b_[done] = block.b;
    c_[done] = block.c;
    d_[done] = block.d;
  }
}

}  // namespace kufunc::detail
