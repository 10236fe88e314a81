#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace kufunc::detail {

/// A share in an allocation of any element type, with its label. Being a View, it may be copied
/// into kernels.
template <class MemorySpace>
using Owner = Kokkos::View<const std::byte, MemorySpace>;

/// A share in the allocation behind a View; empty if the View is unmanaged. It points at nothing,
/// so its `Memory` need not be the View's.
template <class Memory, class View>
KOKKOS_FUNCTION Owner<Memory> share(const View& view) {
  using Shared = Owner<Memory>;
#ifdef KOKKOS_ENABLE_IMPL_VIEW_LEGACY
  return Shared(view.impl_track(), Shared().impl_map());
#else
  if constexpr (View::memory_traits::is_unmanaged) {
    return Shared();
  } else {
    return Shared(typename Shared::data_handle_type(view.impl_track(), nullptr),
                  typename Shared::mapping_type{});
  }
#endif
}

/// Lets kufunc's own code, and not users, pass ownership from one kind of view to another.
struct OwnerAccess {
  template <class View>
  KOKKOS_FUNCTION static auto& of(View& view) {
    return view.owner_;
  }
};

}  // namespace kufunc::detail
