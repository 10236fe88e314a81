#pragma once

#include <kufunc/algorithms.hpp>
#include <kufunc/registry/detail/entry.hpp>

#include <any>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

// A routine converts its inputs to a few types and to a fixed rank, and makes typed calls on those.
// So it compiles a handful of kernels, and not one for each dtype, rank and set of options.
namespace kufunc::detail {

/// The dtype to which NumPy promotes two operands, of which a scalar may be weak.
DType joint_dtype(const AnyOperand& a, const AnyOperand& b);

/// That of a mean: float64 for bools and integers.
DType inexact_dtype(DType dtype);

/// Each throws TypeError unless the operand is as its name says. `what` names the operand.
void require_real(std::string_view name, std::string_view what, const AnyOperand& operand);
void require_integers(std::string_view name, std::string_view what, const AnyOperand& operand);
void require_bools(std::string_view name, std::string_view what, const AnyOperand& operand);

/// Throws ShapeError unless it has one axis.
void require_vector(std::string_view name, std::string_view what, const AnyOperand& operand);

/// The value of a scalar. They throw TypeError for an array, or a number of another kind.
std::int64_t integer_input(std::string_view name, std::string_view what, const AnyOperand& operand);
double real_input(std::string_view name, std::string_view what, const AnyOperand& operand);

/// Throws unless `target` is an array of this shape that can be written.
void require_writable(std::string_view name, const AnyOperand& target, const Shape& shape);

/// Converts between any dtypes and memory spaces.
void copy_operand(Executor exec, const AnyOperand& source, const AnyOperand& target);

/// The elements in row-major order. Only an array in a device's memory makes it wait.
std::vector<double> doubles_on_host(Executor exec, const AnyOperand& operand);

/// Copies the results to the request's `out`, or throws before any is written.
void store_results(const RoutineRequest& request, std::span<const AnyOperand> results);

/// The one axis that a request names, or else `usual`.
std::int64_t requested_axis(const RoutineRequest& request, std::int64_t usual);

/// An array as a matrix, with a row for each position along the axes that are not named.
struct RowSplit : RowLayout {
  RowSplit(std::string_view name, const Shape& whole, const Shape& axes);

  Shape order;  ///< of the axes: the others, and then those of a row
};

/// The split of a reduction, which takes all axes by default.
RowSplit reduced_rows(const RoutineRequest& request, const Shape& shape);

/// Calls `use(std::type_identity<T>{})` with the type in which values of a dtype are compared.
template <class Use>
void with_ordered_type(DType dtype, const Use& use) {
  if (dtype == DType::float64) return use(std::type_identity<double>{});
  if (kind_of(dtype) == Kind::real) return use(std::type_identity<float>{});
  if (dtype == DType::uint64) return use(std::type_identity<std::uint64_t>{});
  use(std::type_identity<std::int64_t>{});
}

/// The same with the type in which they are added.
template <class Use>
void with_double_type(DType dtype, const Use& use) {
  if (kind_of(dtype) == Kind::complex) return use(std::type_identity<Complex128>{});
  use(std::type_identity<double>{});
}

template <class Given>
std::optional<Given> option_if(bool is_given, const Given& option) {
  return is_given ? std::optional(option) : std::nullopt;
}

/// Calls `use(options...)` with those that have a value.
template <class Use>
void with_given(const Use& use) {
  use();
}

template <class Use, class First, class... Rest>
void with_given(const Use& use, const std::optional<First>& first, const Rest&... rest) {
  if (first) return with_given([&](const auto&... more) { use(*first, more...); }, rest...);
  with_given(use, rest...);
}

/// A request on one execution space, and the results that it has made so far.
template <class Space>
class RoutineCall : public RoutineRequest {
 public:
  using Array = AnyView<typename Space::memory_space>;

  RoutineCall(const RoutineRequest& request, const Space& instance)
      : RoutineRequest(request), exec(instance) {}

  Array allocate(DType dtype, const Shape& shape) const {
    return allocate_any_view<typename Space::memory_space>(exec, name, dtype, shape,
                                                           Order::row_major);
  }

  /// The operand itself if the instance can read it as it is, and otherwise a copy.
  Array local(const AnyOperand& operand, DType dtype) const {
    const OwnedOperand& own = contents_of(operand);
    const bool is_reached =
        RunsOnHost<Space> ? own.operand.access.from_host : own.operand.access.from_device;
    if (operand.is_scalar() || operand.dtype() != dtype || !is_reached)
      return copy_of(operand, dtype);
    Strides strides = own.array.strides;
    for (int axis = 0; axis < strides.rank(); ++axis) strides[axis] /= own.array.element_size;
    return {own.array.data, dtype, operand.shape(), strides,
            std::const_pointer_cast<void>(own.view)};
  }

  template <class T>
  auto vector_of(const AnyOperand& operand) const {
    return ravel(exec, local(operand, dtype_of<T>)).template as<T, 1>();
  }

  /// A copy of some integers, in row-major order. Unless the call is unchecked, one that is not
  /// from 0 to `extent - 1` is an IndexError.
  auto indices_below(const AnyOperand& operand, std::int64_t extent) const {
    const auto numbers = vector_of<std::int64_t>(operand);
    const auto checked = checked_below(Name(name), numbers, extent);
    auto result = allocate(DType::int64, numbers.shape()).template as<std::int64_t, 1>();
    with_given(
        [&](const auto&... more) { store(name, sort_arguments(exec, more...), checked, result); },
        option_if(options.unchecked, unchecked));
    return result;
  }

  /// The operand broadcasts to the split's shape.
  template <class T>
  auto rows_of(const AnyOperand& operand, const RowSplit& split) const {
    const Array whole = broadcast_to(local(operand, dtype_of<T>), split.shape);
    const Shape matrix{element_count(split.kept), split.length};
    return reshape(exec, transpose(whole, split.order), matrix).template as<T, 2>();
  }

  /// Adds a result, which has the elements of `values` in row-major order.
  void give(const Array& values, const Shape& shape, DType dtype) {
    const Array shaped = reshape(exec, values, shape);
    results_.push_back(shaped.dtype() == dtype ? shaped : copy_of(shaped, dtype));
  }

  /// The same for a matrix with a row for each place in `stack`. The rows lie along `axis` of the
  /// result.
  void give_rows(const Array& rows, Shape stack, std::int64_t axis, DType dtype) {
    stack.push_back(rows.extent(1));
    const Array moved = moveaxis(reshape(exec, rows, stack), -1, axis);
    const bool is_ready =
        moved.dtype() == dtype && is_dense_in(moved.shape(), moved.strides(), Order::row_major);
    results_.push_back(is_ready ? moved : copy_of(moved, dtype));
  }

  void give(const Array& values) { results_.push_back(values); }

  std::vector<Array> finish() {
    if (options.out.empty()) return std::move(results_);
    store_results(*this, std::vector<AnyOperand>(results_.begin(), results_.end()));
    return {};
  }

  const Space& exec;

 private:
  Array copy_of(const AnyOperand& operand, DType dtype) const {
    Array converted = allocate(dtype, operand.shape());
    copy_operand(executor, operand, converted);
    return converted;
  }

  std::vector<Array> results_;
};

/// A routine's `run`, for a `Body` that is called with a RoutineCall.
template <class Body>
std::any run_routine(const RoutineRequest& request) {
  std::any results;
  with_instance(request.executor, [&]<class Space>(const Space& exec) {
    RoutineCall<Space> call(request, exec);
    Body{}(call);
    results = call.finish();
  });
  return results;
}

}  // namespace kufunc::detail
