#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/ufunc_traits.hpp>
#include <kufunc/scalars/convert.hpp>
#include <kufunc/types/scalar.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

// How a scalar argument becomes a value of its loop's type.
namespace kufunc::detail {

[[noreturn]] void throw_overflow(std::string_view name, Position position, const std::string& value,
                                 DType dtype);

/// Whether a value keeps its meaning as a `To`. Only an integer in an integer type can fail to.
template <class To, class Value>
KOKKOS_FUNCTION bool fits([[maybe_unused]] const Value& value) {
  if constexpr (Integer<To> && Integer<Value>) {
    const auto narrowed = static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8
    return convert<Value>(narrowed) == value && (narrowed > 0) == (value > 0);
  } else {
    return true;
  }
}

/// Input 1 of `clip` is its lower bound, and input 2 its upper. One that every `To` satisfies
/// becomes the last `To` on that side, which has the same effect and fits.
template <class To, Integer Value>
KOKKOS_FUNCTION Value clamped_bound(Value bound, [[maybe_unused]] std::size_t input) {
  if constexpr (Integer<To>) {
    if (input == (bound > 0 ? 2U : 1U) && !fits<To>(bound))
      return convert<Value>(bound > 0 ? To{highest<To>} : To{lowest<To>});
  }
  return bound;
}

/// Input `I` of a functor's loop that takes a `To` there, as the functor's Rule has it.
template <class Functor, class To, std::size_t I, class Input>
KOKKOS_FORCEINLINE_FUNCTION decltype(auto) under_rule(const Input& input) {
  if constexpr (ufunc_traits<Functor>::rule != Rule::clamps_bounds || !WeakScalar<Input> ||
                !Integer<ValueOf<Input>>) {
    return input;
  } else if constexpr (is_lazy_number<Input>) {
    return Input{clamped_bound<To>(input.value, I)};
  } else {
    return clamped_bound<To>(input, I);
  }
}

/// Converts a weak scalar's value, if it fits.
template <class To, class Value>
To adopt(const Value& value, [[maybe_unused]] std::string_view name,
         [[maybe_unused]] Position position) {
  if constexpr (Integer<Value>) {
    if (!fits<To>(value)) throw_overflow(name, position, std::to_string(value), dtype_of<To>);
  }
  return convert<To>(value);
}

template <class To, class Scalar>
To scalar_as(const Scalar& scalar, std::string_view name, Position position) {
  if constexpr (WeakScalar<Scalar>) {
    return adopt<To>(value_of(scalar), name, position);
  } else {
    return convert<To>(value_of(scalar));
  }
}

/// Whether operand `i` fits `dtype`. Only a weak integer can fail to.
bool scalar_fits(const Call& call, std::size_t i, DType dtype);

/// Applies `clamped_bound` to operand `i`, if it is a weak integer.
void clamp_bound(Call& call, std::size_t i, DType dtype);

/// Makes the scalar operand `i` a value of `dtype`.
void convert_scalar(Call& call, std::size_t i, DType dtype);

}  // namespace kufunc::detail
