#pragma once

#include <kufunc/backend/memory.hpp>
#include <kufunc/ufunc/copy.hpp>
#include <kufunc/views/adaptors.hpp>
#include <kufunc/views/any_view.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace kufunc {
namespace detail {

/// The shape of what is printed of an array. An axis that is abridged keeps only its two ends.
Shape printed_shape(const Shape& shape);

/// The text of an array of this shape, given the elements that are printed in row-major order.
std::string array_text(const AnyView<Kokkos::HostSpace>& printed, const Shape& shape);

/// Copies the corners of an array, from `axis` on, and reads nothing between them.
template <class Space, class Array>
void copy_corners(const Space& exec, const Array& array, const AnyView<Kokkos::HostSpace>& printed,
                  int axis = 0) {
  while (axis < printed.rank() && printed.extent(axis) == array.shape()[axis]) ++axis;
  if (axis == printed.rank()) {
    call_elementwise<CopyLoops>("print", CopyFunctor{},
                                sort_arguments(exec, array, kufunc::out(printed)));
    return;
  }
  const std::int64_t edge = printed.extent(axis) / 2;
  copy_corners(exec, kufunc::slice(array, axis, 0, edge), kufunc::slice(printed, axis, 0, edge),
               axis + 1);
  copy_corners(exec, kufunc::slice(array, axis, -edge, std::nullopt),
               kufunc::slice(printed, axis, -edge, std::nullopt), axis + 1);
}

template <class Space, class Memory>
std::string text_of(const Space& exec, const AnyView<Memory>& array) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  if constexpr (!RunsOnHost<Space> && Reaches<Host, Memory>) {
    fence(&exec, "kufunc::print");
    return text_of(Host{}, array);
  } else {
    const auto printed = AnyView<Kokkos::HostSpace>::allocate(
        Host{}, "kufunc::print", array.dtype(), printed_shape(array.shape()));
    copy_corners(exec, array, printed);
    fence(&exec, "kufunc::print");
    return array_text(printed, array.shape());
  }
}

template <class Args>
consteval bool check_print() {
  using Input = Joined<typename Args::Inputs, TypeList<int>>::template At<0>;
  // clang-format off
  KUFUNC_REQUIRE(Args::Inputs::size == 1 && Args::given.is_within({}), "print takes one input, and no options.")
  KUFUNC_REQUIRE(is_any_view<Input> || WeakScalar<Input> || Builtin<ValueOf<Input>>, "print shows only the built-in element types.")
  return true;
  // clang-format on
}

template <class Args>
concept PrintArguments = check_argument_order<Args>() && ValidOperands<Args> && check_print<Args>();

template <class Space, class Input>
std::string text_of_operand([[maybe_unused]] const Space& exec, const Input& operand) {
  if constexpr (is_lazy<Input>) {
    return text_of_operand(
        exec, call_elementwise<TypeList<>>("print", CopyFunctor{}, sort_arguments(exec, operand)));
  } else if constexpr (ArrayView<Input>) {
    return text_of(exec, AnyView<typename Input::memory_space>(operand));
  } else {
    using T =
        std::conditional_t<Builtin<ValueOf<Input>>, ValueOf<Input>, decltype(value_of(operand))>;
    const auto value = convert<T>(value_of(operand));
    return array_text(AnyView<Kokkos::HostSpace>(&value, dtype_of<T>, {}, {}), {});
  }
}

}  // namespace detail

/// `stream << print([exec,] x)` shows any operand as NumPy's `print` does. It waits for `exec`.
/// Beyond 1000 elements it reads and shows only the edges.
template <class... Args>
[[nodiscard("print gives text; write std::cout << ku::print(x)")]] std::string print(
    const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>([[maybe_unused]] const Sorted& sorted) {
        if constexpr (detail::PrintArguments<Sorted>) {
          return detail::text_of_operand(*sorted.exec, sorted.template input<0>());
        } else {
          return std::string();
        }
      },
      args...);
}

}  // namespace kufunc
