#pragma once

#include <kufunc/backend/spaces.hpp>
#include <kufunc/core/array_ref.hpp>
#include <kufunc/types/scalar.hpp>
#include <kufunc/views/detail/describe.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace kufunc::detail {

/// A `leaf` is an array that a lazy operand reads.
enum class Role : std::uint8_t { input, mask, initial, leaf, output, target };

/// Which of a call's arguments something is.
struct Position {
  Role role = Role::input;
  std::uint8_t index = 0;
};

/// Which kinds of execution space can access some memory.
struct Access {
  bool from_host = true;
  bool from_device = true;
};

template <class Memory>
inline constexpr Access access_to{Reaches<Kokkos::DefaultHostExecutionSpace, Memory>,
                                  Reaches<Kokkos::DefaultExecutionSpace, Memory>};

/// All that a call knows of an argument, beyond the shape and strides in its ArrayRef.
struct Operand {
  Position position{};
  InputType type{};
  DType stored = DType::user;  ///< the dtype in memory, which differs from `type` for weak scalars
  Access access{};
  bool read_only = false;
  bool is_lazy = false;      ///< it has a shape, but no memory
  bool is_variable = false;  ///< an output that is the caller's variable, and must hold its result

  // The checked call sets these for Staging.
  bool may_stage = true;
  bool is_updated = false;        ///< an output that keeps, or reads, some of its old values
  bool may_buffer = false;        ///< an output that may be computed into a copy of itself
  bool may_lie_on_output = true;  ///< an input that needs no copy if an output is exactly on it

  // Fetching a label allocates, so it waits until a message needs it.
  const void* view = nullptr;
  std::string (*label_of)(const void* view) = nullptr;
  FirstIndexOf first_index_of = nullptr;
  std::string_view step{};  ///< the name of a lazy operand's last step

  alignas(16) std::byte value[16]{};  ///< holds a scalar of a built-in dtype
};

/// The view must outlive the result.
template <ArrayView V>
Operand describe_operand(const V& view, Position position) {
  Operand operand{.position = position,
                  .type = {element_dtype(view)},
                  .stored = element_dtype(view),
                  .access = access_to<typename V::memory_space>,
                  .view = &view,
                  .label_of = &view_label<V>,
                  .first_index_of = first_index_finder<V>()};
  if constexpr (is_any_view<V>) operand.read_only = view.read_only();
  return operand;
}

/// Describes a scalar of a built-in dtype, weak or not. The result holds its value.
template <class Scalar>
Operand describe_number(const Scalar& scalar, Position position) {
  const auto value = value_of(scalar);
  Operand operand{.position = position,
                  .type = static_input_type<Scalar>(),
                  .stored = dtype_of<decltype(value)>};
  std::memcpy(operand.value, &value, sizeof(value));
  return operand;
}

/// Formats as "argument 2", "the mask" or "output 0".
std::string to_string(Position position);

/// Formats as `argument 2 ("depth")`.
std::string to_string(const Operand& operand);

}  // namespace kufunc::detail
