#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/vendor_sort.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/engine/scatter/scatter.hpp>

namespace kufunc::detail {

/// Room for some of a scatter's updates, and a stable sort of them by cell. Kokkos's sort would
/// allocate and fence, and its bins collapse when a few cells take all the updates.
class SortedBatch {
 public:
  /// An update's cell, and below it the update's number in the batch.
  using Key = std::uint64_t;

  /// It takes all its memory at once, so that a call which runs out has written nothing.
  SortedBatch(const Scatter& scatter, std::int64_t value_size);

  std::int64_t capacity() const { return capacity_; }
  Key* keys() const { return reinterpret_cast<Key*>(keys_.data()); }
  /// It has room for twice the capacity: the values as they come, and then as the keys are sorted.
  std::byte* values() const { return values_.data(); }

  /// Sorts the first `count` keys, and returns where they then lie. The values stay in place.
  const Key* sort(int count) const;

  KOKKOS_FORCEINLINE_FUNCTION static Key key_of(std::int64_t cell, std::int64_t number) {
    return static_cast<Key>(cell) << number_bits | static_cast<Key>(number);
  }
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t cell_of(Key key) {
    return static_cast<std::int64_t>(key >> number_bits);
  }
  KOKKOS_FORCEINLINE_FUNCTION static Key number_of(Key key) {
    return key % (Key{1} << number_bits);
  }

 private:
  static constexpr int number_bits = DeviceTuning::Scatter::sorted_batch_bits;

  BitRange cell_bits() const;
  std::int64_t count_spare_bytes() const;

  const Scatter& scatter_;
  std::int64_t capacity_;
  std::int64_t spare_bytes_;
  Workspace keys_;
  Workspace values_;
  Workspace spare_;  ///< for the sort
};

}  // namespace kufunc::detail
