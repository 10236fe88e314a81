#pragma once

#include <kufunc/backend/copy_bits.hpp>
#include <kufunc/backend/hints.hpp>
#include <kufunc/call/options.hpp>
#include <kufunc/engine/slices/slice_core.hpp>
#include <kufunc/views/detail/as_operand.hpp>
#include <kufunc/views/detail/dual_views.hpp>
#include <kufunc/views/detail/native_elements.hpp>

#include <Kokkos_Core.hpp>

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// From the application's own arrays and numbers, among a call's arguments, to views and built-ins.
namespace kufunc::detail {

/// The foreign array that `at` updates. Any other input is const.
template <class A>
struct AtTarget {
  A* array;
};

/// A `half_t`. A `std::complex` is a weak scalar, which every call takes as it is.
template <class T>
concept ForeignScalar = !ArrayOperand<T> && !WeakScalar<T> && ForeignNumber<ValueOf<T>>;

template <ForeignScalar T>
KOKKOS_FORCEINLINE_FUNCTION auto native_scalar(const T& scalar) {
  return typed(copy_bits<NativeOf<ValueOf<T>>>(value_of(scalar)));
}

/// Whether a call cannot take the argument as it is.
template <class T>
inline constexpr bool needs_adapting =
    ForeignArray<T> || ViewOfForeignNumbers<T> || ForeignScalar<T>;
template <class A>
inline constexpr bool needs_adapting<AtTarget<A>> = true;
template <class T>
inline constexpr bool needs_adapting<HostVariable<T>> = is_fixed_array<T> || ForeignNumber<T>;
template <class... Arrays>
inline constexpr bool needs_adapting<OutOption<Arrays...>> = (needs_adapting<Arrays> || ...);
template <class Mask>
inline constexpr bool needs_adapting<WhereOption<Mask>> = needs_adapting<Mask>;
template <class Value>
inline constexpr bool needs_adapting<InitialOption<Value>> = needs_adapting<Value>;
template <class Weights>
inline constexpr bool needs_adapting<WeightsOption<Weights>> = needs_adapting<Weights>;
template <class T>
inline constexpr bool needs_adapting<StaticDTypeOption<T>> = ForeignNumber<T>;

/// Whether one of a ufunc's own loops takes or gives a `T`.
template <class Loops, class T>
inline constexpr bool is_in_loops = false;
template <class... Loops, class T>
inline constexpr bool is_in_loops<TypeList<Loops...>, T> = (is_in_loops<Loops, T> || ...);
template <class Result, class... Parameters, class T>
inline constexpr bool is_in_loops<Result(Parameters...), T> =
    (std::same_as<std::remove_cv_t<Result>, T> || ... ||
     std::same_as<typename Unmarked<std::remove_cvref_t<Parameters>>::type, T>);

/// Whether an argument's elements are of type `T`.
template <class Argument, class T>
inline constexpr bool has_elements =
    !std::same_as<Argument, T> && std::same_as<ValueOf<Argument>, T>;
template <HasArrayTraits A, class T>
inline constexpr bool has_elements<A, T> =
    requires { requires std::same_as<const ForeignElement<A>, const T>; };
template <DualArray A, class T>
inline constexpr bool has_elements<A, T> = has_elements<typename A::t_dev, T>;
template <class A, class T>
inline constexpr bool has_elements<AtTarget<A>, T> = has_elements<std::remove_const_t<A>, T>;
template <class Variable, class T>
inline constexpr bool has_elements<HostVariable<Variable>, T> = has_elements<Variable, T>;
template <class... Arrays, class T>
inline constexpr bool has_elements<OutOption<Arrays...>, T> = (has_elements<Arrays, T> || ...);

template <class Argument>
inline constexpr bool holds_foreign_numbers =
    has_elements<Argument, std::complex<float>> || has_elements<Argument, std::complex<double>> ||
    (ForeignNumber<Kokkos::Experimental::half_t> &&
     has_elements<Argument, Kokkos::Experimental::half_t>);

/// What a call does with its arguments.
enum class Use : std::uint8_t {
  run,       ///< it reads and writes them before it returns
  describe,  ///< it looks only at their types and shapes
  keep       ///< it uses them later or inside a kernel, when no DualView can be brought up to date
};

/// Gives each argument of one call the form that the rest of kufunc knows.
template <class Loops, Use use, class Space, class... Args>
struct Adapter {
  /// A fixed array is one value, and not an array, where the call is about values of its type.
  template <class T>
  static constexpr bool is_one_value =
      is_fixed_array<T> && (is_in_loops<Loops, T> || ... || has_elements<Args, T>);

  template <class T>
  static constexpr bool becomes_native = ForeignNumber<T> && !is_in_loops<Loops, T>;

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class Given>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) operand(Given& given) const {
    using T = std::remove_const_t<Given>;
    if constexpr (DualArray<T> && use != Use::keep) {
      if constexpr (use == Use::run) synchronise(exec, given);
      return elements(side_for<Space>(given));
    } else if constexpr (ForeignArray<T> && !is_one_value<T>) {
      return elements(as_operand(given));
    } else if constexpr (ViewOfForeignNumbers<T>) {
      return elements(given);
    } else if constexpr (ForeignScalar<T> && becomes_native<ValueOf<T>>) {
      return native_scalar(given);
    } else {
      return static_cast<const T&>(given);
    }
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) operator()(const T& argument) const {
    if constexpr (needs_adapting<T>) {
      return adapt(argument);
    } else {
      return argument;
    }
  }

  /// Follows a call that has succeeded.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const T& /*argument*/) const {}

  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const AtTarget<A>& target) const {
    finish_output(*target.array);
  }

  template <class... Arrays>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const OutOption<Arrays...>& option) const {
    finish_outputs(option.arrays);
  }

  const Space& exec;

 private:
  KUFUNC_TAKES_HOST_LAMBDAS
  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION static auto elements(const V& view) {
    if constexpr (becomes_native<ElementOf<V>>) {
      return with_native_elements(view);
    } else {
      return view;
    }
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) adapt(const T& input) const {
    return operand(input);
  }

  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) adapt(const AtTarget<A>& target) const {
    return operand(*target.array);
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION auto adapt(const HostVariable<T>& variable) const {
    if constexpr (becomes_native<T>) {
      return HostVariable<NativeOf<T>>{&variable.result};
    } else if constexpr (is_fixed_array<T> && !is_one_value<T>) {
      return operand(*variable.address);
    } else {
      return variable;
    }
  }

  template <class... Arrays>
  KOKKOS_FORCEINLINE_FUNCTION auto adapt(const OutOption<Arrays...>& option) const {
    return adapt_outputs(option.arrays);
  }

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class Mask>
  KOKKOS_FORCEINLINE_FUNCTION auto adapt(const WhereOption<Mask>& option) const {
    return where(operand(option.mask));
  }

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION auto adapt(const InitialOption<Value>& option) const {
    return initial(operand(option.value));
  }

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class Weights>
  KOKKOS_FORCEINLINE_FUNCTION auto adapt(const WeightsOption<Weights>& option) const {
    return weights(operand(option.weights));
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION auto adapt(const StaticDTypeOption<T>& /*option*/) const {
    return StaticDTypeOption<std::conditional_t<becomes_native<T>, NativeOf<T>, T>>{};
  }

  KUFUNC_TAKES_HOST_LAMBDAS
  template <std::size_t... O, class... Arrays>
  KOKKOS_FORCEINLINE_FUNCTION auto adapt_outputs(
      const IndexedTuple<std::index_sequence<O...>, Arrays...>& arrays) const {
    return OutOption<std::remove_cvref_t<decltype((*this)(get<O>(arrays)))>...>{
        {{(*this)(get<O>(arrays))}...}};
  }

  template <std::size_t... O, class... Arrays>
  KOKKOS_FORCEINLINE_FUNCTION void finish_outputs(
      const IndexedTuple<std::index_sequence<O...>, Arrays...>& arrays) const {
    (finish_output(get<O>(arrays)), ...);
  }

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void finish_output([[maybe_unused]] const T& output) {
    if constexpr (DualArray<T> && use == Use::run) {
      mark_modified<Space>(output);
    } else if constexpr (is_host_variable<T> && use != Use::describe) {
      using Variable = std::remove_pointer_t<decltype(output.address)>;
      if constexpr (becomes_native<Variable>) *output.address = copy_bits<Variable>(output.result);
    }
  }
};

}  // namespace kufunc::detail
