#pragma once

#include <kufunc/algorithms/detail/sort_order.hpp>

#include <cstdint>
#include <string_view>

namespace kufunc::detail {

/// Dense rows of values, as their bits, in the memory of the instance that sorts them. Either
/// `sorted` or `order` is null.
template <class Key>
struct KeyRows {
  const Key* input;
  Key* sorted;          ///< it may be `input`, and otherwise lies apart from it
  std::int64_t* order;  ///< for each sorted value's former position in its row
  std::int64_t rows;
  std::int64_t length;
  KeyCoding<Key> coding;
};

/// Sorts each row, and keeps equal values in their order.
template <class Key>
void sort_rows(Executor exec, std::string_view name, const KeyRows<Key>& rows);

/// A device's way for all but a few long rows. It also runs, slowly, on a host, and tests rely on
/// that.
template <class Key>
void merge_sort_rows(Executor exec, std::string_view name, const KeyRows<Key>& rows);

Shape all_axes_of(const Shape& shape);

/// How an array lies in the workspace so that some of its axes make dense rows.
struct RowLayout {
  /// Throws ValueError for an axis that is repeated or out of range.
  RowLayout(std::string_view name, const Shape& whole, const Shape& axes);

  /// All the axes make one row.
  explicit RowLayout(const Shape& whole) : RowLayout("", whole, all_axes_of(whole)) {}

  /// Whether an array of this shape already lies so.
  bool describes(const ArrayRef& array) const;

  Shape shape;
  Strides strides;
  Shape kept;       ///< the other axes' extents
  Shape kept_dims;  ///< the same, with 1 for each of the rows' axes
  std::int64_t length = 1;
};

/// The elements of an operand as dense rows of `T`: its own, if they lie so where `Space` reaches
/// them, and otherwise null.
template <class T, class Space, class X>
T* own_rows([[maybe_unused]] const X& x, [[maybe_unused]] const RowLayout& layout) {
  if constexpr (ArrayView<X>) {
    if constexpr (std::same_as<const ValueOf<X>, const T> &&
                  Reaches<Space, typename X::memory_space>)
      return layout.describes(describe_array(x)) ? x.data() : nullptr;
  }
  return nullptr;
}

/// An operand as dense rows of `T`, which are a copy unless it already lies so.
template <class T, class Space>
class DenseRows {
 public:
  using Key = SortKey<T>;

  /// With `needs_room`, there is a `room()` even if there is no copy.
  template <class Args, class X>
  DenseRows(std::string_view name, const Args& args, const RowLayout& layout, const X& x,
            bool needs_room = false)
      : name_(name),
        exec_(args.exec),
        layout_(layout),
        data_(own_rows<const T, Space>(x, layout)),
        room_(*args.exec, data_ == nullptr || needs_room ? element_count(layout.shape) : 0) {
    if (data_ != nullptr) return;
    store(name, args, x, room<static_rank<X>>());
    data_ = room_.data();
  }

  const Key* bits() const { return reinterpret_cast<const Key*>(data_); }

  /// Where the copy is, if there is one.
  template <int Rank>
  auto room() const {
    return room_.template view<Rank>(layout_.shape, layout_.strides);
  }
  const Temporary<T, Space>& memory() const { return room_; }

  void sort_into(T* sorted, bool descends = false) const {
    run(reinterpret_cast<Key*>(sorted), nullptr, descends);
  }
  void write_order(std::int64_t* order, bool descends) const { run(nullptr, order, descends); }

 private:
  void run(Key* sorted, std::int64_t* order, bool descends) const {
    sort_rows<Key>(exec_, name_,
                   {bits(), sorted, order, element_count(layout_.kept), layout_.length,
                    coding_of<T>(descends)});
  }

  std::string_view name_;
  Executor exec_;
  const RowLayout& layout_;
  const T* data_;
  Temporary<T, Space> room_;
};

}  // namespace kufunc::detail
