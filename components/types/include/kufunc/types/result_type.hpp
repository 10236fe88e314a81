#pragma once

#include <kufunc/types/scalar.hpp>

#include <array>

namespace kufunc {
namespace detail {

template <std::size_t N>
constexpr DType common_dtype(std::array<InputType, N> inputs) {
  std::array<InputType, N> settled{};
  for (std::size_t i = 0; i < N; ++i) settled[i] = {settled_dtype(inputs, i)};
  const auto common = promote(settled, [](InputType) { return true; });
  if (!common) throw TypeError("result_type: a user type has no common type with any other");
  return *common;
}

}  // namespace detail

/// The dtype to which NumPy promotes any mix of dtypes, views and scalars.
template <class... Operands>
  requires(sizeof...(Operands) > 0)
constexpr DType result_type(const Operands&... operands) {
  return detail::common_dtype(std::array{detail::input_type(operands)...});
}

/// The same for element types, all of them strong.
template <detail::Builtin First, detail::Builtin... Rest>
constexpr DType result_type() {
  return result_type(dtype_of<First>, dtype_of<Rest>...);
}

}  // namespace kufunc
