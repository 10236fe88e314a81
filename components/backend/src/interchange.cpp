#include <kufunc/backend/interchange.hpp>
#include <kufunc/backend/spaces.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

#include "gpu_runtime.hpp"

namespace kufunc::detail {

void wait_for_devices() {
  if constexpr (!RunsOnHost<Kokkos::DefaultExecutionSpace>)
    Kokkos::DefaultExecutionSpace::impl_static_fence("kufunc::dlpack");
}

#ifdef KUFUNC_DETAIL_RUNTIME

std::optional<std::intptr_t> stream_number(const Gpu& exec) {
  const auto own = Backend<Gpu>::stream(exec);
  return reinterpret_cast<std::intptr_t>(own == nullptr ? Backend<Gpu>::legacy_stream() : own);
}

void order_stream_after(const Gpu& exec, std::optional<std::intptr_t> stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto consumer = stream ? reinterpret_cast<KUFUNC_DETAIL_RUNTIME(Stream_t)>(*stream)
                               : Backend<Gpu>::legacy_stream();
  KUFUNC_DETAIL_RUNTIME(Event_t) done{};
  const bool has_event = succeeded(KUFUNC_DETAIL_RUNTIME(SetDevice)(Backend<Gpu>::device(exec))) &&
                         succeeded(KUFUNC_DETAIL_RUNTIME(EventCreateWithFlags)(
                             &done, KUFUNC_DETAIL_RUNTIME(EventDisableTiming)));
  const bool is_ordered =
      has_event &&
      succeeded(KUFUNC_DETAIL_RUNTIME(EventRecord)(done, Backend<Gpu>::stream(exec))) &&
      succeeded(KUFUNC_DETAIL_RUNTIME(StreamWaitEvent)(consumer, done, 0));
  if (has_event) succeeded(KUFUNC_DETAIL_RUNTIME(EventDestroy)(done));
  if (!is_ordered)
    throw ValueError(concat("__dlpack__: the stream ", stream.value_or(0), " cannot wait"));
}

#else

std::optional<std::intptr_t> stream_number(const Kokkos::DefaultExecutionSpace& /*exec*/) {
  return std::nullopt;
}

void order_stream_after(const Kokkos::DefaultExecutionSpace& exec,
                        std::optional<std::intptr_t> /*stream*/) {
  exec.fence("kufunc::dlpack");
}

#endif

}  // namespace kufunc::detail
