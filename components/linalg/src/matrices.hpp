#pragma once

#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/slices/slice_core.hpp>
#include <kufunc/linalg/detail/numbers.hpp>

#include <array>
#include <cstddef>
#include <initializer_list>
#include <span>

#include "lines.hpp"

// How an algorithm sees its operands and its scratch. It computes in double precision whatever the
// operands' precision, and so is compiled once for reals and once for complex numbers.
namespace kufunc::detail {

template <class T>
using MatrixCore = Core<T, dynamic_extent, dynamic_extent>;

/// These cores carry only a slice's address, extents and strides, for a MatrixRef.
using AnyInput = MatrixCore<const std::byte>;
using AnyOutput = MatrixCore<std::byte>;

/// A scratch array that arrives as a ScratchMatrix. To make a View of it, an optimised build of
/// Kokkos 5.0 would test its size with two 64-bit divisions, on every thread.
template <class T>
struct ScratchCore : MatrixCore<T> {};

template <class T>
class SliceInPlace<ScratchCore<T>, Kokkos::LayoutRight> {
 public:
  KOKKOS_FORCEINLINE_FUNCTION SliceInPlace(void* data, const FixedRankLayout<2>& layout)
      : matrix_{static_cast<T*>(data), static_cast<int>(layout.extents[0]),
                static_cast<int>(layout.extents[1])} {}

  KOKKOS_FORCEINLINE_FUNCTION ScratchMatrix<T> argument() const { return matrix_; }

 private:
  ScratchMatrix<T> matrix_;
};

/// One slice of an operand, whose precision is known only at run time. A vector is a matrix of one
/// column. Below, `T` is `double` or `Kokkos::complex<double>`.
class MatrixRef {
 public:
  template <class View>
  KOKKOS_FORCEINLINE_FUNCTION MatrixRef(const View& view, bool is_single)
      : data_(const_cast<View::non_const_value_type*>(view.data())),
        row_stride_(view.stride(0)),
        column_stride_(view.stride(1)),
        rows_(view.extent_int(0)),
        columns_(view.extent_int(1)),
        is_single_(is_single) {}

  KOKKOS_FORCEINLINE_FUNCTION int rows() const { return rows_; }
  KOKKOS_FORCEINLINE_FUNCTION int columns() const { return columns_; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_row_major() const {
    return rows_ == 1 || (columns_ > 1 && column_stride_ <= row_stride_);
  }

  /// Calls `use(read)`, where `read(i, j)` returns an element as a `T`. The test of the precision
  /// thus stays outside the caller's loops.
  template <class T, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_reader(const Use& use) const {
    if (is_single_) {
      use([&](int i, int j) { return T(at<InSingle<T>>(i, j)); });
    } else {
      use([&](int i, int j) { return at<T>(i, j); });
    }
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T get(int i, int j) const {
    return is_single_ ? T(at<InSingle<T>>(i, j)) : at<T>(i, j);
  }

  /// Calls `use(write)`, where `write(i, j, value, has_answer)` does what `set` does.
  template <class T, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_writer(const Use& use) const {
    if (is_single_) {
      use([&](int i, int j, const T& value, bool has_answer) {
        set_result(at<InSingle<T>>(i, j), value, has_answer);
      });
    } else {
      use([&](int i, int j, const T& value, bool has_answer) {
        set_result(at<T>(i, j), value, has_answer);
      });
    }
  }

  /// Writes the value, or NaN if the slice has no answer.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void set(int i, int j, const T& value, bool has_answer = true) const {
    with_writer<T>([&](const auto& write) { write(i, j, value, has_answer); });
  }

  /// Calls `use(address, row stride, column stride)` for a real element (i, j), in its own type.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_address(int i, int j, const Use& use) const {
    is_single_ ? use(&at<float>(i, j), row_stride_, column_stride_)
               : use(&at<double>(i, j), row_stride_, column_stride_);
  }

  KOKKOS_FORCEINLINE_FUNCTION MatrixRef transposed() const {
    MatrixRef other = *this;
    Kokkos::kokkos_swap(other.rows_, other.columns_);
    Kokkos::kokkos_swap(other.row_stride_, other.column_stride_);
    return other;
  }

  /// Some rows of a real matrix.
  KOKKOS_FORCEINLINE_FUNCTION MatrixRef rows_from(int first, int count) const {
    MatrixRef strip = *this;
    strip.rows_ = count;
    with_address(first, 0, [&](void* address, std::size_t, std::size_t) { strip.data_ = address; });
    return strip;
  }

  /// Element i of a vector of pivots.
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t& pivot(int i) const { return at<std::int32_t>(i, 0); }

 private:
  template <class Stored>
  KOKKOS_FORCEINLINE_FUNCTION Stored& at(int i, int j) const {
    return static_cast<Stored*>(data_)[static_cast<std::size_t>(i) * row_stride_ +
                                       static_cast<std::size_t>(j) * column_stride_];
  }

  void* data_;
  std::size_t row_stride_;
  std::size_t column_stride_;
  int rows_;
  int columns_;
  bool is_single_;
};

/// The shape of a ScratchMatrix with an odd pitch, which keeps its rows in different memory banks.
inline Shape padded_shape(std::int64_t rows, std::int64_t length) { return {rows, length | 1}; }

/// A gufunc's functor that hands an algorithm a MatrixRef for each operand. A sub-team and
/// scratch pass through.
template <class Algorithm>
struct OnMatrices {
  Algorithm algorithm;
  bool is_single = false;  ///< for AnyInput and AnyOutput

  template <class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Arguments&... arguments) const {
    algorithm(adapt(arguments)...);
  }

  template <class Argument>
  KOKKOS_FORCEINLINE_FUNCTION auto adapt(const Argument& argument) const {
    if constexpr (!Kokkos::is_view_v<Argument>) {
      return argument;
    } else {
      // A typed core settles the precision at compile time.
      using Element = Argument::non_const_value_type;
      return MatrixRef(argument, std::same_as<Element, std::byte>
                                     ? is_single
                                     : std::same_as<RealOf<Element>, float>);
    }
  }
};

/// A call whose every operand is a matrix. Routines that differ by an operand, such as `eigh` and
/// `eigvalsh`, share one kernel by giving it an empty matrix for the operand that they lack.
class MatrixCall {
 public:
  static constexpr int absent = -1;

  /// The lists hold the numbers of the call's operands, or `absent`. Throws ValueError if a scratch
  /// array is too large for a ScratchMatrix.
  MatrixCall(const SliceCall& call, std::initializer_list<int> inputs,
             std::initializer_list<int> outputs, std::span<const Shape> scratch = {})
      : call_(call) {
    for (const Shape& shape : scratch) {
      if (element_count(shape) < max_scratch_elements) continue;
      throw ValueError(concat(call.name, ": a matrix of shape ", call.layouts[0].extents,
                              " needs 2^30 or more elements of scratch"));
    }
    call_.scratch = scratch;
    if (call.slice_count() == 0) return;

    std::size_t count = 0;
    for (const auto list : {inputs, outputs}) {
      for (const int number : list) {
        // An absent operand has the last output's addresses, so that they are valid ones.
        const std::size_t source =
            number == absent ? call.layouts.size() - 1 : static_cast<std::size_t>(number);
        operands_[count] = call.plan.operands[source];
        layouts_[count++] =
            number == absent ? SliceLayout{{0, 0}, {1, 1}} : as_matrix(call.layouts[source]);
      }
    }
    call_.plan.operands = {operands_.data(), count};
    call_.plan.input_count = inputs.size();
    call_.layouts = {layouts_.data(), count};
  }
  MatrixCall(const MatrixCall&) = delete;
  MatrixCall& operator=(const MatrixCall&) = delete;

  const SliceCall& call() const { return call_; }

 private:
  static constexpr std::size_t max_operands = 5;

  static SliceLayout as_matrix(const SliceLayout& layout) {
    if (layout.extents.rank() == 0) return {{1, 1}, {1, 1}};
    if (layout.extents.rank() == 1) return {{layout.extents[0], 1}, {layout.strides[0], 1}};
    return layout;
  }

  std::array<PlanOperand, max_operands> operands_;
  std::array<SliceLayout, max_operands> layouts_;
  SliceCall call_;
};

inline bool in_single_precision(DType dtype) {
  return dtype == DType::float32 || dtype == DType::complex64;
}

/// Calls `run(std::type_identity<Space>, std::type_identity<T>)` with the call's kernel space, and
/// the double-precision type for `dtype`.
template <class Run>
void with_space_and_type(const SliceCall& call, DType dtype, const Run& run) {
  with_kernel_space(call.exec, [&](auto space) {
    if (dtype == DType::complex64 || dtype == DType::complex128) {
      run(space, std::type_identity<Kokkos::complex<double>>{});
    } else {
      run(space, std::type_identity<double>{});
    }
  });
}

}  // namespace kufunc::detail
