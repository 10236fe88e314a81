#pragma once

#include <kufunc/algorithms/detail/key_coding.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

// What one thread of a host does to sort. Keys are split into buckets by their highest digit that
// differs, again and again. Short stretches are sorted by a network, or for `argsort` by counting.
// Each step is stable. The standard library's stable sort allocates inside the threads, and takes
// ten times as long.
namespace kufunc::detail {

/// Keys, and unless `order` is null their former positions.
template <class Key>
struct KeysAndOrder {
  Key* keys;
  std::int64_t* order;
};

/// A stretch of a row, and the buffer in which it lies.
struct Stretch {
  std::int64_t first;
  std::int64_t last;
  bool is_in_spare;
};

template <class Key>
struct RankRange {
  Key lowest;
  Key highest;
};

/// There is a counter for each bucket.
using DigitCounters = std::array<std::int64_t, std::size_t{1} << HostTuning::Sort::max_digit_bits>;

/// The bucket of a rank is its distance from the lowest, without its low bits.
template <class Key>
struct Digit {
  Digit(RankRange<Key> range, std::int64_t length);

  Key lowest;
  int shift;
  std::size_t buckets;
};

/// The keys of one row move between two buffers, and end in `result` as values again.
template <class Key>
struct DigitSort {
  KeysAndOrder<Key> result;
  KeysAndOrder<Key> spare;
  KeyCoding<Key> coding;

  /// Writes the keys and positions of a stretch of values.
  void encode(const Key* input, Stretch stretch) const;

  void sort(Stretch stretch) const;

  // Threads that split one stretch together take these steps on their parts of it.

  RankRange<Key> range_of(Stretch stretch) const;
  void count(Stretch stretch, Digit<Key> digit, DigitCounters& counts) const;
  /// Moves the keys to the other buffer, each to the place of its bucket, which then advances.
  void scatter(Stretch stretch, Digit<Key> digit, DigitCounters& places) const;
};

}  // namespace kufunc::detail
