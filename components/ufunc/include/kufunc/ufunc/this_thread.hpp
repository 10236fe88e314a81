#pragma once

#include <kufunc/backend/constant.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace kufunc {

struct ThisThread {};

/// Inside a kernel, in place of an execution space: the calling thread does all the work.
KUFUNC_CONSTANT ThisThread this_thread{};

namespace detail {

/// Who does the work of a call inside a kernel.
template <class T>
concept KernelCaller = std::same_as<T, ThisThread> || Kokkos::is_team_handle_v<T>;

}  // namespace detail
}  // namespace kufunc
