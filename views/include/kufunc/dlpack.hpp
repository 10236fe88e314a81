#pragma once

#include <kufunc/views/detail/dlpack_tensor.hpp>

#include <memory>
#include <utility>

// Arrays to and from other libraries, without a copy. This header needs DLPack's own, of version
// 1.0 or later, on the include path.
namespace kufunc {

/// A tensor that shares in the array's ownership until its deleter is called. It does not wait for
/// the work that writes the array.
template <class Array>
DLManagedTensorVersioned* to_dlpack(Array&& array) {
  return detail::Tensor::of(AnyView(std::forward<Array>(array)))
      .template exported<DLManagedTensorVersioned>();
}

/// Takes over the tensor, and calls its deleter once: when the last view of it ends and the devices
/// are idle, or before this throws. A tensor on a GPU must be on the one with this number.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
AnyView<MemorySpace> from_dlpack(DLManagedTensorVersioned* tensor,
                                 int device = detail::default_device_number()) {
  detail::Tensor adopted = detail::Tensor::adopt(tensor);
  adopted.check_is_in<MemorySpace>(device);
  adopted.wait_before_release();
  return adopted.view<MemorySpace>();
}

}  // namespace kufunc
