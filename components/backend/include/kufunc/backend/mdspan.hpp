#pragma once

#include <Kokkos_Macros.hpp>

/// Kokkos may be built without `Kokkos::mdspan`.
#ifdef KOKKOS_ENABLE_IMPL_MDSPAN
#define KUFUNC_DETAIL_HAS_MDSPAN
#endif
