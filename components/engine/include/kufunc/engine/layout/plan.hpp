#pragma once

#include <kufunc/core/array_ref.hpp>
#include <kufunc/core/integers.hpp>
#include <kufunc/core/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace kufunc::detail {

/// One array, with its strides along a plan's axes.
struct PlanOperand {
  std::byte* data = nullptr;
  std::int64_t element_size = 0;
  Strides strides;  ///< in bytes
  bool is_scalar = false;
  bool is_address = false;

  bool is_unit_stride() const { return strides[0] == element_size && !is_address; }

  /// The axis with the shortest stride other than 0, or axis 0 if there is none.
  int fastest_axis() const;
};

/// An iteration space in its simplest form. There is at least one axis; one array, which for
/// `make_plan` is the first output, moves forward along all of them, and fastest along axis 0; and
/// no two neighbours could be one axis.
struct Plan {
  Shape extents;
  std::span<PlanOperand> operands;  ///< the inputs, then the outputs
  std::size_t input_count = 0;

  int rank() const { return extents.rank(); }
  std::span<PlanOperand> inputs() const { return operands.first(input_count); }
  /// The first input that is the same as operand `i`, which is `i` unless an array is named twice.
  std::size_t first_duplicate(std::size_t i) const;
  /// The size of an operand's elements, of which broadcast ones count once.
  std::int64_t bytes_of(const PlanOperand& operand) const;
  const PlanOperand& first_output() const { return operands[input_count]; }
};

/// Plans a loop over `arrays`, which are the inputs and then the outputs. The outputs have one
/// shape, which is not empty, and the inputs broadcast to it. The plan refers to `storage`, which
/// needs room for one operand per array.
Plan make_plan(std::span<const ArrayRef> arrays, std::size_t input_count,
               std::span<PlanOperand> storage);

/// The same iteration space in the order and direction of operand `leader`, which is not broadcast.
/// The result refers to `storage`.
Plan led_by(std::size_t leader, const Plan& plan, std::span<PlanOperand> storage);

enum class Strategy : std::uint8_t {
  rows,      ///< host: the loop runs on the arrays themselves
  buffered,  ///< host: some arrays pass through a buffer in cache
  blocked,   ///< host: the same, in blocks that suit arrays whose layouts disagree
  packets,   ///< device: each thread moves 16 bytes of a row at a time
  strided,   ///< device: each thread finds an element, and steps along one axis
  tiles,     ///< device: a team transposes a tile in scratch memory
  stencil,   ///< device: a team takes a brick, whose neighbours stay in its cache
};

std::string_view to_string(Strategy strategy);

}  // namespace kufunc::detail
