#pragma once

#include <kufunc/backend/constant.hpp>
#include <kufunc/call/call_options.hpp>
#include <kufunc/call/operand_traits.hpp>
#include <kufunc/core/shape.hpp>
#include <kufunc/core/tuple.hpp>
#include <kufunc/scalars/scalar_types.hpp>
#include <kufunc/types/casting.hpp>
#include <kufunc/types/ranks.hpp>
#include <kufunc/views/detail/as_operand.hpp>
#include <kufunc/views/detail/view_concepts.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

// Options follow a call's inputs, in any order. They hold their Views by value, and may be kept.
// They refer to a container, which has to outlive them.
namespace kufunc {
namespace detail {

template <class... Arrays>
struct OutOption {
  static constexpr Option option = Option::out;
  Tuple<Arrays...> arrays;
};

/// A variable in `out`, for a reduction to one value.
template <class T>
struct HostVariable {
  T* address;
};
/// The call writes the built-in type, which may need more alignment than the variable has.
template <ForeignNumber T>
struct HostVariable<T> {
  T* address;
  mutable NativeOf<T> result{};
};
template <class T>
inline constexpr bool is_host_variable = false;
template <class T>
inline constexpr bool is_host_variable<HostVariable<T>> = true;

/// Which side of a DualView is used depends on the call, so an option holds all of it.
template <class Given>
concept HeldAsView = ForeignArray<Given> && !DualArray<Given>;

/// The call decides whether a variable that is a fixed array is one value or several.
template <class Given>
KOKKOS_FUNCTION auto as_output(Given&& given) {
  using Plain = std::remove_cvref_t<Given>;
  if constexpr (std::same_as<Given, Plain&> && !ArrayOperand<Plain> &&
                (is_fixed_array<Plain> || (!ForeignArray<Plain> && CopyableElement<Plain>))) {
    return HostVariable<Plain>{&given};
  } else if constexpr (HeldAsView<Plain>) {
    return as_operand(given);
  } else {
    return Plain(static_cast<Given&&>(given));
  }
}

template <class Value>
struct InitialOption {
  static constexpr Option option = Option::initial;
  Value value;
};

template <class Mask>
struct WhereOption {
  static constexpr Option option = Option::where;
  Mask mask;
};

template <class Weights>
struct WeightsOption {
  static constexpr Option option = Option::weights;
  Weights weights;
};

struct DdofOption {
  static constexpr Option option = Option::ddof;
  double count;
};

template <class T>
struct StaticDTypeOption {
  static constexpr Option option = Option::dtype;
  using type = T;
};

struct DTypeOption {
  static constexpr Option option = Option::dtype;
  DType dtype;
};

/// `Count` is the number of axes, `run_time_count` or `every_axis`.
template <int Count>
struct AxisOption {
  static constexpr Option option = Option::axis;
  static constexpr int count = Count;
  Shape axes;
};
inline constexpr int run_time_count = -1;
inline constexpr int every_axis = -2;

template <Option kind>
struct FlagOption {
  static constexpr Option option = kind;

  /// A flag may decide the type of a result, and so cannot have a value at run time.
  template <class Value>
  KOKKOS_FUNCTION constexpr FlagOption operator()(const Value& /*value*/) const {
    static_assert(std::is_void_v<Value>,
                  "kufunc: a flag such as ku::keepdims takes no argument; name it alone, or leave "
                  "it out.");
    return *this;
  }
};

/// Which option an argument is, if any.
template <class T>
inline constexpr Option option_of = Option::none;

template <class T>
  requires std::same_as<decltype(T::option), const Option>
inline constexpr Option option_of<T> = T::option;

template <>
inline constexpr Option option_of<Casting> = Option::casting;

template <>
inline constexpr Option option_of<Ranks> = Option::ranks;

template <Casting rule>
inline constexpr Option option_of<std::integral_constant<Casting, rule>> = Option::casting;

}  // namespace detail

/// Where the results go, one array for each. The call then returns nothing. A reduction to one
/// value may be given a variable, and then waits for its work.
template <class... Arrays>
KOKKOS_FUNCTION detail::OutOption<decltype(detail::as_output(std::declval<Arrays>()))...> out(
    Arrays&&... arrays) {
  return {{{detail::as_output(static_cast<Arrays&&>(arrays))}...}};
}

/// Where the mask is false, nothing is evaluated or written. It broadcasts like an input.
template <class Mask>
KOKKOS_FUNCTION detail::WhereOption<Mask> where(const Mask& mask) {
  return {mask};
}

// Here and below the return type is deduced. Clang 19 would form a written one before it checked
// the constraint, and OperandOf refuses a DualView.
template <detail::HeldAsView Mask>
KOKKOS_FUNCTION auto where(const Mask& mask) {
  return detail::WhereOption<detail::OperandOf<const Mask>>{detail::as_operand(mask)};
}

/// Forces the loop whose first result has this type.
template <class T>
KOKKOS_FUNCTION constexpr detail::StaticDTypeOption<std::remove_cv_t<T>> dtype() {
  return {};
}

/// The same at run time. A result that the call allocates is then an AnyView.
constexpr detail::DTypeOption dtype(DType forced) { return {forced}; }

/// The axes to work along. Negative ones count from the end.
template <detail::Integer... Axes>
KOKKOS_FUNCTION constexpr detail::AxisOption<sizeof...(Axes)> axis(Axes... axes) {
  Shape listed;
  (listed.push_back(axes), ...);
  return {listed};
}
template <detail::IntegerRange Range>
constexpr detail::AxisOption<detail::run_time_count> axis(const Range& axes) {
  return {Shape(axes)};
}

/// Reduce over every axis.
KUFUNC_CONSTANT detail::AxisOption<detail::every_axis> all_axes{};

/// A scalar, or an array that broadcasts to the result, from which a reduction or scan starts.
template <class Value>
KOKKOS_FUNCTION detail::InitialOption<Value> initial(const Value& value) {
  return {value};
}

template <detail::HeldAsView Value>
  requires(!detail::is_fixed_array<Value>)
KOKKOS_FUNCTION auto initial(const Value& value) {
  return detail::InitialOption<detail::OperandOf<const Value>>{detail::as_operand(value)};
}

/// Makes a scan give its initial value, or else the identity, before its other results.
KUFUNC_CONSTANT detail::FlagOption<detail::Option::include_initial> include_initial{};

/// Leave an axis of extent 1 in the result for each axis that the call consumes.
KUFUNC_CONSTANT detail::FlagOption<detail::Option::keepdims> keepdims{};

/// Leaves a NaN out of a reduction or a scan, as NumPy's `nansum` and its family do.
KUFUNC_CONSTANT detail::FlagOption<detail::Option::skip_nan> skip_nan{};

/// How much each element counts in `mean`, `var` and `stddev`. They broadcast like an input.
template <class Weights>
KOKKOS_FUNCTION detail::WeightsOption<Weights> weights(const Weights& given) {
  return {given};
}

template <detail::HeldAsView Weights>
KOKKOS_FUNCTION auto weights(const Weights& given) {
  return detail::WeightsOption<detail::OperandOf<const Weights>>{detail::as_operand(given)};
}

/// `var` and `stddev` divide by this much less than the number of elements, or than their weight.
template <class Count>
  requires std::is_arithmetic_v<Count>
KOKKOS_FUNCTION constexpr detail::DdofOption ddof(Count count) {
  return {static_cast<double>(count)};
}

/// Makes the bits of `sum`, `mean`, `var`, `stddev`, `add.reduce` and `add.at` depend on the values
/// alone: not on their order or layout, nor on threads, backend or ranks.
KUFUNC_CONSTANT detail::FlagOption<detail::Option::reproducible> reproducible{};

/// The matrix of `solve_triangular`, or the factor of `cho_solve`, is in the upper triangle.
KUFUNC_CONSTANT detail::FlagOption<detail::Option::upper> upper{};

/// Throw ValueError rather than stage an operand or copy one that overlaps an output.
KUFUNC_CONSTANT detail::FlagOption<detail::Option::no_copy> no_copy{};

/// Skip the checks that read data, with their kernel and their fence.
KUFUNC_CONSTANT detail::FlagOption<detail::Option::unchecked> unchecked{};

}  // namespace kufunc
