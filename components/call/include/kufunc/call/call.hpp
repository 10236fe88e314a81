#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/call/call_options.hpp>
#include <kufunc/call/no_index.hpp>
#include <kufunc/call/operand.hpp>
#include <kufunc/core/array_ref.hpp>
#include <kufunc/core/index_range.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/types/detail/promotion.hpp>
#include <kufunc/views/detail/describe.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// A call with its types erased. Checks, staging and messages work on this, and are compiled once.
namespace kufunc::detail {

class Fusion;

/// The name, execution space, options and operands of one call. A Frame gives it its storage.
struct Call {
  std::string_view name;
  Executor exec;
  CallOptions options;
  /// The operands are the inputs, the mask, the initial value and the leaves of lazy operands,
  /// which all count as inputs here, and then the outputs.
  std::size_t input_count = 0;
  std::span<ArrayRef> arrays;
  std::span<Operand> operands;  ///< one for each array
  Fusion* fusion = nullptr;     ///< set if any operand is lazy

  std::size_t size() const { return arrays.size(); }
  std::span<ArrayRef> output_arrays() const { return arrays.subspan(input_count); }
  std::span<Operand> outputs() const { return operands.subspan(input_count); }

  bool has(Option option) const { return options.given.has(option); }
  bool is_masked() const { return has(Option::where); }
  bool may_copy() const { return !has(Option::no_copy); }
  bool checks_data() const { return !has(Option::unchecked); }

  bool reaches(const Operand& operand) const {
    return runs_on_host(exec) ? operand.access.from_host : operand.access.from_device;
  }

  bool reaches_all() const {
    Access all;
    for (const Operand& operand : operands) {
      all.from_host = all.from_host && operand.access.from_host;
      all.from_device = all.from_device && operand.access.from_device;
    }
    return (all.from_host && all.from_device) ||
           (runs_on_host(exec) ? all.from_host : all.from_device);
  }

  /// Appends a view, which must outlive the call. Both parts are built where they stay, since
  /// copying them would slow a small call.
  template <ArrayView V>
  Operand& add(const V& view, Position position) {
    grow(position);
    new (&arrays.back()) ArrayRef(describe_array(view));
    return *new (&operands.back()) Operand(describe_operand(view, position));
  }

  /// Appends any operand. A scalar without an address is the one that `operand` holds.
  Operand& add(const ArrayRef& array, const Operand& operand);

 private:
  void grow(Position position) {
    arrays = {arrays.data(), size() + 1};
    operands = {operands.data(), size()};
    if (position.role < Role::output) input_count = size();
  }
};

/// A Call with room for `Capacity` operands, which are added in order.
template <std::size_t Capacity>
class Frame : public Call {
 public:
  Frame(std::string_view call_name, Executor instance, const CallOptions& call_options)
      : Call{call_name, instance, call_options, 0, {}, {}} {
    arrays = {arrays_.items, 0};
    operands = {operands_.items, 0};
  }

  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

 private:
  Uninitialized<ArrayRef, Capacity> arrays_;
  Uninitialized<Operand, Capacity> operands_;
};

/// Describes a scalar of `size` bytes.
inline ArrayRef scalar_ref(const void* value, std::int64_t size) {
  return {as_bytes(value), size, {}, {}, true};
}

/// Throws ValueError if the operand has elements but no memory.
void check_allocated(std::string_view name, const ArrayRef& array, const Operand& operand);

inline void check_allocated(const Call& call, std::size_t i) {
  check_allocated(call.name, call.arrays[i], call.operands[i]);
}

/// Throws TypeError unless operand `i` holds bool.
void check_bool_mask(const Call& call, std::size_t i);

/// Throws ValueError unless output `i` is writable, and overlaps neither itself nor an earlier one.
void check_writable(const Call& call, std::size_t i);

[[noreturn]] void throw_wrong_output_shape(const Call& call, std::size_t i, const Shape& shape);

[[noreturn]] void throw_no_broadcast(std::string_view name, const Operand& operand,
                                     const Shape& own, const Shape& others);

/// Throws IndexError. With `is_unsigned`, `index` holds the bits of a uint64.
[[noreturn]] void throw_bad_index(std::string_view name, std::string_view holder,
                                  std::int64_t index, bool is_unsigned, int axis,
                                  const IndexRange& range);

/// The valid indices along an axis of `view`. `first_index_of` is null unless it is an OffsetView.
IndexRange index_range(FirstIndexOf first_index_of, const void* view, int axis,
                       std::int64_t extent);

/// The valid indices along an axis of operand `i`.
IndexRange index_range(const Call& call, std::size_t i, int axis);

/// Gives an array `count` more axes of extent 1, last. Throws ShapeError beyond 8 axes.
void append_axes(std::string_view name, Shape& shape, Strides& strides, int count);

/// Throws ValueError if the call may not copy operand `i`, for the reason that follows its name.
void check_may_copy(const Call& call, std::size_t i, std::string_view reason);

/// The shape to which the inputs broadcast. Throws ShapeError if there is none.
Shape broadcast_inputs(const Call& call);

/// The outputs' shape, to which inputs of the given shape broadcast. Throws unless every output has
/// that one shape, is writable, and overlaps neither itself nor another.
Shape check_outputs(const Call& call, Shape shape);

/// Column-major if some input runs that way and none runs the other.
Order result_order(const Call& call);

}  // namespace kufunc::detail
