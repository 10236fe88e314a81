#include <kufunc/backend/memory.hpp>
#include <kufunc/backend/nesting.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/views/detail/as_operand.hpp>
#include <kufunc/views/detail/dual_views.hpp>
#include <kufunc/views/detail/native_elements.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <string>

namespace kufunc::detail {

void check_on_host(const void* data) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  using DeviceMemory = Kokkos::DefaultExecutionSpace::memory_space;
  // Asking the driver for every call inside a host's kernel would make its threads queue.
  if (Reaches<Host, DeviceMemory> || is_nested(Host{}) || !is_device_address(data)) return;
  throw ValueError(
      "an array that is taken to be in host memory, such as a span or an mdspan, is in a GPU's; "
      "wrap its pointer in a Kokkos::View or a ku::StridedView of that memory space");
}

void throw_stale_dual_view(const std::string& label) {
  throw ValueError(concat("the DualView \"", label,
                          "\" is out of date, and has const elements; sync it before the call"));
}

void throw_misaligned_complex(std::size_t alignment) {
  throw ValueError(concat("an array of std::complex must be aligned to ", alignment,
                          " bytes, as Kokkos::complex is; declare it with alignas(", alignment,
                          "), or copy it to a std::vector"));
}

}  // namespace kufunc::detail
