#pragma once

// Kokkos's marks for code that a device may run. The headers of core/ take them from here, so that
// a plain source, which the host's compiler builds without Kokkos, can include those headers too.
#ifdef KUFUNC_PLAIN_SOURCE
#define KOKKOS_FUNCTION
#define KOKKOS_FORCEINLINE_FUNCTION [[gnu::always_inline]] inline
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument brings its own
#define KOKKOS_IF_ON_HOST(code) {KUFUNC_WITHOUT_PARENTHESES code}
#define KUFUNC_WITHOUT_PARENTHESES(...) __VA_ARGS__
#else
#include <Kokkos_Macros.hpp>
#endif
