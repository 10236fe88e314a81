#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/call/no_index.hpp>
#include <kufunc/core/array_ref.hpp>
#include <kufunc/core/index_range.hpp>
#include <kufunc/types/detail/promotion.hpp>
#include <kufunc/views/detail/describe.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// A call with its types erased. Checks, staging and messages work on this, and are compiled once.
namespace kufunc::detail {

enum class Role : std::uint8_t { input, mask, initial, output, target, leaf };

/// Which of a call's arguments something is.
struct Position {
  Role role = Role::input;
  std::uint8_t index = 0;
};

/// What an ArrayRef leaves unsaid about an operand.
struct Operand {
  Position position;
  InputType type;
  DType stored = DType::user;  ///< the dtype in memory, which differs from `type` for weak scalars
  bool reachable = true;
  bool read_only = false;

  // Fetching a label allocates, so it waits until a message needs it.
  const void* view = nullptr;
  std::string (*label_of)(const void* view) = nullptr;
  FirstIndexOf first_index_of = nullptr;
  std::string_view step{};        ///< the last one, if the operand is lazy
  bool is_updated = false;        ///< an output that is read before it is written
  bool may_lie_on_output = true;  ///< an input that needs no copy if an output is exactly on it
};

class Fusion;

struct Call {
  std::string_view name;
  Executor exec;
  bool may_copy = true;
  bool masked = false;
  bool checks_data = true;

  std::size_t input_count = 0;  ///< includes the mask, which follows the other inputs
  std::span<ArrayRef> arrays;   ///< the inputs, then the outputs
  std::span<Operand> operands;  ///< one for each array

  Fusion* fusion = nullptr;  ///< set if a method has lazy operands

  std::size_t size() const { return arrays.size(); }
};

/// Formats as "argument 2", "the mask" or "output 0".
std::string to_string(Position position);

/// Formats as `argument 2 ("depth")`.
std::string to_string(const Operand& operand);

/// Throws ValueError if operand `i` has elements but no memory.
void check_allocated(const Call& call, std::size_t i);

/// Throws TypeError unless operand `i` holds bool.
void check_bool_mask(const Call& call, std::size_t i);

/// Throws ValueError unless output `i` is writable, and overlaps neither itself nor an earlier one.
void check_writable(const Call& call, std::size_t i);

[[noreturn]] void throw_wrong_output_shape(const Call& call, std::size_t i, const Shape& shape);

[[noreturn]] void throw_no_broadcast(std::string_view name, const Operand& operand,
                                     const Shape& own, const Shape& others);

/// With `is_unsigned`, the index is a uint64.
[[noreturn]] void throw_bad_index(std::string_view name, std::string_view holder,
                                  std::int64_t index, bool is_unsigned, int axis,
                                  const IndexRange& range);

/// `first_index_of` is for `view`, or null.
IndexRange index_range(FirstIndexOf first_index_of, const void* view, int axis,
                       std::int64_t extent);

/// Along an axis of operand `i`.
IndexRange index_range(const Call& call, std::size_t i, int axis);

/// Gives an array `count` more axes of extent 1, last. Throws ShapeError beyond 8 axes.
void append_axes(std::string_view name, Shape& shape, Strides& strides, int count);

/// Throws ValueError if the call may not copy operand `i`, for the reason that follows its name.
void check_may_copy(const Call& call, std::size_t i, std::string_view reason);

/// The shape to which the inputs broadcast. Throws ShapeError if there is none.
Shape broadcast_inputs(const Call& call);

/// The outputs' shape, to which inputs of the given shape stretch. Throws unless every output has
/// that one shape, is writable, and overlaps neither itself nor another.
Shape check_outputs(const Call& call, Shape shape);

/// Column-major if some input runs that way and none runs the other.
Order result_order(const Call& call);

}  // namespace kufunc::detail
