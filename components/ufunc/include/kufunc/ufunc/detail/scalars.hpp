#pragma once

#include <kufunc/registry/scalar.hpp>
#include <kufunc/ufunc/detail/call.hpp>
#include <kufunc/views/detail/convert.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

// How a scalar argument becomes a value of its loop's type.
namespace kufunc::detail {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

/// A weak scalar's value, in the widest built-in type of its kind; any other scalar's own.
template <class Scalar>
auto value_of(const Scalar& scalar) {
  if constexpr (is_typed<Scalar>) {
    return scalar.value;
  } else if constexpr (Integer<Scalar>) {
    return std::conditional_t<std::is_signed_v<Scalar>, std::int64_t, std::uint64_t>{scalar};
  } else if constexpr (std::floating_point<Scalar>) {
    return static_cast<double>(scalar);
  } else if constexpr (ComplexNumber<Scalar>) {
    return Kokkos::complex<double>(static_cast<double>(scalar.real()),
                                   static_cast<double>(scalar.imag()));
  } else {
    return scalar;
  }
}

[[noreturn]] void throw_overflow(std::string_view name, Position position, const std::string& value,
                                 DType dtype);

/// Converts a weak scalar's value. An integer that an integer type cannot hold is an error.
template <class To, class Value>
To adopt(const Value& value, std::string_view name, Position position) {
  if constexpr (Integer<To> && Integer<Value>) {
    if (!std::in_range<type_of<dtype_of<To>>>(type_of<dtype_of<Value>>{value})) {
      throw_overflow(name, position, std::to_string(value), dtype_of<To>);
    }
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

/// The same at run time: moves the scalar operand `i` to `storage`, as a value of `dtype`.
void convert_scalar(Call& call, std::size_t i, DType dtype, std::byte* storage);

}  // namespace kufunc::detail
