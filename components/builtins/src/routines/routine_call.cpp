#include "routine_call.hpp"

#include <kufunc/ufunc/copy.hpp>

#include <algorithm>
#include <array>
#include <memory>

#include "routine_entries.hpp"

namespace kufunc::detail {
namespace {

void require_dtype(bool holds, std::string_view name, std::string_view what,
                   std::string_view wanted, const AnyOperand& operand) {
  if (!holds)
    throw TypeError(
        concat(name, ": ", what, " must be ", wanted, ", not ", to_string(operand.dtype())));
}

void require_scalar(std::string_view name, std::string_view what, const AnyOperand& operand) {
  if (!operand.is_scalar())
    throw TypeError(concat(name, ": ", what, " must be a scalar, not an array"));
}

}  // namespace

const RegistryEntry& copy_entry() {
  static const RegistryEntry entry = [] {
    RegistryEntry made("copy", decltype(listed_loops<CopyFunctor>(CopyLoops{}))::table(),
                       std::make_shared<const CopyFunctor>());
    made.loops = CopyFunctor::library_loops("copy", true);
    return made;
  }();
  return entry;
}

DType joint_dtype(const AnyOperand& a, const AnyOperand& b) {
  return common_dtype(std::array{contents_of(a).operand.type, contents_of(b).operand.type});
}

DType inexact_dtype(DType dtype) { return kind_of(dtype) >= Kind::real ? dtype : DType::float64; }

void require_real(std::string_view name, std::string_view what, const AnyOperand& operand) {
  require_dtype(kind_of(operand.dtype()) != Kind::complex, name, what, "real", operand);
}

void require_integers(std::string_view name, std::string_view what, const AnyOperand& operand) {
  require_dtype(is_integer(operand.dtype()), name, what, "of an integer type", operand);
}

void require_bools(std::string_view name, std::string_view what, const AnyOperand& operand) {
  require_dtype(operand.dtype() == DType::bool_, name, what, "bool", operand);
}

void require_vector(std::string_view name, std::string_view what, const AnyOperand& operand) {
  if (operand.shape().rank() != 1)
    throw ShapeError(
        concat(name, ": ", what, " must be a vector, and has shape ", operand.shape()));
}

std::int64_t integer_input(std::string_view name, std::string_view what,
                           const AnyOperand& operand) {
  require_scalar(name, what, operand);
  require_integers(name, what, operand);
  return operand.dtype() == DType::uint64 ? Int64Argument(operand.value<std::uint64_t>()).get()
                                          : operand.value<std::int64_t>();
}

double real_input(std::string_view name, std::string_view what, const AnyOperand& operand) {
  require_scalar(name, what, operand);
  require_real(name, what, operand);
  return operand.value<double>();
}

void require_writable(std::string_view name, const AnyOperand& target, const Shape& shape) {
  if (target.is_scalar())
    throw TypeError(concat(name, ": an output must be an array, not a scalar"));
  Operand operand = contents_of(target).operand;
  operand.position = {Role::output};
  check_joined_output(name, contents_of(target).array, operand, shape);
}

void copy_operand(Executor exec, const AnyOperand& source, const AnyOperand& target) {
  call_entry(copy_entry(), Method::call, exec, {&source, 1},
             {.out = {target}, .casting = Casting::unsafe}, {});
}

std::vector<double> doubles_on_host(Executor exec, const AnyOperand& operand) {
  std::vector<double> values(static_cast<std::size_t>(element_count(operand.shape())));
  const Kokkos::DefaultHostExecutionSpace host;
  copy_operand(contents_of(operand).operand.access.from_host ? Executor(&host) : exec, operand,
               AnyView<Kokkos::HostSpace>(values.data(), DType::float64, operand.shape(),
                                          dense_strides(operand.shape())));
  return values;
}

void store_results(const RoutineRequest& request, std::span<const AnyOperand> results) {
  const auto& outputs = request.options.out;
  if (outputs.size() != results.size())
    throw TypeError(concat(request.name, ": gives ", counted(results.size(), "output"), ", not ",
                           outputs.size()));
  std::vector<ArrayRef> written;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    require_writable(request.name, outputs[i], results[i].shape());
    written.push_back(contents_of(outputs[i]).array);
    // An index or a count must not wrap.
    const Casting asked = request.options.casting;
    const bool is_narrowed = asked == Casting::same_kind && is_integer(outputs[i].dtype());
    if (!can_cast(results[i].dtype(), outputs[i].dtype(), is_narrowed ? Casting::safe : asked)) {
      throw TypeError(concat(request.name, ": output ", i, " is ", to_string(outputs[i].dtype()),
                             ", which does not hold a result of ", to_string(results[i].dtype()),
                             " unless the casting is unsafe"));
    }
  }
  check_distinct(request.name, written);
  for (std::size_t i = 0; i < outputs.size(); ++i)
    copy_operand(request.executor, results[i], outputs[i]);
}

std::int64_t requested_axis(const RoutineRequest& request, std::int64_t usual) {
  const auto& axes = request.options.axis;
  if (!axes) return usual;
  if (axes->rank() != 1)
    throw ValueError(concat(request.name, ": works along one axis, not ", *axes));
  return (*axes)[0];
}

RowSplit::RowSplit(std::string_view name, const Shape& whole, const Shape& axes)
    : RowLayout(name, whole, axes) {
  for (const bool in_row : {false, true}) {
    for (int axis = 0; axis < whole.rank(); ++axis) {
      const auto is_this = [&](std::int64_t named) {
        return resolve_axis(name, named, whole.rank()) == axis;
      };
      if (std::ranges::any_of(axes, is_this) == in_row) order.push_back(axis);
    }
  }
}

RowSplit reduced_rows(const RoutineRequest& request, const Shape& shape) {
  return {request.name, shape, request.options.axis.value_or(all_axes_of(shape))};
}

}  // namespace kufunc::detail
