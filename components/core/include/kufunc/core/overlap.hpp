#pragma once

#include <kufunc/core/array_ref.hpp>

#include <cstdint>

namespace kufunc::detail {

/// The question is NP-complete, so the search is bounded. Slices of one array, however
/// interleaved, are decided far within the bound.
enum class Overlap : std::uint8_t { none, some, undecided };

/// Whether two arrays have a byte in common.
Overlap overlap(const ArrayRef& a, const ArrayRef& b);

/// Whether two elements of an array have a byte in common.
Overlap self_overlap(const ArrayRef& array);

/// Whether each element of `output` lies exactly on the element of `input` that broadcasts to it.
bool same_elements(const ArrayRef& input, const ArrayRef& output);

}  // namespace kufunc::detail
