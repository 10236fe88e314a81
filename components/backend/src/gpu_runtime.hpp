#pragma once

#include <kufunc/backend/backend.hpp>

#ifdef KUFUNC_DETAIL_RUNTIME

namespace kufunc::detail {

using Gpu = Kokkos::DefaultExecutionSpace;

/// Reading an error clears it, so that Kokkos does not later report it as its own.
inline bool succeeded(KUFUNC_DETAIL_RUNTIME(Error_t) status) {
  if (status == KUFUNC_DETAIL_RUNTIME(Success)) return true;
  static_cast<void>(KUFUNC_DETAIL_RUNTIME(GetLastError)());
  return false;
}

}  // namespace kufunc::detail

#endif
