#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/leaves.hpp>
#include <kufunc/call/scalar_operands.hpp>
#include <kufunc/core/name.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kufunc::detail {

/// How an error names a lazy operand. One without a step is a mere array, and has its label.
Operand lazy_operand(const LeafMemory& first, std::string_view step, Position position);

Operand operand_for(const LeafMemory& memory, Position position);

/// Gathers the leaves of a step's operands in order, and broadcasts their shapes.
template <int Rank, int Depth>
class LeafCollector {
 public:
  template <std::size_t Held>
  KOKKOS_FUNCTION LeafCollector(const char* name, std::size_t name_size,
                                LeafSet<Rank, Depth, Held>& set)
      : name_(name), name_size_(name_size), extents_(set.extents), first_(set.leaves) {
    extents_ = {Rank == any_rank ? 0 : Rank, 1};
  }

  std::string_view name() const { return {name_, name_size_}; }

  // These throw ShapeError if the operand does not broadcast with those before it.

  template <TypedView V>
  KOKKOS_FUNCTION void add(const V& view, Position position) {
    const auto set = leaves_of_view(view);
    KOKKOS_IF_ON_HOST((if (set.leaves[0].data == nullptr) {
      check_allocated(name(), {nullptr, 1, set.extents.shape(), {}},
                      operand_for(set.leaves[0].memory, position));
    }))
    add(set, nullptr, position);
  }

  /// `step` names a lazy operand's last step, if there is one.
  template <int OwnRank, int OwnDepth, std::size_t Held>
  KOKKOS_FUNCTION void add(const LeafSet<OwnRank, OwnDepth, Held>& set,
                           [[maybe_unused]] const Name* step, [[maybe_unused]] Position position) {
    if (!broadcast(set.extents))
      KUFUNC_THROW_OR_ABORT(refuse(set.leaves[0].memory, set.extents.shape(), step, position),
                            "the operands of a lazy step do not broadcast.");
    KOKKOS_IF_ON_HOST((check_size();))
    for (int i = 0; i != set.held; ++i) first_[count_++].assign(set.leaves[i]);
  }

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class T, class Scalar>
  KOKKOS_FUNCTION T scalar(const Scalar& given, [[maybe_unused]] Position position) const {
    KOKKOS_IF_ON_HOST((return scalar_as<T>(given, name(), position);))
    KOKKOS_IF_ON_DEVICE((if (WeakScalar<Scalar> && !fits<T>(value_of(given))) Kokkos::abort(
                             "kufunc: an integer does not fit the loop's type of a lazy step.");
                         return convert<T>(value_of(given));))
  }

  /// Gives all operands so far `count` more axes of extent 1, last.
  void append_axes(int count)
    requires(Rank == any_rank)
  {
    const auto append = [&](AxisValues<Rank>& values, std::int64_t value) {
      Shape longer = values.shape();
      for (int axis = 0; axis < count; ++axis) longer.push_back(value);
      values = AxisValues<Rank>(longer);
    };
    append(extents_, 1);
    for (int i = 0; i < count_; ++i) append(first_[i].strides, 0);
    rank_ += count;
  }

 private:
  template <int OwnRank>
  KOKKOS_FUNCTION bool broadcast(const AxisValues<OwnRank>& own) {
    AxisValues<Rank> both(Kokkos::max(extents_.rank(), own.rank()), 1);
    for (int axis = 0; axis < both.rank(); ++axis) {
      const std::int64_t earlier = extents_.aligned(axis, both.rank(), 1);
      const std::int64_t extent = own.aligned(axis, both.rank(), 1);
      if (earlier != extent && earlier != 1 && extent != 1) return false;
      both[axis] = earlier == 1 ? extent : earlier;
    }
    extents_ = both;
    rank_ = Kokkos::max(rank_, own.rank());
    return true;
  }

  void check_size() const {
    double count = 1;
    for (int axis = 0; axis < extents_.rank(); ++axis) count *= static_cast<double>(extents_[axis]);
    if (count > static_cast<double>(max_elements)) check_shape(name(), extents_.shape());
  }

  [[noreturn]] void refuse(const LeafMemory& first, const Shape& own, const Name* step,
                           Position position) const {
    const Shape all = extents_.shape();
    throw_no_broadcast(name(), lazy_operand(first, step == nullptr ? "" : step->view(), position),
                       own, Shape(std::span(all.end() - rank_, all.end())));
  }

  const char* name_;
  std::size_t name_size_;
  AxisValues<Rank>& extents_;
  LazyLeaf<Rank, Depth>* first_;
  int count_ = 0;
  int rank_ = 0;  ///< the most axes of any operand so far
};

using CallCollector = LeafCollector<any_rank, max_table_axes>;

}  // namespace kufunc::detail
