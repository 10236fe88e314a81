#pragma once

#include <kufunc/backend/cpu_features.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/ufunc/detail/batch.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_operands.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>

// An elementwise call inside a kernel, on one thread of a host. It takes each long row in batches,
// which are contiguous and have the loop's types, so that vector math and plain vectors apply.
namespace kufunc::detail {

template <class Bound>
inline constexpr bool is_stored_number = false;
template <class T, int Rank>
inline constexpr bool is_stored_number<KernelArray<T, Rank>> = Builtin<std::remove_const_t<T>>;
template <class T>
inline constexpr bool is_stored_number<KernelScalar<T>> = Builtin<T>;

/// One row of an operand, for a loop that has it as a `T`.
template <class T, class Bound>
class BatchedRow;

template <class T, class Stored, int Rank>
class BatchedRow<T, KernelArray<Stored, Rank>> {
 public:
  static bool skips_elements(const KernelArray<Stored, Rank>& array, int axis) {
    return array.strides[axis] != 1 && array.strides[axis] != 0;
  }

  void go_to(const KernelArray<Stored, Rank>& array, const Coordinates<Rank>& start, int axis) {
    data_ = array.address(start);
    stride_ = array.strides[axis];
  }

  const T* read(std::int64_t first, std::int64_t count) {
    if constexpr (is_loop_type) {
      if (stride_ == 1) return data_ + first;
    }
    for (std::int64_t i = 0; i < count; ++i)
      buffer_.items[i] = convert<T>(data_[(first + i) * stride_]);
    return buffer_.items;
  }

  /// Has `compute(T*)` produce the elements.
  void write(std::int64_t first, std::int64_t count, const auto& compute) {
    if constexpr (is_loop_type) {
      if (stride_ == 1) return compute(data_ + first);
    }
    compute(buffer_.items);
    for (std::int64_t i = 0; i < count; ++i)
      data_[(first + i) * stride_] = convert<Stored>(buffer_.items[i]);
  }

 private:
  static constexpr bool is_loop_type = std::same_as<std::remove_const_t<Stored>, T>;

  Stored* data_;
  std::int64_t stride_;
  Uninitialized<T, batch_length> buffer_;
};

template <class T>
class BatchedRow<T, KernelScalar<T>> {
 public:
  static bool skips_elements(const KernelScalar<T>& /*scalar*/, int /*axis*/) { return false; }

  void go_to(const KernelScalar<T>& scalar, const auto& /*start*/, int /*axis*/) {
    value_ = &scalar.value;
  }

  /// No batch of a row is longer than its first.
  const T* read(std::int64_t first, std::int64_t count) {
    if (first == 0) std::uninitialized_fill_n(buffer_.items, count, T(*value_));
    return buffer_.items;
  }

 private:
  const T* value_;
  Uninitialized<T, batch_length> buffer_;
};

template <class Function, class Out, class... In>
void apply_in_vectors(const Function& function, Out* result, std::int64_t count,
                      const In*... inputs) {
  if constexpr (Function::offers_batch) {
    apply_to_batch(function, result, count, inputs...);
  } else {
    run_in_wide_vectors([=] { apply_to_batch(function, result, count, inputs...); });
  }
}

/// Runs the call along `axis`, and returns true, unless a plain loop would be faster.
template <class Functor, class Loop, class... In, class Out, int Rank, class Stored, class... Bound>
bool try_map_rows(const LoopFunction<Functor, Loop, TypeList<In...>, TypeList<Out>>& function,
                  const Coordinates<Rank>& extents, int axis,
                  const KernelArray<Stored, Rank>& output, const Bound&... inputs) {
  using Results = BatchedRow<Out, KernelArray<Stored, Rank>>;
  const std::int64_t length = extents[axis];
  if (length < HostTuning::Map::min_loop_length) return false;
  // Only vector math, or a user's functor that might call it, repays gathering the elements.
  if (ufunc_traits<Functor>::is_builtin && !LoopFunction<Functor, Loop>::offers_batch &&
      (Results::skips_elements(output, axis) || ... ||
       BatchedRow<In, Bound>::skips_elements(inputs, axis)))
    return false;

  const auto run = [&](Results& results, BatchedRow<In, Bound>&... sources) {
    const unsigned others = ~(1U << axis);
    for (std::int64_t row = 0; row < count_indices<Rank>(extents, others); ++row) {
      Coordinates<Rank> start{};
      unflatten<Rank>(row, extents, others, start);
      results.go_to(output, start, axis);
      (sources.go_to(inputs, start, axis), ...);
      for (std::int64_t first = 0; first < length; first += batch_length) {
        const std::int64_t count = std::min(batch_length, length - first);
        results.write(first, count, [&](Out* result) {
          apply_in_vectors(function, result, count, sources.read(first, count)...);
        });
      }
    }
  };
  Results results;
  Tuple<BatchedRow<In, Bound>...> sources;
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    run(results, get<I>(sources)...);
  }(std::index_sequence_for<In...>{});
  return true;
}

}  // namespace kufunc::detail
