#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/owner.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/call/call.hpp>
#include <kufunc/call/operand_traits.hpp>
#include <kufunc/core/tuple.hpp>
#include <kufunc/types/detail/loop_types.hpp>
#include <kufunc/views/any_view.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

// The arrays that a call without `out` allocates.
namespace kufunc::detail {

/// What the inputs' types say about a result.
template <class Space, class Inputs>
struct ResultTraits;

template <class Space, class... In>
struct ResultTraits<Space, TypeList<In...>> {
  static constexpr ResultHints form = (ResultHints{} | ... | hints_of<In>);
  static constexpr bool has_static_rank = form.has_static_rank;
  static constexpr int rank = form.rank;

  using Layout = std::conditional_t<form.is_left(), Kokkos::LayoutLeft, Kokkos::LayoutRight>;
  using Memory = std::conditional_t<form.has_arrays && !form.has_device_arrays, Kokkos::HostSpace,
                                    typename Space::memory_space>;
};

/// A result's memory is that of the caller's instance, or else the host's.
template <class Memory, class Space>
std::shared_ptr<void> take_result_in(const Space& exec, const std::string& label,
                                     const Shape& shape, std::int64_t element_size) {
  if constexpr (std::same_as<Memory, typename Space::memory_space>) {
    return take_result_memory(&exec, label, element_count(shape), element_size);
  } else {
    static_assert(std::same_as<Memory, Kokkos::HostSpace>);
    const Kokkos::DefaultHostExecutionSpace host;
    return take_result_memory(&host, label, element_count(shape), element_size);
  }
}

template <class Traits, class Space>
AnyView<typename Traits::Memory> allocate_any_result(const Space& exec, const Call& call,
                                                     DType dtype, const Shape& shape) {
  check_type_and_shape(dtype, shape);
  std::string label = step_label(call.name, "result");
  auto memory = take_result_in<typename Traits::Memory>(exec, label, shape, size_of(dtype));
  void* const data = memory.get();
  const Strides strides = dense_strides(shape, result_order(call));
  return {data, dtype, shape, strides, std::move(memory), std::move(label)};
}

template <class T, class Traits, int Rank = Traits::rank, class Space>
auto allocate_result(const Space& exec, const Call& call, const Shape& shape) {
  if constexpr (Traits::has_static_rank) {
    using Memory = Traits::Memory;
    using View = Kokkos::View<typename WithAxes<T, Rank>::type, typename Traits::Layout, Memory>;
    typename Traits::Layout layout;
    std::ranges::copy(shape, layout.dimension);
    std::string label = step_label(call.name, "result");
    auto memory = take_result_in<Memory>(exec, label, shape, sizeof(T));
    const View unowned(static_cast<T*>(memory.get()), layout);
    return adopt(unowned, std::move(memory), std::move(label));
  } else {
    static_assert(Builtin<T>, "kufunc: a result of a user type and run-time rank needs ku::out.");
    return allocate_any_result<Traits>(exec, call, dtype_of<T>, shape);
  }
}

template <class Traits, class... Ts, class Space>
auto allocate_results(const Space& exec, const Call& call, const Shape& shape) {
  return Tuple<decltype(allocate_result<Ts, Traits>(exec, call, shape))...>{
      {allocate_result<Ts, Traits>(exec, call, shape)}...};
}

/// One result is returned as it is, and several as a tuple.
template <std::size_t... O, class... Results>
auto as_returned(const IndexedTuple<std::index_sequence<O...>, Results...>& results) {
  if constexpr (sizeof...(Results) == 1) {
    return get<0>(results);
  } else {
    return std::tuple(get<O>(results)...);
  }
}

}  // namespace kufunc::detail
