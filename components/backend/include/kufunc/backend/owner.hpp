#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

// Before 4.7, Kokkos has no other View.
#if defined(KOKKOS_ENABLE_IMPL_VIEW_LEGACY) || KOKKOS_VERSION < 40700
#define KUFUNC_DETAIL_LEGACY_VIEW
#endif

namespace kufunc::detail {

/// A share in the ownership of any memory, with its label. It is a View so that it may be copied
/// into kernels, which a `std::shared_ptr` may not.
template <class MemorySpace>
using Owner = Kokkos::View<const std::byte, MemorySpace>;

/// A share in the allocation behind a View; empty if the View is unmanaged. It points at nothing,
/// so its `Memory` need not be the View's.
template <class Memory, class View>
KOKKOS_FUNCTION Owner<Memory> share(const View& view) {
  using Shared = Owner<Memory>;
#ifdef KUFUNC_DETAIL_LEGACY_VIEW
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

/// A reference count of Kokkos's that keeps `owner` until it falls to zero.
Kokkos::Impl::SharedAllocationTracker track_owner(std::shared_ptr<void> owner, std::string label);

/// A managed View of the same elements as `unowned`, counted by `tracker`.
template <class View>
View tracked_by(const Kokkos::Impl::SharedAllocationTracker& tracker, const View& unowned) {
#ifdef KUFUNC_DETAIL_LEGACY_VIEW
  return View(tracker, unowned.impl_map());
#else
  return View(typename View::data_handle_type(tracker, unowned.data()), unowned.mapping());
#endif
}

template <class Memory, class View>
View owned_by(const Owner<Memory>& owner, const View& unowned) {
  return tracked_by(owner.impl_track(), unowned);
}

/// The last copy of the result releases `owner`.
template <class View>
View adopt(const View& unowned, std::shared_ptr<void> owner, std::string label) {
  return tracked_by(track_owner(std::move(owner), std::move(label)), unowned);
}

/// Lets kufunc's own code, and not users, pass ownership from one kind of view to another.
struct OwnerAccess {
  template <class View>
  KOKKOS_FUNCTION static auto& of(View& view) {
    return view.owner_;
  }
};

}  // namespace kufunc::detail
