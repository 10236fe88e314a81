#include <kufunc/algorithms/detail/sorting_network.hpp>
#include <kufunc/backend/host/widest_vectors.hpp>
#include <kufunc/core/integers.hpp>

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

namespace kufunc::detail {
namespace {

/// Batcher's bitonic sort, in the form in which every comparison puts the smaller key first. Two
/// sorted runs are merged by comparing each key with its mirror image, and then with the keys at a
/// quarter, an eighth and so on of their joint length. Keys beyond the end would be the largest and
/// never move, so their comparisons are left out. The steps within a block stay in registers.
template <class Rank, std::size_t Bytes, std::size_t Vectors>
class BitonicNetwork {
  using Lanes = HostVector<Rank, Bytes>;
  static constexpr std::size_t width = Bytes / sizeof(Rank);

 public:
  static constexpr std::size_t block_length = Vectors * width;

  /// The last block has been filled up with the largest rank.
  static void sort(Rank* ranks, std::size_t length) {
    const std::size_t count = ceil_div(length, block_length);
    const auto change = [&](const auto& step, auto... block) {
      [&](auto&&... own) {
        step(own...);
        (own.store(ranks + block * block_length), ...);
      }(Block(ranks + block * block_length)...);
    };
    for (std::size_t i = 0; i < count; ++i) change([](Block& b) { sort_runs<block_length>(b); }, i);
    for (std::size_t run = 1; run < count; run *= 2) {
      for (std::size_t middle = run; middle < count; middle += 2 * run) {
        for (std::size_t i = 0; i < std::min(run, count - middle); ++i)
          change([](Block& a, Block& b) { order<block_length - 1>(a, b); }, middle - 1 - i,
                 middle + i);
      }
      for (std::size_t gap = run / 2; gap > 0; gap /= 2) {
        for (std::size_t i = gap; i < count; i = (i + 1) | gap)
          change([](Block& a, Block& b) { order<0>(a, b); }, i - gap, i);
      }
      for (std::size_t i = 0; i < count; ++i)
        change([](Block& b) { merge<block_length / 2>(b); }, i);
    }
  }

 private:
  static void each_vector(const auto& visit) {
    [&]<std::size_t... V>(std::index_sequence<V...>) {
      (visit(V), ...);
    }(std::make_index_sequence<Vectors>{});
  }

  struct Block {
    explicit Block(const Rank* from) {
      each_vector([&](std::size_t v) { std::memcpy(&vectors[v], from + v * width, Bytes); });
    }
    void store(Rank* to) const {
      each_vector([&](std::size_t v) { std::memcpy(to + v * width, &vectors[v], Bytes); });
    }

    Lanes vectors[Vectors];
  };

  /// Sets the smaller and the larger of each lane `i` of `a` and lane `i ^ Flip` of `b`.
  template <std::size_t Flip>
  static void compare(const Lanes& a, const Lanes& b, Lanes& smaller, Lanes& larger) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      const Lanes own = a;
      const Lanes other = __builtin_shufflevector(b, b, (I ^ Flip % width)...);
      smaller = own < other ? own : other;
      larger = own < other ? other : own;
    }(std::make_index_sequence<width>{});
  }

  /// Orders each key `i` of one block with key `i ^ Flip` of a later one. A flip leaves the keys of
  /// each later vector reversed, which makes no difference to the steps that follow it.
  template <std::size_t Flip>
  static void order(Block& first, Block& second) {
    each_vector([&](std::size_t v) {
      Lanes& other = second.vectors[v ^ Flip / width];
      compare<Flip>(first.vectors[v], other, first.vectors[v], other);
    });
  }

  /// The same within a block.
  template <std::size_t Flip>
  static void order(Block& block) {
    each_vector([&](std::size_t v) {
      Lanes& own = block.vectors[v];
      if constexpr (Flip < width) {
        Lanes larger;
        compare<Flip>(own, own, own, larger);
        [&]<std::size_t... I>(std::index_sequence<I...>) {
          own = __builtin_shufflevector(own, larger, (I < (I ^ Flip) ? I : I + width)...);
        }(std::make_index_sequence<width>{});
      } else if (const std::size_t later = v ^ Flip / width; v < later) {
        compare<Flip>(own, block.vectors[later], own, block.vectors[later]);
      }
    });
  }

  template <std::size_t Gap>
  static void merge(Block& block) {
    if constexpr (Gap > 0) {
      order<Gap>(block);
      merge<Gap / 2>(block);
    }
  }

  template <std::size_t Run>
  static void sort_runs(Block& block) {
    if constexpr (Run > 1) {
      sort_runs<Run / 2>(block);
      order<Run - 1>(block);
      merge<Run / 4>(block);
    }
  }
};

/// A network is not stable, but a real's two zeros are the only equal values that can be told
/// apart. They have neighbouring keys, so only their own run has to be put back in its order.
template <class Key, class Rank>
void restore_order_of_zeros(std::span<const Key> keys, std::span<Rank> sorted) {
  auto place = std::ranges::lower_bound(sorted, Rank{-1});
  for (const Key key : keys) {
    if (key == top_bit<Key> || key == top_bit<Key> - 1)
      *place++ = static_cast<Rank>(key ^ top_bit<Key>);
  }
}

}  // namespace

template <class Key>
void sort_by_network(std::span<const Key> keys, Key* sorted, KeyCoding<Key> coding,
                     InstructionSet set) {
  // Only signed integers are compared by one instruction.
  using Rank = std::make_signed_t<Key>;
  if (keys.empty()) return;
  run_in_vectors_of(set, [=](auto bytes) {
    constexpr std::size_t vectors = HostTuning::Sort::network_vectors;
    using Small = BitonicNetwork<Rank, decltype(bytes)::value, 1>;
    using Large = BitonicNetwork<Rank, decltype(bytes)::value, vectors>;
    alignas(HostTuning::cache_line) Rank room[max_network_keys<Key>];
    const std::span ranks(room, keys.size());
    std::fill_n(room + round_up(keys.size(), Large::block_length) - Large::block_length,
                Large::block_length, std::numeric_limits<Rank>::max());
    const KeyCoding<Key> own = coding;
    Key lower_zeros = 0;
    Key upper_zeros = 0;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      ranks[i] = static_cast<Rank>(keys[i] ^ top_bit<Key>);
      lower_zeros += ranks[i] == -1 ? 1 : 0;
      upper_zeros += ranks[i] == 0 ? 1 : 0;
    }
    if (ranks.size() <= Large::block_length / 2) {
      Small::sort(room, ranks.size());
    } else {
      Large::sort(room, ranks.size());
    }
    if (own.is_real() && lower_zeros > 0 && upper_zeros > 0) restore_order_of_zeros(keys, ranks);
    for (std::size_t i = 0; i < ranks.size(); ++i)
      sorted[i] = own.bits_of(static_cast<Key>(ranks[i]) ^ top_bit<Key>);
  });
}

template void sort_by_network(std::span<const std::uint32_t>, std::uint32_t*,
                              KeyCoding<std::uint32_t>, InstructionSet);
template void sort_by_network(std::span<const std::uint64_t>, std::uint64_t*,
                              KeyCoding<std::uint64_t>, InstructionSet);

}  // namespace kufunc::detail
