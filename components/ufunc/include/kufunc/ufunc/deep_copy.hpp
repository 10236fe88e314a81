#pragma once

#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/ufunc/copy.hpp>
#include <kufunc/views/strided_view.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <type_traits>

// `Kokkos::deep_copy` for a StridedView, by Kokkos's rules: nothing is converted or broadcast, and
// without an instance it fences everything before and after. The rest is `ku::copy`.
namespace kufunc::detail {

template <class To, class From>
concept StridedPair =
    RankedView<To> && RankedView<From> && (is_strided_view<To> || is_strided_view<From>);

template <class To, class From>
consteval bool check_deep_copy() {
  // clang-format off
  KUFUNC_REQUIRE((std::same_as<ElementOf<To>, ElementOf<From>>) && rank_of<To> == rank_of<From>, "deep_copy needs one element type and one rank; ku::copy converts and broadcasts.")
  return true;
  // clang-format on
}

template <class Space, class To, class From>
void copy_alike(const Space& exec, const To& destination, const From& source) {
  call_elementwise<TypeList<>>("deep_copy", CopyFunctor{},
                               sort_arguments(exec, source, kufunc::out(destination)));
}

/// Calls `copy(exec)` between two global fences, on an instance that reaches `Memory`.
template <class Memory, class Copy>
void copy_between_fences(const Copy& copy) {
  using Space =
      std::conditional_t<Reaches<Kokkos::DefaultExecutionSpace, Memory>,
                         Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;
  Kokkos::fence("kufunc::deep_copy::before");
  copy(Space{});
  Kokkos::fence("kufunc::deep_copy::after");
}

}  // namespace kufunc::detail

// Programs call this function by its qualified name, so only overloads here are found. Each takes a
// StridedView, and so none can compete with Kokkos's own.
namespace Kokkos {

template <kufunc::detail::SupportedSpace Space, class To, class From>
  requires kufunc::detail::StridedPair<To, From>
void deep_copy(const Space& exec, const To& destination, const From& source) {
  namespace detail = kufunc::detail;
  if constexpr (detail::check_deep_copy<To, From>()) {
    if (detail::shape_of(destination) != detail::shape_of(source)) {
      throw kufunc::ShapeError(detail::concat("deep_copy: the destination has shape ",
                                              detail::shape_of(destination), ", but the source ",
                                              detail::shape_of(source)));
    }
    detail::copy_alike(exec, destination, source);
  }
}

template <kufunc::detail::SupportedSpace Space, class T, int Rank, class Memory>
void deep_copy(const Space& exec, const kufunc::StridedView<T, Rank, Memory>& destination,
               const std::type_identity_t<T>& value) {
  kufunc::detail::copy_alike(exec, destination, kufunc::typed(value));
}

template <kufunc::detail::SupportedSpace Space, class T, class Memory>
void deep_copy(const Space& exec, std::remove_const_t<T>& value,
               const kufunc::StridedView<T, 0, Memory>& source) {
  const kufunc::StridedView<std::remove_const_t<T>, 0, HostSpace> variable(&value, {}, {});
  kufunc::detail::copy_alike(exec, variable, source);
}

template <class To, class From>
  requires kufunc::detail::StridedPair<To, From>
void deep_copy(const To& destination, const From& source) {
  kufunc::detail::copy_between_fences<typename To::memory_space>(
      [&](const auto& exec) { Kokkos::deep_copy(exec, destination, source); });
}

template <class T, int Rank, class Memory>
void deep_copy(const kufunc::StridedView<T, Rank, Memory>& destination,
               const std::type_identity_t<T>& value) {
  kufunc::detail::copy_between_fences<Memory>(
      [&](const auto& exec) { Kokkos::deep_copy(exec, destination, value); });
}

template <class T, class Memory>
void deep_copy(std::remove_const_t<T>& value, const kufunc::StridedView<T, 0, Memory>& source) {
  kufunc::detail::copy_between_fences<Memory>(
      [&](const auto& exec) { Kokkos::deep_copy(exec, value, source); });
}

}  // namespace Kokkos
