#include <kufunc/backend/label.hpp>
#include <kufunc/backend/memory.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/call/counting.hpp>
#include <kufunc/call/data_check.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/operand_set.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/core/word.hpp>
#include <kufunc/engine/layout/any_data.hpp>
#include <kufunc/engine/map/copy_elements.hpp>

#include <algorithm>
#include <array>
#include <limits>

#include "capture_checks.hpp"

namespace kufunc::detail {
namespace {

/// Checks stored integers of one size, whose sign is known only at run time.
template <class Word, class... Mask>
struct BoundsCheck {
  using Inputs = Tuple<Word, Mask...>;

  Bounds allowed;
  bool is_signed;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Inputs& inputs, DataFault* fault) const {
    const Word word = get<0>(inputs);
    const auto value = is_signed ? std::int64_t{static_cast<std::make_signed_t<Word>>(word)}
                                 : static_cast<std::int64_t>(word);
    if (value >= allowed.lowest && value <= allowed.highest) [[likely]]
      return;
    if constexpr (sizeof...(Mask) > 0) {
      if (!get<1>(inputs)) return;
    }
    fault->note_outlier(value);
  }
};

template <class Check>
DataFault find_stored_fault(const Call& call, const Check& check, std::span<const ArrayRef> inputs,
                            const Shape& shape) {
  CheckLaunch launch = nullptr;
  with_kernel_space(call.exec, [&]<class Space>(std::type_identity<Space>) {
    launch = &launch_check<Space, Kernels::compact, Check>;
  });
  return find_fault(call, launch, &check, inputs, shape);
}

/// The engine visits the indices in the order of its first output. This one is never written, and
/// lies like the largest input, so that this input is read in its own order.
ArrayRef unwritten_output(std::span<const ArrayRef> inputs, const Shape& shape) {
  const ArrayRef output = make_array_ref(counting_start(), 1, shape, dense_strides(shape));
  const auto fills = [&](const ArrayRef& input) { return without_broadcast(input).shape == shape; };
  const auto leader = std::ranges::find_if(inputs, fills);
  return leader == inputs.end() ? output : dense_like(*leader, 1, output.data);
}

std::int64_t value_of_scalar(const ArrayRef& scalar, DType dtype) {
  return read<std::int64_t>({scalar.data, dtype}, 0);
}

/// Gives a negative exponent that the call would use, or else nothing.
std::optional<std::int64_t> find_negative(const Call& call, const ArrayRef& exponents,
                                          DType dtype) {
  const ArrayRef* mask = call.is_masked() ? &call.arrays[call.input_count - 1] : nullptr;
  if (mask != nullptr && mask->is_scalar) {
    if (value_of_scalar(*mask, DType::bool_) == 0) return std::nullopt;
    mask = nullptr;
  }
  const auto negative =
      find_outlier(call, exponents, dtype, mask, {0, std::numeric_limits<std::int64_t>::max()});
  const bool is_unused = negative && exponents.is_scalar && mask != nullptr &&
                         !find_outlier(call, *mask, DType::uint8, nullptr, {0, 0});
  return is_unused ? std::nullopt : negative;
}

}  // namespace

DataFault find_fault(const Call& call, CheckLaunch launch, const void* check,
                     std::span<const ArrayRef> inputs, const Shape& shape) {
  refuse_captured_data_check(call);
  Uninitialized<ArrayRef, max_kernel_arrays> storage;
  const std::span arrays(storage.items, inputs.size() + 1);
  std::ranges::uninitialized_copy(inputs, arrays);
  std::construct_at(&arrays.back(), unwritten_output(inputs, shape));

  const std::string name = concat(call.name, "::check");
  DataFault fault;
  if (runs_on_host(call.exec)) {
    launch(call.exec, name, check, arrays, &fault);
    fence(call.exec, step_label(call.name, "check"));
    return fault;
  }
  const Kokkos::DefaultHostExecutionSpace host;
  const Workspace on_device(call.exec, sizeof(DataFault));
  const Endpoint local{&host, as_bytes(&fault)};
  const Endpoint remote{call.exec, on_device.data()};
  start_transfer(local, remote, sizeof(DataFault));
  launch(call.exec, name, check, arrays, reinterpret_cast<DataFault*>(on_device.data()));
  transfer_bytes(step_label(call.name, "check"), remote, local, sizeof(DataFault));
  return fault;
}

std::optional<std::int64_t> find_outlier(const Call& call, const ArrayRef& values, DType dtype,
                                         const ArrayRef* mask, Bounds allowed) {
  if (values.is_scalar) {
    const std::int64_t value = value_of_scalar(values, dtype);
    return value < allowed.lowest || value > allowed.highest ? std::optional(value) : std::nullopt;
  }
  const std::array inputs{without_broadcast(values),
                          mask == nullptr ? ArrayRef{} : without_broadcast(*mask)};
  Shape shape = inputs[0].shape;
  broadcast_into(shape, inputs[1].shape);

  DataFault fault;
  const bool is_signed = kind_of(dtype) == Kind::signed_integer;
  visit_dtype(dtype, [&]<class T>(std::type_identity<T>) {
    if constexpr (Integer<T>) {
      using Word = std::make_unsigned_t<T>;
      fault = mask == nullptr ? find_stored_fault(call, BoundsCheck<Word>{allowed, is_signed},
                                                  {inputs.data(), 1}, shape)
                              : find_stored_fault(call, BoundsCheck<Word, bool>{allowed, is_signed},
                                                  inputs, shape);
    }
  });
  if (fault.outliers.lowest < allowed.lowest) return fault.outliers.lowest;
  return fault.outliers.highest > allowed.highest ? std::optional(fault.outliers.highest)
                                                  : std::nullopt;
}

void check_exponents(const Call& call, Staging& staging, DType dtype) {
  const Operand& operand = call.operands[1];
  const bool keeps_values = can_cast(operand.stored, dtype);
  if (keeps_values && kind_of(operand.stored) != Kind::signed_integer) return;

  // A narrowing conversion may change the sign, so it is the converted values that count.
  ArrayRef exponents = without_broadcast(call.arrays[1]);
  if (!keeps_values) {
    const ArrayRef original = exponents;
    const std::int64_t bytes = element_count(original.shape) * size_of(dtype);
    exponents = dense_like(original, size_of(dtype), staging.allocate("check", bytes));
    convert_elements(call.exec, concat(call.name, "::check"), original, operand.stored, exponents,
                     dtype);
  }
  if (const auto negative = find_negative(call, exponents, keeps_values ? operand.stored : dtype)) {
    throw ValueError(concat(call.name, ": ", operand, " holds ", *negative,
                            ", and integers to negative integer powers are not allowed"));
  }
}

}  // namespace kufunc::detail
