#pragma once

#include <kufunc/call/call.hpp>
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

/// Makes the scalar operand `i` a value of `dtype`.
void convert_scalar(Call& call, std::size_t i, DType dtype);

}  // namespace kufunc::detail
