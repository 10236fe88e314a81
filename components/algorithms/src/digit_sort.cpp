#include "digit_sort.hpp"

#include <kufunc/algorithms/detail/sorting_network.hpp>
#include <kufunc/backend/host/widest_vectors.hpp>
#include <kufunc/core/integers.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <type_traits>

namespace kufunc::detail {
namespace {

using SortTuning = HostTuning::Sort;

template <class Work>
void with_widest_vectors(const Work& work) {
  run_in_vectors_of(best_instruction_set(), [&](auto /*bytes*/) { work(); });
}

/// Each key's place is the number of those that precede it. Counting them vectorises, and has no
/// branch to mispredict.
template <class Key>
// NOLINTNEXTLINE(readability-non-const-parameter): it misses a store at a dependent index
void order_by_counting(KeysAndOrder<Key> from, std::int64_t* sorted_order, std::size_t length,
                       KeyCoding<Key> coding) {
  // Only signed integers are compared by one instruction.
  using Rank = std::make_signed_t<Key>;
  constexpr std::size_t most = SortTuning::max_counted;

  std::array<Rank, most> ranks;
  std::array<std::int64_t, most> order;
  for (std::size_t i = 0; i < length; ++i) {
    ranks[i] = static_cast<Rank>(coding.rank_of(from.keys[i]) ^ top_bit<Key>);
    order[i] = from.order[i];
  }
  constexpr std::size_t width = 128 / sizeof(Rank);
  std::fill(ranks.data() + length, ranks.data() + round_up(length, width), 0);
  std::array<std::uint8_t, most> ties{};
  for (std::size_t first = 0; first < length; first += width) {
    std::array<Rank, width> smaller{};
    for (std::size_t j = 0; j < length; ++j) {
      for (std::size_t i = 0; i < width; ++i) smaller[i] += ranks[j] < ranks[first + i] ? 1 : 0;
    }
    // Equal keys count the same ones, and then take the following places in turn.
    for (std::size_t i = 0; i < std::min(width, length - first); ++i)
      sorted_order[smaller[i] + ties[static_cast<std::size_t>(smaller[i])]++] = order[first + i];
  }
}

template <class Key>
KeysAndOrder<Key> from_place(KeysAndOrder<Key> row, std::int64_t first) {
  return {row.keys + first, row.order == nullptr ? nullptr : row.order + first};
}

}  // namespace

template <class Key>
Digit<Key>::Digit(RankRange<Key> range, std::int64_t length) : lowest(range.lowest) {
  const Key span = range.highest - range.lowest;
  const int bits = std::min(ceil_log2(length), SortTuning::max_digit_bits);
  shift = std::max(static_cast<int>(std::bit_width(span)) - bits, 0);
  buckets = (span >> shift) + 1;
}

template <class Key>
void DigitSort<Key>::encode(const Key* input, Stretch stretch) const {
  const auto [keys, order] = stretch.is_in_spare ? spare : result;
  with_widest_vectors([=, own = coding, to = keys] {
    for (std::int64_t i = stretch.first; i < stretch.last; ++i) to[i] = own.key_of(input[i]);
  });
  if (order != nullptr) std::iota(order + stretch.first, order + stretch.last, stretch.first);
}

template <class Key>
RankRange<Key> DigitSort<Key>::range_of(Stretch stretch) const {
  const Key* const keys = (stretch.is_in_spare ? spare : result).keys;
  RankRange<Key> range{};
  with_widest_vectors([&] {
    Key lowest = ~Key{0};
    Key highest = 0;
    for (std::int64_t i = stretch.first; i < stretch.last; ++i) {
      lowest = std::min(lowest, keys[i]);
      highest = std::max(highest, keys[i]);
    }
    range = {coding.rank_of(lowest), coding.rank_of(highest)};
  });
  return range;
}

template <class Key>
void DigitSort<Key>::count(Stretch stretch, Digit<Key> digit, DigitCounters& counts) const {
  const Key* const keys = (stretch.is_in_spare ? spare : result).keys;
  const KeyCoding<Key> own = coding;
  std::fill_n(counts.begin(), digit.buckets, 0);
  for (std::int64_t i = stretch.first; i < stretch.last; ++i)
    ++counts[(own.rank_of(keys[i]) - digit.lowest) >> digit.shift];
}

template <class Key>
void DigitSort<Key>::scatter(Stretch stretch, Digit<Key> digit, DigitCounters& places) const {
  const KeysAndOrder<Key> from = stretch.is_in_spare ? spare : result;
  const KeysAndOrder<Key> to = stretch.is_in_spare ? result : spare;
  const KeyCoding<Key> own = coding;
  for (std::int64_t i = stretch.first; i < stretch.last; ++i) {
    const Key key = from.keys[i];
    const std::int64_t place = places[(own.rank_of(key) - digit.lowest) >> digit.shift]++;
    to.keys[place] = key;
    if (from.order != nullptr) to.order[place] = from.order[i];
  }
}

template <class Key>
void DigitSort<Key>::sort(
    Stretch stretch) const {  // NOLINT(misc-no-recursion): once for each digit
  const std::int64_t length = stretch.last - stretch.first;
  const auto from = from_place(stretch.is_in_spare ? spare : result, stretch.first);
  const auto to = from_place(result, stretch.first);
  if (length == 0) return;
  const bool has_order = from.order != nullptr;
  const auto size = static_cast<std::size_t>(length);
  if (!has_order && length <= max_network_keys<Key>)
    return sort_by_network<Key>({from.keys, size}, to.keys, coding);
  if (length <= SortTuning::max_counted)
    return with_widest_vectors([&] { order_by_counting(from, to.order, size, coding); });

  const Digit<Key> digit(range_of(stretch), length);
  if (digit.buckets == 1) {
    if (!has_order) {
      std::transform(from.keys, from.keys + length, to.keys,
                     [own = coding](Key key) { return own.bits_of(key); });
    } else if (stretch.is_in_spare) {
      std::copy_n(from.order, length, to.order);
    }
    return;
  }
  DigitCounters places;
  count(stretch, digit, places);
  std::exclusive_scan(places.data(), places.data() + digit.buckets, places.data(), stretch.first);
  scatter(stretch, digit, places);

  const std::int64_t max_joined =
      has_order ? SortTuning::max_joined : SortTuning::max_joined_in_network;
  Stretch joined{stretch.first, stretch.first, !stretch.is_in_spare};
  for (std::size_t bucket = 0; bucket < digit.buckets; ++bucket) {
    if (places[bucket] - joined.first > max_joined && places[bucket] > joined.last) {
      sort(joined);
      joined.first = joined.last;
    }
    joined.last = places[bucket];
  }
  sort(joined);
}

template struct Digit<std::uint32_t>;
template struct Digit<std::uint64_t>;
template struct DigitSort<std::uint32_t>;
template struct DigitSort<std::uint64_t>;

}  // namespace kufunc::detail
