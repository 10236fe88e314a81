#include <kufunc/engine/map/host/share.hpp>

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "digit_sort.hpp"
#include "row_sorts.hpp"

// How a host's threads share a sort: by rows, or else by splitting each row together.
namespace kufunc::detail {
namespace {

template <class Key>
class HostSort {
 public:
  HostSort(Executor exec, std::string_view name, const KeyRows<Key>& rows)
      : exec_(exec),
        name_(name),
        rows_(rows),
        threads_(available_threads(exec)),
        shares_rows_(rows.rows >= threads_ || rows.length < HostTuning::Sort::min_long_row),
        rows_at_once_(shares_rows_ ? std::min(rows.rows, threads_) : 1),
        keys_(exec, rows_at_once_ * rows.length * (rows.order == nullptr ? 1 : 2)),
        order_(exec, rows.order == nullptr ? 0 : rows_at_once_ * rows.length),
        parts_(exec, shares_rows_ ? 0 : threads_) {}

  void run() const {
    if (shares_rows_) return share_rows();
    for (std::int64_t row = 0; row < rows_.rows; ++row) {
      const DigitSort<Key> sort = sort_for(row, 0);
      const Stretch whole{0, rows_.length, true};
      for_parts(whole, [&](std::size_t /*part*/, Stretch own) {
        sort.encode(one_row(rows_, row).input, own);
      });
      sort_together(sort, whole);
    }
  }

 private:
  /// What one thread finds in its part of a stretch.
  struct Part {
    RankRange<Key> range;
    DigitCounters places;
  };

  /// Each of the rows that are sorted at once has a `slot` of the workspace.
  DigitSort<Key> sort_for(std::int64_t row, std::int64_t slot) const {
    const KeyRows<Key> own = one_row(rows_, row);
    if (own.order == nullptr)
      return {{own.sorted, nullptr}, {keys_.data() + slot * own.length, nullptr}, own.coding};
    Key* const keys = keys_.data() + 2 * slot * own.length;
    return {{keys, own.order}, {keys + own.length, order_.data() + slot * own.length}, own.coding};
  }

  void share(std::int64_t tasks, std::int64_t elements, const auto& task) const {
    const auto some = [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
      for (std::int64_t i = first; i < last; ++i) task(i);
    };
    share_on_host(exec_, name_, {"digits", tasks, elements / tasks}, std::cref(some));
  }

  void share_rows() const {
    share(rows_at_once_, rows_.rows * rows_.length, [&](std::int64_t slot) {
      const std::int64_t last = share_start(rows_.rows, rows_at_once_, slot + 1);
      for (std::int64_t row = share_start(rows_.rows, rows_at_once_, slot); row < last; ++row) {
        const DigitSort<Key> sort = sort_for(row, slot);
        sort.encode(one_row(rows_, row).input, {0, rows_.length, true});
        sort.sort({0, rows_.length, true});
      }
    });
  }

  void for_parts(Stretch stretch, const auto& work) const {
    const std::int64_t length = stretch.last - stretch.first;
    share(threads_, length, [&](std::int64_t part) {
      work(static_cast<std::size_t>(part),
           Stretch{stretch.first + share_start(length, threads_, part),
                   stretch.first + share_start(length, threads_, part + 1), stretch.is_in_spare});
    });
  }

  /// Gives the end of each bucket, and returns their number. If that is 1, no key has moved.
  std::size_t split_together(const DigitSort<Key>& sort, Stretch stretch,
                             DigitCounters& ends) const {
    const std::span parts(parts_.data(), static_cast<std::size_t>(threads_));
    for_parts(stretch, [&](std::size_t i, Stretch own) { parts[i].range = sort.range_of(own); });
    RankRange<Key> range = parts[0].range;
    for (const Part& part : parts) {
      range = {std::min(range.lowest, part.range.lowest),
               std::max(range.highest, part.range.highest)};
    }
    const Digit<Key> digit(range, stretch.last - stretch.first);
    if (digit.buckets == 1) return 1;

    for_parts(stretch,
              [&](std::size_t i, Stretch own) { sort.count(own, digit, parts[i].places); });
    std::int64_t place = stretch.first;
    for (std::size_t bucket = 0; bucket < digit.buckets; ++bucket) {
      for (Part& part : parts) place += std::exchange(part.places[bucket], place);
      ends[bucket] = place;
    }
    for_parts(stretch,
              [&](std::size_t i, Stretch own) { sort.scatter(own, digit, parts[i].places); });
    return digit.buckets;
  }

  // NOLINTNEXTLINE(misc-no-recursion): once for each digit
  void sort_together(const DigitSort<Key>& sort, Stretch stretch) const {
    DigitCounters ends;
    const std::size_t buckets = split_together(sort, stretch, ends);
    if (buckets == 1)
      return for_parts(stretch, [&](std::size_t /*part*/, Stretch own) { sort.sort(own); });

    // A thread takes the buckets that start in its part, unless one would keep the others waiting.
    const auto bucket_at = [&](std::size_t i) {
      return Stretch{i == 0 ? stretch.first : ends[i - 1], ends[i], !stretch.is_in_spare};
    };
    const auto is_large = [&](Stretch bucket) {
      return bucket.last - bucket.first >=
             std::max(rows_.length / (4 * threads_), HostTuning::Sort::min_long_row);
    };
    for_parts(stretch, [&](std::size_t /*part*/, Stretch own) {
      for (std::size_t i = 0; i < buckets; ++i) {
        const Stretch bucket = bucket_at(i);
        if (bucket.first >= own.first && bucket.first < own.last && !is_large(bucket))
          sort.sort(bucket);
      }
    });
    for (std::size_t i = 0; i < buckets; ++i) {
      if (is_large(bucket_at(i))) sort_together(sort, bucket_at(i));
    }
  }

  Executor exec_;
  std::string_view name_;
  KeyRows<Key> rows_;
  std::int64_t threads_;
  bool shares_rows_;
  std::int64_t rows_at_once_;
  Spare<Key> keys_;
  Spare<std::int64_t> order_;
  Spare<Part> parts_;
};

}  // namespace

template <class Key>
void sort_on_host(Executor exec, std::string_view name, const KeyRows<Key>& rows) {
  HostSort<Key>(exec, name, rows).run();
}

template void sort_on_host(Executor, std::string_view, const KeyRows<std::uint32_t>&);
template void sort_on_host(Executor, std::string_view, const KeyRows<std::uint64_t>&);

}  // namespace kufunc::detail
