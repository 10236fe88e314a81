#pragma once

#include <kufunc/backend/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <type_traits>
#include <variant>

namespace kufunc::detail {

template <class Spaces>
struct PointerToOneOf;

template <class... Spaces>
struct PointerToOneOf<TypeList<Spaces...>> {
  using type = std::variant<const Spaces*..., std::monostate>;
};

/// The caller's execution space instance, as compiled code sees it. A call that only resolves types
/// and shapes has `std::monostate`, and so has a part of a kernel that one host thread runs.
using Executor = PointerToOneOf<EnabledSpaces>::type;

template <class Space>
concept SupportedSpace = std::constructible_from<Executor, const Space*>;

/// The space for which a kernel is compiled. All host spaces share one loop.
template <class Space>
using KernelSpace = std::conditional_t<RunsOnHost<Space>, Kokkos::DefaultHostExecutionSpace, Space>;

/// Calls `visitor(instance)`.
template <class Visitor>
void with_instance(Executor executor, const Visitor& visitor) {
  std::visit(
      [&]<class Pointer>(Pointer instance) {
        if constexpr (std::is_pointer_v<Pointer>) visitor(*instance);
      },
      executor);
}

/// Calls `visitor(std::type_identity<S>{})` with the executor's `KernelSpace`.
template <class Visitor>
void with_kernel_space(Executor executor, const Visitor& visitor) {
  with_instance(executor, [&]<class Space>(const Space&) {
    visitor(std::type_identity<KernelSpace<Space>>{});
  });
}

inline bool runs_on_host(Executor executor) {
  bool on_host = false;
  with_instance(executor, [&]<class Space>(const Space&) { on_host = RunsOnHost<Space>; });
  return on_host;
}

}  // namespace kufunc::detail
