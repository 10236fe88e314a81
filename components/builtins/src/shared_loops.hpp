#pragma once

#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/math/ufuncs.hpp>

#include <array>
#include <concepts>
#include <span>
#include <string_view>
#include <type_traits>

// About 200 of the table's loops give the same bits as another, and so need no kernels of their
// own. Their functors are empty, so a kernel can be handed that of another.
namespace kufunc::detail {

template <class T, class... Candidates>
concept OneOf = (std::same_as<T, Candidates> || ...);

/// The functor of the ufunc whose loop on `T` computes what `Op`'s does, methods included.
template <class Op, Rule rule, class T>
consteval auto equivalent_functor() {
  constexpr bool is_bool = std::same_as<T, bool>;
  if constexpr (is_bool && OneOf<Op, op::add, op::maximum, op::fmax, op::bitwise_or>) {
    return UfuncAccess::functor(kufunc::logical_or);
  } else if constexpr (is_bool && OneOf<Op, op::multiply, op::minimum, op::fmin, op::bitwise_and>) {
    return UfuncAccess::functor(kufunc::logical_and);
  } else if constexpr (is_bool && std::same_as<Op, op::bitwise_xor>) {
    return UfuncAccess::functor(kufunc::logical_xor);
  } else if constexpr (Integer<T> && std::same_as<Op, op::fmax>) {
    return UfuncAccess::functor(kufunc::maximum);
  } else if constexpr (Integer<T> && std::same_as<Op, op::fmin>) {
    return UfuncAccess::functor(kufunc::minimum);
  } else if constexpr (std::unsigned_integral<T> && std::same_as<Op, op::remainder>) {
    return UfuncAccess::functor(kufunc::fmod);
  } else if constexpr (std::same_as<Op, op::fabs>) {
    return UfuncAccess::functor(kufunc::absolute);
  } else if constexpr (!is_bool && std::same_as<Op, op::round>) {
    return UfuncAccess::functor(kufunc::rint);
  } else if constexpr (std::same_as<Op, op::power>) {  // which float_power uses too
    return UfuncAccess::functor(kufunc::power);
  } else {
    return BuiltinFunctor<Op, rule>{};
  }
}

template <class Op, Rule rule, class T>
using EquivalentFunctor = decltype(equivalent_functor<Op, rule, T>());

/// In two's complement, these give the same bits for signed and unsigned integers. Their methods
/// still differ, because those kernels also convert from and to other dtypes.
template <class Op>
concept IgnoresSign =
    OneOf<Op, op::add, op::subtract, op::multiply, op::square, op::negative, op::bitwise_and,
          op::bitwise_or, op::bitwise_xor, op::invert, op::left_shift, op::equal, op::not_equal,
          op::logical_and, op::logical_or, op::logical_xor, op::logical_not>;

template <class T>
using WithoutSign = std::conditional_t<std::signed_integral<T>, UnsignedOfSize<sizeof(T)>, T>;

/// float16 is left out, since its way through float makes a signalling NaN quiet.
template <class Op, class T>
concept IsIdentity = (OneOf<Op, op::floor, op::ceil, op::trunc> && std::integral<T>) ||
                     (std::same_as<Op, op::round> && Integer<T>) ||
                     (std::same_as<Op, op::absolute> && std::unsigned_integral<T>) ||
                     (std::same_as<Op, op::conjugate> && (Integer<T> || Real<T>)) ||
                     (std::same_as<Op, op::positive> && !std::same_as<T, float16>);

inline void launch_identity(Executor exec, std::string_view name, const void* /*functor*/,
                            std::span<const ArrayRef> arrays, bool /*may_copy*/) {
  copy_elements(exec, name, arrays[0], arrays[1]);
}

template <bool value>
void launch_constant(Executor exec, std::string_view name, const void* /*functor*/,
                     std::span<const ArrayRef> arrays, bool /*may_copy*/) {
  const bool result = value;
  ArrayRef scalar{as_bytes(&result), sizeof(result), {}, {}};
  scalar.is_scalar = true;
  copy_elements(exec, name, scalar, arrays[1]);
}

template <class Space, Rule rule, class Op, class A, class B>
void launch_swapped(Executor exec, std::string_view name, const void* functor,
                    std::span<const ArrayRef> arrays, bool may_copy) {
  using Swapped = Launcher<Space, BuiltinFunctor<Op, rule>, LoopTypes<bool(B, A)>>;
  Swapped::erased.plain(exec, name, functor, std::array{arrays[1], arrays[0], arrays[2]}, may_copy);
}

/// The elementwise kernels of one loop. `Space` is a `KernelSpace`.
template <class Space, class Op, Rule rule, class Result, class T, class... More>
constexpr ErasedLoop shared_loop(std::type_identity<Result(T, More...)> /*loop*/) {
  if constexpr (IsIdentity<Op, T>) {
    return {&launch_identity, nullptr};
  } else if constexpr (OneOf<Op, op::isnan, op::isinf, op::isfinite> && std::integral<T>) {
    return {&launch_constant<std::same_as<Op, op::isfinite>>, nullptr};
  } else if constexpr (std::same_as<Op, op::greater>) {
    return {&launch_swapped<Space, rule, op::less, T, More...>, nullptr};
  } else if constexpr (std::same_as<Op, op::greater_equal>) {
    return {&launch_swapped<Space, rule, op::less_equal, T, More...>, nullptr};
  } else if constexpr (IgnoresSign<Op> && Integer<T> && (std::same_as<More, T> && ...)) {
    using Unsigned = WithoutSign<Result>(WithoutSign<T>, WithoutSign<More>...);
    return Launcher<Space, BuiltinFunctor<Op, rule>, LoopTypes<Unsigned>>::erased;
  } else {
    return Launcher<Space, EquivalentFunctor<Op, rule, T>, LoopTypes<Result(T, More...)>>::erased;
  }
}

}  // namespace kufunc::detail
