#pragma once

#include <kufunc/algorithms/detail/sort_order.hpp>

#include <cstdint>
#include <string_view>

namespace kufunc::detail {

/// Dense rows of keys, in the memory of the instance that sorts them.
template <class Key>
struct KeyRows {
  Key* keys;
  std::int64_t* order;  ///< null, or where to write each sorted key's former position in its row
  std::int64_t rows;
  std::int64_t length;
  bool has_two_zeros;  ///< the keys are those of reals

  /// The key by which a key is ordered.
  KOKKOS_FORCEINLINE_FUNCTION Key rank_of(Key key) const {
    return key + (has_two_zeros && key == top_bit<Key> - 1 ? 1 : 0);
  }
};

/// Sorts each row, and keeps equal keys in their order. It takes as much workspace again.
template <class Key>
void sort_rows(Executor exec, std::string_view name, const KeyRows<Key>& rows);

/// The device's way, which also runs, slowly, on a host. Tests rely on that.
template <class Key>
void merge_sort_rows(Executor exec, std::string_view name, const KeyRows<Key>& rows);

/// How an array lies in the workspace so that some of its axes make dense rows.
struct RowLayout {
  /// Throws ValueError for an axis that is repeated or out of range.
  RowLayout(std::string_view name, const Shape& whole, const Shape& axes);

  Shape shape;
  Strides strides;
  Shape kept;       ///< the other axes' extents
  Shape kept_dims;  ///< the same, with 1 for each of the rows' axes
  std::int64_t length = 1;
};

/// The sorted keys of an operand's rows.
template <class Key, class Space>
class SortedRows {
 public:
  /// `keys` is a lazy operand of the layout's shape.
  template <class Args, class Keys>
  SortedRows(std::string_view name, const Args& args, const RowLayout& layout, const Keys& keys,
             bool are_real, std::int64_t* order = nullptr)
      : memory_(*args.exec, element_count(layout.shape)) {
    store(name, args, keys, memory_.template view<static_rank<Keys>>(layout.shape, layout.strides));
    sort_rows<Key>(args.exec, name,
                   {memory_.data(), order, element_count(layout.kept), layout.length, are_real});
  }

  const Temporary<Key, Space>& keys() const { return memory_; }

 private:
  Temporary<Key, Space> memory_;
};

}  // namespace kufunc::detail
