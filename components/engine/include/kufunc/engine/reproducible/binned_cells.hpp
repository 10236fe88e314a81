#pragma once

#include <kufunc/backend/workspace.hpp>
#include <kufunc/core/array_ref.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <string_view>

namespace kufunc::detail {

/// A binned sum for each element of a target, which a reproducible scatter updates instead of the
/// target.
class BinnedCells {
 public:
  /// Whether to use such cells. Otherwise a host sorts the updates into Buckets.
  static bool suit(Executor exec, std::int64_t cells, std::int64_t updates);

  /// The target is not empty and holds `stored`, and the updates are added as `dtype`.
  BinnedCells(Executor exec, std::string_view name, const ArrayRef& target, DType stored,
              DType dtype);

  const ArrayRef& array() const { return cells_; }

  /// Adds each element's own value to its sum, and rounds. Those without updates keep their bits.
  void add_to_target() const;

 private:
  Executor exec_;
  std::string_view name_;
  ArrayRef target_;
  DType stored_;
  DType dtype_;
  Workspace storage_;
  ArrayRef cells_;
};

}  // namespace kufunc::detail
