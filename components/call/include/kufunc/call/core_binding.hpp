#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/core_sizes.hpp>
#include <kufunc/types/detail/cores.hpp>

#include <array>
#include <functional>
#include <optional>
#include <span>

namespace kufunc::detail {

/// A gufunc's `with_sizes` function; it is empty if there is none.
using SizeRule = std::function<void(CoreSizes&)>;

/// Binds a signature to the shapes of one call: which axes of each operand are its core, the extent
/// of each dimension, and the loop shape, to which the other axes broadcast.
class CoreBinding {
 public:
  /// The call has all its outputs, or none yet. Throws unless the shapes fit.
  CoreBinding(const Call& call, const Cores& cores, const SizeRule& sizes);

  const Shape& loop_shape() const { return loop_; }

  // These count inputs, outputs and scratch arrays as one list.

  /// The shape of the whole of output `i`.
  Shape output_shape(std::size_t i) const;
  /// The extents of core `i`, with 1 for an optional dimension that the call lacks.
  Shape core_shape(std::size_t i) const;
  /// The array's axes in the order of its core; `absent` for a dimension that the call lacks.
  Shape core_axes(std::size_t i) const;
  /// The array's core axes, or those that `keepdims` keeps.
  const Shape& inner_axes(std::size_t i) const { return inner_axes_[i]; }
  /// The first elements of an array's slices.
  ArrayRef outer_part(std::size_t i, const ArrayRef& array) const;

  static constexpr std::int64_t absent = -1;

 private:
  int inner_rank(std::size_t i) const;
  void locate_core_axes(std::size_t i, int rank);
  void bind(std::size_t i);
  void broadcast(std::size_t i);
  void check_extents(std::size_t i) const;
  std::string subject(std::size_t i) const;

  const Call& call_;
  const Cores& cores_;
  Dropped dropped_;
  Shape loop_;
  std::array<std::int64_t, max_dimensions> extents_{};
  std::array<Shape, max_cores> inner_axes_;
};

}  // namespace kufunc::detail
