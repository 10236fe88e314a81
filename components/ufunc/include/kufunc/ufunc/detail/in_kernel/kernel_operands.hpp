#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/call/call.hpp>
#include <kufunc/call/scalar_operands.hpp>
#include <kufunc/scalars/convert.hpp>
#include <kufunc/types/scalar.hpp>
#include <kufunc/ufunc/detail/arguments.hpp>
#include <kufunc/ufunc/detail/lazy/gather_nodes.hpp>
#include <kufunc/ufunc/lazy.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <cstdio>

// The operands of a call inside a kernel, each as a map from an index to an element.
namespace kufunc::detail {

template <int Rank>
using Coordinates = Kokkos::Array<std::int64_t, static_cast<std::size_t>(Rank)>;

/// A kernel cannot throw. The format starts with `%s`, for the ufunc's name.
template <class... Values>
KOKKOS_FUNCTION void abort_call(const char* format, const char* name, Values... values) {
  KOKKOS_IF_ON_DEVICE((intrinsics::print(format, name, values...);
                       Kokkos::abort("kufunc: a call inside a kernel failed.");))
  KOKKOS_IF_ON_HOST((char message[256];
                     std::snprintf(message, sizeof(message), format, name, values...);
                     Kokkos::abort(message);))
}

KOKKOS_INLINE_FUNCTION void abort_for_extent(const char* name, Position position, int axis,
                                             long long extent, long long wanted) {
  if (position.role == Role::mask) {
    abort_call("%s: the mask has extent %lld along axis %d, and the call has %lld\n", name, extent,
               axis, wanted);
  }
  abort_call("%s: %s %d has extent %lld along axis %d, and the call has %lld\n", name,
             position.role == Role::output ? "output" : "argument", int{position.index}, extent,
             axis, wanted);
}

template <class T, int Rank>
struct KernelArray {
  T* data;
  Coordinates<Rank> strides;

  KOKKOS_FORCEINLINE_FUNCTION T* address(const Coordinates<Rank>& index) const {
    std::int64_t offset = 0;
    KUFUNC_UNROLL
    for (int axis = 0; axis < Rank; ++axis) offset += index[axis] * strides[axis];
    return data + offset;
  }

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(const Coordinates<Rank>& index) const {
    return *address(index);
  }
};

/// Takes the place of a DataFault, since no check can run ahead of a call inside a kernel.
struct AbortOnFault {
  const char* name;

  KOKKOS_FUNCTION bool note(const DataFault& found) const {
    if (found.kind == DataFault::exponent)
      abort_call("%s: integers to negative integer powers are not allowed\n", name);
    abort_call("%s: the index %lld is out of bounds for axis %d of extent %lld\n", name,
               static_cast<long long>(found.value), found.axis,
               static_cast<long long>(found.range.extent));
    return false;
  }
};

/// A lazy operand, which loads its own leaves. It refers to the operand.
template <class Node, class Set, int Rank>
struct KernelExpression {
  Node node;
  const Set& set;
  AbortOnFault fault;
  bool is_checked;

  KOKKOS_FORCEINLINE_FUNCTION KernelArray<const std::byte, Rank> leaf(std::size_t i) const {
    KernelArray<const std::byte, Rank> array{set.leaves[i].data, {}};
    KUFUNC_UNROLL
    for (int axis = 0; axis < Rank; ++axis)
      array.strides[axis] = set.leaves[i].strides.aligned(axis, Rank, 0);
    return array;
  }

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Coordinates<Rank>& index) const {
    return evaluate(index, typename Node::Leaves{}, std::make_index_sequence<Node::Leaves::size>{});
  }

  template <class... T, std::size_t... J>
  KOKKOS_FORCEINLINE_FUNCTION auto evaluate([[maybe_unused]] const Coordinates<Rank>& index,
                                            TypeList<T...> /*types*/,
                                            std::index_sequence<J...> /*numbers*/) const {
    const Tuple<T...> loaded{{load_element<T>(leaf(nth_loaded<Node, J>).address(index))}...};
    if (is_checked) check_node<0>(node, loaded, &fault);
    return node.template value<0>(loaded);
  }
};

template <class T>
struct KernelScalar {
  T value;

  template <class AnyIndices>
  KOKKOS_FORCEINLINE_FUNCTION const T& operator()(const AnyIndices& /*index*/) const {
    return value;
  }
};

template <class Inputs>
inline constexpr bool are_stored_numbers = false;
template <class... Input>
inline constexpr bool are_stored_numbers<TypeList<Input...>> =
    ((!is_lazy<Input> && Builtin<ValueOf<Input>>) && ...);

/// Whether each thread of a team has several of the call's loads in flight. Lazy operands and
/// users' types would grow its code too much.
template <class Args>
concept TeamLoadsAhead =
    !std::same_as<typename Args::Space, ThisThread> && !Args::template has<Option::where> &&
    are_stored_numbers<typename Args::Inputs>;

/// The extents that a call runs over. It has one axis even if its arrays have none.
template <int Rank>
class KernelShape {
 public:
  /// `is_checked` says whether the indices and exponents in lazy operands are checked.
  template <ArrayOperand V>
  KOKKOS_FORCEINLINE_FUNCTION KernelShape(const char* name, const V& array, bool is_checked = true)
      : name_(name), is_checked_(is_checked) {
    KUFUNC_UNROLL
    for (int axis = 0; axis < Rank; ++axis)
      extents_[axis] = static_rank<V> == 0 ? 1 : as_signed(array.extent(axis));
  }

  KOKKOS_FORCEINLINE_FUNCTION const Coordinates<Rank>& extents() const { return extents_; }

  KOKKOS_FORCEINLINE_FUNCTION KernelShape with_last_extent(std::int64_t extent) const {
    KernelShape changed = *this;
    changed.extents_[Rank - 1] = extent;
    return changed;
  }

  /// Binds an operand for a loop that takes a `T`. An input broadcasts, and an output has to have
  /// the shape.
  template <class T, RankedView V>
  KOKKOS_FORCEINLINE_FUNCTION auto bind(const V& view, Position position) const {
    KernelArray<typename V::value_type, Rank> array{view.data(), {}};
    if constexpr (rank_of<V> > 0) {
      KUFUNC_UNROLL
      for (int own = 0; own < rank_of<V>; ++own) {
        const int axis = own + Rank - rank_of<V>;
        const std::int64_t extent = as_signed(view.extent(own));
        if (extent != extents_[axis] && (extent != 1 || position.role == Role::output))
          abort_for_extent(name_, position, own, extent, extents_[axis]);
        array.strides[axis] = extent == 1 ? 0 : as_signed(view.stride(own));
      }
    }
    return array;
  }

  template <class T, class Node, class Values, ResultHints Hints>
  KOKKOS_FORCEINLINE_FUNCTION auto bind(const Lazy<Node, Values, Hints>& lazy,
                                        Position position) const {
    const auto& set = LazyAccess::leaves(lazy);
    KUFUNC_UNROLL
    for (int axis = 0; axis < Rank; ++axis) {
      const std::int64_t extent = set.extents.aligned(axis, Rank, 1);
      if (extent != extents_[axis] && extent != 1)
        abort_for_extent(name_, position, axis - (Rank - Hints.rank), extent, extents_[axis]);
    }
    KernelExpression<Node, LeavesFor<Node, Hints>, Rank> bound{
        LazyAccess::node(lazy), set, {name_}, is_checked_};
    using AnyLeaf = std::remove_cvref_t<decltype(set.leaves[0])>;
    attach_node<0, 0>(bound.node,
                      TableBinding<AnyLeaf, AbortOnFault>{set.leaves, is_checked_, &bound.fault});
    return bound;
  }

  template <class T, class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION KernelScalar<T> bind(const Scalar& scalar,
                                                   Position /*position*/) const {
    if (!fits<T>(scalar)) abort_call("%s: an integer does not fit the loop's type\n", name_);
    return {convert<T>(value_of(scalar))};
  }

  /// The mask in a call's options, or else one that is true everywhere.
  template <class Args>
  KOKKOS_FORCEINLINE_FUNCTION auto bind_mask([[maybe_unused]] const Args& args) const {
    if constexpr (Args::template has<Option::where>) {
      return bind<bool>(args.template option<Option::where>()->mask, {Role::mask});
    } else {
      return KernelScalar<bool>{true};
    }
  }

 private:
  const char* name_;
  bool is_checked_;
  Coordinates<Rank> extents_;
};

/// Sets the axes that have a bit in `axes` to the coordinates that have this number in row-major
/// order.
template <int Rank>
KOKKOS_FORCEINLINE_FUNCTION void unflatten(std::int64_t number, const Coordinates<Rank>& extents,
                                           unsigned axes, Coordinates<Rank>& index) {
  KUFUNC_UNROLL
  for (int axis = Rank - 1; axis >= 0; --axis) {
    if ((axes >> axis & 1U) == 0) continue;
    // The first of them needs no division.
    const bool is_first = (axes & ((1U << axis) - 1)) == 0;
    index[axis] = is_first ? number : number % extents[axis];
    if (!is_first) number /= extents[axis];
  }
}

template <int Rank>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t count_indices(const Coordinates<Rank>& extents,
                                                       unsigned axes) {
  std::int64_t count = 1;
  KUFUNC_UNROLL
  for (int axis = 0; axis < Rank; ++axis) count *= (axes >> axis & 1U) != 0 ? extents[axis] : 1;
  return count;
}

}  // namespace kufunc::detail
