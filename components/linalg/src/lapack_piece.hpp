#pragma once

#include <kufunc/backend/memory.hpp>
#include <kufunc/backend/tuning/linalg_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/core/word.hpp>
#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/slices/dense_slices.hpp>

#include <algorithm>
#include <deque>
#include <vector>

#include "dense_stack.hpp"

namespace kufunc::detail {

/// Some slices of a call on their way through LAPACK, with the memory for their copies. `T` is
/// `double` or `Kokkos::complex<double>`.
template <class Space, class T>
class LapackPiece {
 public:
  LapackPiece(const SliceCall& call, bool is_single)
      : call_(call), is_single_(is_single), is_spoiled_(zeros<int>(1)), info_(zeros<int>(1)) {}

  const SliceCall& call() const { return call_; }

  /// This has a mark for each matrix with a bad entry.
  DenseStack<int> is_spoiled() const { return is_spoiled_; }

  /// The rows and columns of an operand, of which a vector has one.
  std::pair<int, int> sides_of(std::size_t operand) const {
    const Shape& extents = call_.layouts[operand].extents;
    return {static_cast<int>(extents.rank() > 0 ? extents[0] : 1),
            static_cast<int>(extents.rank() > 1 ? extents[1] : 1)};
  }

  template <class U = T>
  DenseStack<U> allocate(int rows, int columns) {
    const std::int64_t bytes = call_.slice_count() * rows * columns * std::int64_t{sizeof(U)};
    return {reinterpret_cast<U*>(memory_.emplace_back(call_.exec, bytes).data()), rows, columns};
  }

  template <class U>
  DenseStack<U> zeros(int columns) {
    const DenseStack<U> row = allocate<U>(1, columns);
    fill_with_zeros(call_.exec, call_.name, reinterpret_cast<UnsignedOfSize<sizeof(U)>*>(row.data),
                    call_.slice_count() * columns);
    return row;
  }

  template <class U = T>
  DenseStack<U> load(std::size_t operand, bool transposes = false) {
    const auto [rows, columns] = sides_of(operand);
    const auto copy = transposes ? allocate<U>(columns, rows) : allocate<U>(rows, columns);
    convert(stack_of(call_, operand), stored_dtype<U>(), describe(copy, operand, transposes),
            dtype_of<U>);
    return copy;
  }

  /// Surveys a matrix, or with marks of its own the columns of a right-hand side, and scales it.
  void prepare(const DenseStack<T>& stack, Survey survey, bool conjugates = false) const {
    if (survey.is_spoiled.data == nullptr) survey.is_spoiled = is_spoiled_;
    edit(stack, survey);
    if (survey.scales.largest.data != nullptr)
      edit(stack, Adjust{.conjugates = conjugates, .over = survey.scales});
  }

  template <class U, class Edit>
  void edit(const DenseStack<U>& stack, const Edit& change) const {
    edit_columns<Space>(call_, stack, change);
  }

  /// A failure leaves the slice without an answer if it `spoils`. One call of a piece may.
  void run(LapackCall lapack, bool spoils = false) {
    if (spoils) failures_ = zeros<int>(1);
    lapack.info = spoils ? failures_.data : info_.data;
    const std::int64_t count = call_.slice_count();
    if constexpr (RunsOnHost<Space>) {
      const std::int64_t elements = std::int64_t{lapack.a.rows} * lapack.a.columns;
      // A few large matrices are left to the library's own threads.
      const std::int64_t per_task =
          count < available_threads(call_.exec) && elements >= HostLinalgTuning::min_shared_elements
              ? count
              : 1;
      const auto share = [&](std::int64_t first, std::int64_t last, std::byte* workspace) {
        for (std::int64_t i = first * per_task; i < last * per_task; ++i)
          host_lapack(lapack, i, workspace);
      };
      share_on_host(
          call_.exec, call_.name,
          {"lapack", count / per_task, elements * lapack.a.columns, host_lapack_bytes(lapack)},
          std::cref(share));
    } else {
      run_as_kernel(*std::get<const Space*>(call_.exec), kernel_label(call_.name, "lapack"),
                    [&] { device_lapack(call_.exec, call_.name, lapack, count); });
    }
  }

  /// The library's status for each matrix, from the last call that did not spoil.
  DenseStack<int> info() const { return info_; }

  /// A check marks here each matrix for which it finds the library's results wrong.
  DenseStack<int> faults() {
    if (faults_.data == nullptr) faults_ = zeros<int>(1);
    return faults_;
  }

  /// The marks, or none if nothing was checked. On a device, reading them fences.
  std::vector<int> read_faults() const {
    if (faults_.data == nullptr) return {};
    const std::int64_t count = call_.slice_count();
    if constexpr (RunsOnHost<Space>) {
      return {faults_.data, faults_.data + count};
    } else {
      const Kokkos::DefaultHostExecutionSpace host;
      std::vector<int> marks(static_cast<std::size_t>(count));
      transfer_bytes(step_label(call_.name, "lapack"), {call_.exec, as_bytes(faults_.data)},
                     {&host, as_bytes(marks.data())}, count * std::int64_t{sizeof(int)});
      return marks;
    }
  }

  /// Writes an output from the corner of a stack, with NaN for the slices that have no answer.
  template <class U>
  void store(const DenseStack<U>& stack, std::size_t operand, Adjust adjust = {},
             bool transposes = false) const {
    if constexpr (!Integer<U>) {
      adjust.marks[1] = is_spoiled_;
      adjust.marks[2] = failures_;
      edit(stack, adjust);
    }
    convert(describe(stack, operand, transposes), dtype_of<U>, stack_of(call_, operand),
            stored_dtype<U>());
  }

 private:
  template <class U>
  DType stored_dtype() const {
    return is_single_ && !Integer<U> ? dtype_of<InSingle<U>> : dtype_of<U>;
  }

  void convert(const ArrayRef& from, DType from_dtype, const ArrayRef& to, DType to_dtype) const {
    from_dtype == to_dtype
        ? copy_elements(call_.exec, call_.name, from, to)
        : convert_elements(call_.exec, call_.name, from, from_dtype, to, to_dtype);
  }

  /// The stack, with the axes that `stack_of` gives the operand.
  template <class U>
  ArrayRef describe(const DenseStack<U>& stack, std::size_t operand, bool transposes) const {
    Shape shape = call_.plan.extents;
    std::ranges::reverse(shape);
    Strides strides = dense_strides(shape);
    for (std::int64_t& stride : strides) stride *= std::int64_t{stack.rows} * stack.columns;
    for (bool is_down = !transposes; const std::int64_t extent : call_.layouts[operand].extents) {
      shape.push_back(extent);
      strides.push_back(std::exchange(is_down, !is_down) ? 1 : stack.rows);
    }
    return make_array_ref(stack.data, sizeof(U), shape, strides);
  }

  const SliceCall& call_;
  bool is_single_;
  std::deque<Workspace> memory_;
  DenseStack<int> is_spoiled_;
  DenseStack<int> info_;
  DenseStack<int> failures_;
  DenseStack<int> faults_;
};

}  // namespace kufunc::detail
