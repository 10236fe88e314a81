#pragma once

#include <kufunc/algorithms/detail/sort_rows.hpp>

// The ways to sort among which `sort_rows` chooses, beside `merge_sort_rows`.
namespace kufunc::detail {

template <class Key>
void sort_on_host(Executor exec, std::string_view name, const KeyRows<Key>& rows);

/// Hands one row, of fewer than 2^32 values, to the vendor's library.
template <class Key>
void sort_long_row(const Kokkos::DefaultExecutionSpace& exec, std::string_view name,
                   const KeyRows<Key>& row);

template <class Key>
KeyRows<Key> one_row(const KeyRows<Key>& rows, std::int64_t row) {
  const auto own = [&](auto* all) { return all == nullptr ? nullptr : all + row * rows.length; };
  return {own(rows.input), own(rows.sorted), own(rows.order), 1, rows.length, rows.coding};
}

/// Uninitialised elements in the workspace.
template <class T>
class Spare {
 public:
  Spare(Executor exec, std::int64_t size) : memory_(exec, size * std::int64_t{sizeof(T)}) {}

  T* data() const { return reinterpret_cast<T*>(memory_.data()); }

 private:
  Workspace memory_;
};

}  // namespace kufunc::detail
