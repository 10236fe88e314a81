#pragma once

#include <kufunc/backend/capture.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/backend/owner.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/call/call.hpp>
#include <kufunc/call/invoke.hpp>
#include <kufunc/call/operand_traits.hpp>
#include <kufunc/call/options.hpp>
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
  static constexpr ResultHints form = joint_hints<In...>;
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
    refuse_capture(
        &exec, label,
        "its inputs, and so its result, are in host memory; keep them in the execution space's");
    const Kokkos::DefaultHostExecutionSpace host;
    return take_result_memory(&host, label, element_count(shape), element_size);
  }
}

template <class Memory, class Space>
AnyView<Memory> allocate_any_view(const Space& exec, std::string_view name, DType dtype,
                                  const Shape& shape, Order order) {
  check_type_and_shape(dtype, shape);
  std::string label = step_label(name, "result");
  auto memory = take_result_in<Memory>(exec, label, shape, size_of(dtype));
  void* const data = memory.get();
  return {data, dtype, shape, dense_strides(shape, order), std::move(memory), std::move(label)};
}

template <class T, int Rank, class Layout, class Memory, class Space>
auto allocate_view(const Space& exec, std::string_view name, const Shape& shape) {
  using View = Kokkos::View<typename WithAxes<T, Rank>::type, Layout, Memory>;
  Layout layout;
  std::ranges::copy(shape, layout.dimension);
  std::string label = step_label(name, "result");
  auto memory = take_result_in<Memory>(exec, label, shape, sizeof(T));
  const View unowned(static_cast<T*>(memory.get()), layout);
  return adopt(unowned, std::move(memory), std::move(label));
}

/// What a typed call knows of one result. `T` is void if the loop is chosen at run time.
template <class T, int Rank>
struct ResultType {};

template <int Rank, class... Ts>
TypeList<ResultType<Ts, Rank>...> result_types(TypeList<Ts...> elements);

/// The results of a call whose loop is chosen at run time.
template <std::size_t Count>
using UntypedResults = Repeated<ResultType<void, run_time_count>, Count>;

/// A View if the result's type and rank are static, and otherwise an AnyView.
template <class Traits, class T, int Rank, class Space, class Checked>
auto allocate_result(ResultType<T, Rank> /*type*/, const Space& exec, const Checked& checked,
                     std::size_t output) {
  const Shape& shape = checked.result_shape(output);
  const Call& call = checked.call();
  using Memory = Traits::Memory;
  if constexpr (std::is_void_v<T>) {
    return allocate_any_view<Memory>(exec, call.name, checked.result_dtype(output), shape,
                                     result_order(call));
  } else if constexpr (!Traits::has_static_rank || Rank == run_time_count) {
    static_assert(Builtin<T>, "kufunc: a result of a user type and run-time rank needs ku::out.");
    return allocate_any_view<Memory>(exec, call.name, dtype_of<T>, shape, result_order(call));
  } else {
    return allocate_view<T, Rank, typename Traits::Layout, Memory>(exec, call.name, shape);
  }
}

/// `invoke` for a call whose arguments are C++ values. Without `out` it allocates one result of
/// each type, in the layout and memory that `Inputs` suggest, and returns it or the tuple of them.
template <class Inputs, class Args, class... Results, class Checked>
auto invoke_typed(const Args& args, TypeList<Results...> /*results*/, Checked& checked,
                  const typename Checked::Loop& loop, const void* functor) {
  if constexpr (Args::template has<Option::out> || sizeof...(Results) == 0) {
    detail::invoke(checked, NoResults{}, loop, functor);
  } else {
    using Traits = ResultTraits<typename Args::Space, Inputs>;
    const auto allocate_next = [&](auto type) {
      auto result =
          allocate_result<Traits>(type, *args.exec, checked, checked.call().outputs().size());
      add_result(checked.call(), result);
      return result;
    };
    const auto allocate = [&] {
      if constexpr (sizeof...(Results) == 1) {
        return allocate_next(Results{}...);
      } else {
        return std::tuple{allocate_next(Results{})...};
      }
    };
    return detail::invoke(checked, allocate, loop, functor);
  }
}

}  // namespace kufunc::detail
