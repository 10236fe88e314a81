#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/core/require.hpp>
#include <kufunc/views/array_traits.hpp>
#include <kufunc/views/strided_view.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

// From the application's own arrays to views.
namespace kufunc::detail {

template <class A>
using TraitsOf = array_traits<std::remove_cvref_t<A>>;

template <class A>
concept HasArrayTraits = !requires { typename TraitsOf<A>::Unspecialised; };

/// A Kokkos::DualView is known by its members, so that only those who use one have to parse its
/// header.
template <class A>
concept DualArray = !HasArrayTraits<A> && requires(std::remove_cvref_t<A>& dual) {
  dual.view_device();
  dual.modify_device();
};

/// An array that is not yet a view. `A` may be const, or a reference. It includes those that
/// `as_operand` refuses, so that they get its sentence.
template <class A>
concept ForeignArray = HasArrayTraits<A> || DualArray<A>;

template <class A>
concept HasOwner = requires(A& array) { TraitsOf<A>::owner(array); };

template <class A>
concept BorrowedArray = TraitsOf<A>::is_borrowed;

/// A view of it would dangle. `A` is what a forwarding reference deduces.
template <class A>
concept TemporaryContainer =
    HasArrayTraits<A> && !std::is_lvalue_reference_v<A> && !HasOwner<A> && !BorrowedArray<A>;

/// It may also be one value of a user's type.
template <class A>
inline constexpr bool is_fixed_array = false;
template <class T, std::size_t N>
inline constexpr bool is_fixed_array<std::array<T, N>> = PlainElement<T>;
template <class T, std::size_t N>
inline constexpr bool is_fixed_array<Kokkos::Array<T, N>> = PlainElement<T>;

template <class A>
concept ColumnMajorArray = TraitsOf<A>::order == Order::column_major;

template <class A>
inline constexpr bool is_bit_vector = false;
template <class Allocator>
inline constexpr bool is_bit_vector<std::vector<bool, Allocator>> = true;

template <class A>
consteval bool check_array_traits() {
  using Traits = TraitsOf<A>;
  // clang-format off
  KUFUNC_REQUIRE(!is_bit_vector<std::remove_const_t<A>>, "a std::vector<bool> packs its bits, so it cannot be an operand; use a View or a std::array of bool.")
  KUFUNC_REQUIRE(!requires { requires !Traits::is_strided_memory; }, "an mdspan needs a strided layout, and the default accessor or a View's.")
  KUFUNC_REQUIRE((requires(A& array) {
    requires Kokkos::is_memory_space_v<typename Traits::memory_space>;
    requires Traits::rank >= 0;
    requires std::is_pointer_v<decltype(Traits::data(array))>;
    requires Traits::rank == 0 || requires { { +Traits::extent(array, 0) } -> std::integral; };
  }), "array_traits needs memory_space, rank, extent(a, axis), and a data(a) that also takes a const array.")
  return true;
  // clang-format on
}

template <class A>
using ForeignElement = std::remove_pointer_t<decltype(TraitsOf<A>::data(std::declval<A&>()))>;

template <class A>
using ForeignView =
    StridedView<ForeignElement<A>, TraitsOf<A>::rank, typename TraitsOf<A>::memory_space,
                ColumnMajorArray<A> && TraitsOf<A>::rank >= 2>;

template <class Memory, class T>
Owner<Memory> owner_from(const std::shared_ptr<T>& owner) {
  return adopt(Owner<Memory>(), std::const_pointer_cast<std::remove_const_t<T>>(owner), {});
}

template <class Memory, KokkosView V>
KOKKOS_FUNCTION Owner<Memory> owner_from(const V& view) {
  return share<Memory>(view);
}

/// Throws ValueError for an address in a GPU's memory, which a span's type cannot rule out.
void check_on_host(const void* data);

template <class A>
concept MayBeOnDevice = BorrowedArray<A> && !RunsOnHost<Kokkos::DefaultExecutionSpace> &&
                        std::same_as<typename TraitsOf<A>::memory_space, Kokkos::HostSpace>;

KUFUNC_TAKES_HOST_LAMBDAS
template <class A>
KOKKOS_FORCEINLINE_FUNCTION ForeignView<A> view_through_traits(A& array) {
  using Traits = TraitsOf<A>;
  constexpr int rank = Traits::rank;
  typename ForeignView<A>::PerAxis extents{};
  typename ForeignView<A>::PerAxis strides{};
  if constexpr (rank > 0) {
    [[maybe_unused]] std::int64_t dense = 1;
    for (int step = 0; step < rank; ++step) {
      const int axis = ColumnMajorArray<A> ? step : rank - 1 - step;
      extents[axis] = as_signed(Traits::extent(array, axis));
      if constexpr (requires { Traits::stride(array, axis); }) {
        strides[axis] = as_signed(Traits::stride(array, axis));
      } else {
        strides[axis] = dense;
        dense *= extents[axis];
      }
    }
  }
  ForeignView<A> view(Traits::data(array), extents, strides);
  if constexpr (MayBeOnDevice<A>) {
    KOKKOS_IF_ON_HOST((if (view.size() > 0) check_on_host(view.data());))
  }
  if constexpr (HasOwner<A>) {
    KOKKOS_IF_ON_HOST(
        (OwnerAccess::of(view) = owner_from<typename Traits::memory_space>(Traits::owner(array));))
  }
  return view;
}

/// Anything but a foreign array is an operand already.
template <class T>
  requires(!ForeignArray<T>)
KOKKOS_FORCEINLINE_FUNCTION constexpr const T& as_operand(const T& operand) {
  return operand;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used within the call
}

/// A StridedView of a foreign array's own elements, which are const if a container is.
template <ForeignArray A>
KOKKOS_FORCEINLINE_FUNCTION auto as_operand(A&& array) {
  using Array = std::remove_reference_t<A>;
  if constexpr (DualArray<A>) {
    static_assert(!DualArray<A>,
                  "kufunc: only a typed call from the host keeps a DualView current; sync it, and "
                  "give view_device() or view_host() here.");
    return StridedView(array.view_device());
  } else if constexpr (!check_array_traits<Array>()) {
    return StridedView<bool, 1, Kokkos::HostSpace>();
  } else if constexpr (requires { requires TraitsOf<A>::in_kernels; }) {
    return view_through_traits<Array>(array);
  } else {
    ForeignView<Array> view;
    KOKKOS_IF_ON_HOST((view = view_through_traits<Array>(array);))
    KOKKOS_IF_ON_DEVICE((
        static_cast<void>(array);
        Kokkos::abort("kufunc: an array in a device's kernel needs array_traits with in_kernels");))
    return view;
  }
}

/// An adaptor or a lazy operand outlives its arguments, unless it takes a copy of one.
template <class A, bool IsCopied = false>
KOKKOS_FORCEINLINE_FUNCTION constexpr void check_lasts() {
  static_assert(IsCopied || !TemporaryContainer<A>,
                "kufunc: this would outlive the temporary container that it refers to; give the "
                "container a name.");
}

/// `as_operand` for an adaptor or a lazy operand. Forward to it.
template <class A>
KOKKOS_FORCEINLINE_FUNCTION decltype(auto) as_lasting_operand(A&& operand) {
  check_lasts<A>();
  return as_operand(operand);
}

/// What `as_operand` makes of an `A`.
template <class A>
using OperandOf = std::remove_cvref_t<decltype(as_operand(std::declval<A&>()))>;

}  // namespace kufunc::detail
