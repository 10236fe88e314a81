#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/data_check.hpp>
#include <kufunc/call/method_rules.hpp>

// What the methods check alike.
namespace kufunc::detail {

/// Throws TypeError unless a loop takes operand `values`, and gives what the output can take.
std::size_t select_method_loop(const Call& call, std::size_t values, const MethodRules& rules,
                               Method method);

std::optional<std::size_t> find_role(const Call& call, Role role);

/// Throws ShapeError unless operand `i` broadcasts to `shape`, which `what` names.
void check_broadcasts(const Call& call, std::size_t i, const Shape& shape, std::string_view what);

/// Throws TypeError unless operand `i` holds integers.
void check_integers(const Call& call, std::size_t i);

/// Throws IndexError unless every index, where `mask` is true if there is one, is at least `lowest`
/// and not beyond the axis's range. For an array it runs a kernel, and fences.
void check_index_range(const Call& call, std::size_t i, const ArrayRef& indices,
                       const ArrayRef* mask, int axis, const IndexRange& range,
                       std::int64_t lowest);

}  // namespace kufunc::detail
