#pragma once

#include <kufunc/algorithms/detail/sort_rows.hpp>

namespace kufunc::detail {

/// Room for a second set of rows, for a sort that moves them to and fro.
template <class Key>
class SpareRows {
 public:
  SpareRows(Executor exec, const KeyRows<Key>& model, bool is_needed)
      : rows_(model),
        keys_(exec, is_needed ? model.rows * model.length * std::int64_t{sizeof(Key)} : 0),
        order_(exec, is_needed && model.order != nullptr
                         ? model.rows * model.length * std::int64_t{sizeof(std::int64_t)}
                         : 0) {
    rows_.keys = reinterpret_cast<Key*>(keys_.data());
    rows_.order = reinterpret_cast<std::int64_t*>(order_.data());
  }

  const KeyRows<Key>& rows() const { return rows_; }

 private:
  KeyRows<Key> rows_;
  Workspace keys_;
  Workspace order_;
};

}  // namespace kufunc::detail
