#pragma once

#include <kufunc/scalars/scalar_types.hpp>

#include <string_view>

namespace kufunc::test {

/// NumPy's letters for the dtypes, in their order.
inline constexpr std::string_view codes = "?bBhHiIlLefdFD";

constexpr DType dtype_for(char code) { return all_dtypes.at(codes.find(code)); }
constexpr char code_for(DType dtype) { return codes.at(static_cast<std::size_t>(dtype)); }

}  // namespace kufunc::test
