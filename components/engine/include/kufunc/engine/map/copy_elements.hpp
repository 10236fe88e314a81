#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/core/array_ref.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <concepts>
#include <string_view>

// Kernels that move elements without a user's code. They are compiled once, into the library, so
// that a call does not compile them for the rare case in which it needs one. Their operands are as
// for `run`.
namespace kufunc::detail {

/// Copies elements of any one size.
void copy_elements(Executor exec, std::string_view name, const ArrayRef& from, const ArrayRef& to);

template <std::integral Word>
void fill_with_zeros(Executor exec, std::string_view name, Word* words, std::int64_t count) {
  const Word zero = 0;
  copy_elements(exec, name, {as_bytes(&zero), sizeof(Word), {}, {}, /*is_scalar=*/true},
                make_array_ref(words, sizeof(Word), {count}, {1}));
}

/// Copies the elements of a built-in dtype for which `mask` is true.
void copy_selected(Executor exec, std::string_view name, const ArrayRef& from, const ArrayRef& mask,
                   const ArrayRef& to);

/// Converts between built-in dtypes. On a device it is fast only if both arrays share a layout.
void convert_elements(Executor exec, std::string_view name, const ArrayRef& from, DType from_dtype,
                      const ArrayRef& to, DType to_dtype);

}  // namespace kufunc::detail
