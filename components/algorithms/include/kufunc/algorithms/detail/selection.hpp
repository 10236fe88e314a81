#pragma once

#include <kufunc/algorithms/detail/algorithm_call.hpp>

#include <cstdint>
#include <string_view>

namespace kufunc::detail {

/// Flags as one bit each, and the number that are set before each word of those.
class PackedFlags {
 public:
  static constexpr std::int64_t per_word = 64;

  /// `flags` is in `exec`'s memory, and has room for a whole number of words.
  PackedFlags(Executor exec, std::string_view name, const bool* flags, std::int64_t length);

  /// Where in `exec`'s memory the number of set flags will be.
  std::int64_t* count() const { return offsets() + word_count_; }

  /// Lists the set flags in order.
  void write_positions(std::int64_t* positions) const;

  /// Copies the slices of `from` whose flags are set to the front of `to`, along an axis. Both are
  /// in `exec`'s memory, and they do not overlap. It returns false, and has done nothing, if they
  /// are empty or too large for its 32-bit arithmetic.
  bool try_copy_kept_slices(const ArrayRef& from, const ArrayRef& to, int axis) const;

 private:
  std::uint64_t* words() const { return reinterpret_cast<std::uint64_t*>(memory_.data()); }
  std::int64_t* offsets() const { return reinterpret_cast<std::int64_t*>(words() + word_count_); }

  Executor exec_;
  std::string_view name_;
  std::int64_t word_count_;
  Workspace memory_;
};

/// Evaluates an operand once, in row-major order, as true where it is not 0.
template <class Args, class X>
PackedFlags pack_flags(std::string_view name, const Args& args, const X& x) {
  const Shape shape = shape_of_operand(x);
  const Temporary<bool, typename Args::Space> flags(
      *args.exec, round_up(element_count(shape), PackedFlags::per_word));
  store(name, args, lazy(x).template astype<bool>(),
        flags.template view<static_rank<X>>(shape, dense_strides(shape)));
  return {args.exec, name, flags.data(), element_count(shape)};
}

template <class Space>
StridedView<std::int64_t, 0, typename Space::memory_space> count_of(const PackedFlags& flags) {
  return {flags.count(), {}, {}};
}

/// The locator of a gather at positions that kufunc has computed, and need not check.
struct TrustedIndex : TupleNode<Leaf<std::int64_t>> {
  static constexpr int axes = 1;
};

/// `take(x, positions, axis)`, without a check.
template <class X, class Positions>
auto gathered(std::string_view name, const X& x, const Positions& positions, int axis) {
  constexpr int rank = static_rank<X>;
  Shape shape = Shape::filled(rank, 1);
  shape[axis] = positions.extent(0);
  const auto spread =
      make_strided_view<rank>(positions, positions.data(), shape, Strides::filled(rank, 1));
  const auto source = lazy(x);
  return make_lazy<TypeList<ValueOf<X>>, hints_of<X>>(
      Name(name), GatherNode < TrustedIndex, NodeFor<X, void>,
      rank == 1 > {{}, LazyAccess::node(source)}, leaves_of_view(spread),
      as_tables(LazyAccess::leaves(source), axis_values(axis)));
}

/// Throws ShapeError unless argument `position` has `length` elements along the axis, and returns
/// that axis counted from the first.
int check_selected_axis(std::string_view name, std::size_t position, const Shape& shape,
                        std::int64_t axis, std::int64_t length);

/// Throws ValueError if two of the arrays share an element.
void check_distinct(std::string_view name, std::span<const ArrayRef> arrays);

}  // namespace kufunc::detail
