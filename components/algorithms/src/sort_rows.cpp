#include <kufunc/algorithms/detail/sort_rows.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/map/host/share.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "spare_rows.hpp"

// A host sorts short rows by counting, and others by their digits from the lowest. The standard
// library's stable sort allocates inside the threads, and takes several times as long.
namespace kufunc::detail {
namespace {

using SortTuning = HostTuning::Sort;

template <class Key>
KeyRows<Key> one_row(const KeyRows<Key>& rows, std::int64_t row) {
  const std::int64_t first = row * rows.length;
  return {rows.keys + first, rows.order == nullptr ? nullptr : rows.order + first, 1, rows.length,
          rows.has_two_zeros};
}

/// Each key's place is the number of those that precede it. Counting them vectorises, and has no
/// branch to mispredict.
template <class Key>
void sort_by_counting(const KeyRows<Key> row) {
  std::array<Key, SortTuning::max_counted> keys;
  std::array<Key, SortTuning::max_counted> ranks;
  const auto length = static_cast<std::size_t>(row.length);
  for (std::size_t i = 0; i < length; ++i) ranks[i] = row.rank_of(keys[i] = row.keys[i]);
  // Equal keys count the same ones, and then take the following places in turn.
  std::array<std::uint8_t, SortTuning::max_counted> ties{};
  for (std::size_t i = 0; i < length; ++i) {
    std::uint32_t smaller = 0;
    for (std::size_t j = 0; j < length; ++j) smaller += ranks[j] < ranks[i] ? 1 : 0;
    const std::uint32_t place = smaller + ties[smaller]++;
    row.keys[place] = keys[i];
    if (row.order != nullptr) row.order[place] = as_signed(i);
  }
}

/// A row is cut into parts, each of which has a counter for every digit.
template <class Key>
class RadixSort {
 public:
  RadixSort(std::int64_t length, std::int64_t parts)
      : bits_(length < SortTuning::min_long_row ? SortTuning::digit_bits
                                                : SortTuning::long_row_digit_bits),
        parts_(parts) {}

  std::int64_t counter_bytes() const {
    return (parts_ << bits_) * std::int64_t{sizeof(std::int64_t)};
  }

  /// `share(work)` calls `work(part)` for each part.
  void run(const KeyRows<Key>& row, KeyRows<Key> to, std::byte* scratch, const auto& share) const {
    auto* const counters = reinterpret_cast<std::int64_t*>(scratch);
    const auto for_parts = [&](const auto& work) {
      share([&](std::int64_t part) {
        work(share_start(row.length, parts_, part), share_start(row.length, parts_, part + 1),
             counters + (part << bits_));
      });
    };
    if (row.order != nullptr) {
      for_parts([&](std::int64_t first, std::int64_t last, std::int64_t* /*counters*/) {
        std::iota(row.order + first, row.order + last, first);
      });
    }
    KeyRows<Key> from = row;
    for (int shift = 0; shift < int{8 * sizeof(Key)}; shift += bits_) {
      for_parts(std::bind_front(&RadixSort::count_digits, this, from, shift));
      if (!turn_into_offsets(counters, row.length)) continue;
      for_parts(std::bind_front(&RadixSort::move_keys, this, from, to, shift));
      std::swap(from, to);
    }
    if (from.keys == row.keys) return;
    for_parts([&](std::int64_t first, std::int64_t last, std::int64_t* /*counters*/) {
      std::copy(from.keys + first, from.keys + last, row.keys + first);
      if (row.order != nullptr) std::copy(from.order + first, from.order + last, row.order + first);
    });
  }

 private:
  void count_digits(const KeyRows<Key> from, int shift, std::int64_t first, std::int64_t last,
                    std::int64_t* counters) const {
    const Key mask = (Key{1} << bits_) - 1;
    std::fill_n(counters, mask + 1, 0);
    for (std::int64_t i = first; i < last; ++i)
      ++counters[from.rank_of(from.keys[i]) >> shift & mask];
  }

  /// Returns false if all keys have one digit, so that none would move.
  bool turn_into_offsets(std::int64_t* counters, std::int64_t length) const {
    std::int64_t offset = 0;
    for (std::int64_t digit = 0; digit < std::int64_t{1} << bits_; ++digit) {
      const std::int64_t start = offset;
      for (std::int64_t part = 0; part < parts_; ++part)
        offset += std::exchange(counters[(part << bits_) + digit], offset);
      if (offset - start == length) return false;
    }
    return true;
  }

  void move_keys(const KeyRows<Key> from, const KeyRows<Key> to, int shift, std::int64_t first,
                 std::int64_t last, std::int64_t* offsets) const {
    const Key mask = (Key{1} << bits_) - 1;
    for (std::int64_t i = first; i < last; ++i) {
      const Key key = from.keys[i];
      const std::size_t digit = from.rank_of(key) >> shift & mask;
      const std::int64_t place = offsets[digit]++;
      to.keys[place] = key;
      if (from.order != nullptr) to.order[place] = from.order[i];
    }
  }

  int bits_;
  std::int64_t parts_;
};

template <class Key>
void sort_on_host(Executor exec, std::string_view name, const KeyRows<Key>& rows) {
  const auto share = [&](const HostWork& work, const auto& task) {
    const auto tasks = [&](std::int64_t first, std::int64_t last, std::byte* scratch) {
      for (std::int64_t i = first; i < last; ++i) task(i, first, scratch);
    };
    share_on_host(exec, name, work, std::cref(tasks));
  };
  if (rows.length <= SortTuning::max_counted) {
    return share({"counting", rows.rows, rows.length}, [&](std::int64_t row, auto... /*unused*/) {
      sort_by_counting(one_row(rows, row));
    });
  }

  const SpareRows<Key> spare(exec, rows, true);
  const int threads = available_threads(exec);
  if (rows.rows >= threads || rows.length < SortTuning::min_long_row) {
    const RadixSort<Key> radix(rows.length, 1);
    // A thread keeps to one spare row, which stays in its cache.
    return share({"radix", rows.rows, rows.length, radix.counter_bytes()},
                 [&](std::int64_t row, std::int64_t first, std::byte* scratch) {
                   radix.run(one_row(rows, row), one_row(spare.rows(), first), scratch,
                             [](const auto& work) { work(0); });
                 });
  }
  const RadixSort<Key> radix(rows.length, threads);
  const Workspace counters(exec, radix.counter_bytes());
  for (std::int64_t row = 0; row < rows.rows; ++row) {
    radix.run(one_row(rows, row), one_row(spare.rows(), 0), counters.data(), [&](const auto& work) {
      share({"radix", threads, rows.length / threads},
            [&](std::int64_t part, auto... /*unused*/) { work(part); });
    });
  }
}

}  // namespace

template <class Key>
void sort_rows(Executor exec, std::string_view name, const KeyRows<Key>& rows) {
  if (rows.rows == 0 || rows.length == 0) return;
  if (runs_on_host(exec)) return sort_on_host(exec, name, rows);
  merge_sort_rows(exec, name, rows);
}

template void sort_rows(Executor, std::string_view, const KeyRows<std::uint32_t>&);
template void sort_rows(Executor, std::string_view, const KeyRows<std::uint64_t>&);

RowLayout::RowLayout(std::string_view name, const Shape& whole, const Shape& axes)
    : shape(whole), strides(whole), kept_dims(whole) {
  std::array<bool, max_rank> is_in_row{};
  for (const std::int64_t axis : axes) {
    if (std::exchange(is_in_row[static_cast<std::size_t>(resolve_axis(name, axis, whole.rank()))],
                      true))
      throw ValueError(concat(name, ": axis ", axis, " is repeated"));
  }
  const auto lay_out = [&](bool in_row, std::int64_t stride) {
    for (int axis = whole.rank() - 1; axis >= 0; --axis) {
      if (is_in_row[static_cast<std::size_t>(axis)] != in_row) continue;
      strides[axis] = stride;
      stride *= whole[axis];
    }
    return stride;
  };
  length = lay_out(true, 1);
  lay_out(false, length);
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (is_in_row[static_cast<std::size_t>(axis)]) {
      kept_dims[axis] = 1;
    } else {
      kept.push_back(whole[axis]);
    }
  }
}

}  // namespace kufunc::detail
