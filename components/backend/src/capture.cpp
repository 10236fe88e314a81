#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/capture.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

#include "gpu_runtime.hpp"

namespace kufunc::detail {
namespace {

CaptureState capture_state_of(Executor exec) {
  CaptureState state = CaptureState::none;
  with_instance(exec, [&]<class Space>(const Space& instance) {
    state = Backend<Space>::capture_state(instance);
  });
  return state;
}

[[noreturn]] void throw_uncapturable(std::string_view name, std::string_view reason) {
  throw ValueError(concat(name, ": cannot be captured in a graph, because ", reason));
}

}  // namespace

bool is_capturing(Executor exec) { return capture_state_of(exec) != CaptureState::none; }

void refuse_capture(Executor exec, std::string_view name, std::string_view reason) {
  if (is_capturing(exec)) throw_uncapturable(name, reason);
}

void refuse_any_capture(std::string_view name, std::string_view reason) {
  if (Backend<Kokkos::DefaultExecutionSpace>::is_any_capturing()) throw_uncapturable(name, reason);
}

/// Kokkos's first launch from each source copies the address of its atomics' locks to the device,
/// on the legacy default stream. Nothing says whether that is still to come.
void check_first_launch(Executor exec) {
  if (capture_state_of(exec) != CaptureState::invalidated) return;
  throw ValueError(
      "kufunc: the graph capture has been invalidated. Kokkos's first launch from a source file "
      "does that to a blocking stream; run the calls once before you capture them");
}

#ifdef KUFUNC_DETAIL_RUNTIME

namespace {

CaptureState stream_capture_state(KUFUNC_DETAIL_RUNTIME(Stream_t) stream, int device) {
  // A thread's first call of the runtime would otherwise create a context on GPU 0.
  static thread_local bool has_device = false;
  if (!has_device) has_device = succeeded(KUFUNC_DETAIL_RUNTIME(SetDevice)(device));

  KUFUNC_DETAIL_RUNTIME(StreamCaptureStatus) status{};
  const auto error = KUFUNC_DETAIL_RUNTIME(StreamIsCapturing)(stream, &status);
  // The question fails for the legacy default stream while a blocking stream is capturing.
  if (!succeeded(error)) {
    return error == KUFUNC_DETAIL_RUNTIME(ErrorStreamCaptureImplicit) ? CaptureState::active
                                                                      : CaptureState::none;
  }
  if (status == KUFUNC_DETAIL_RUNTIME(StreamCaptureStatusNone)) return CaptureState::none;
  return status == KUFUNC_DETAIL_RUNTIME(StreamCaptureStatusActive) ? CaptureState::active
                                                                    : CaptureState::invalidated;
}

}  // namespace

CaptureState Backend<Gpu>::capture_state(const Gpu& exec) {
  return stream_capture_state(stream(exec), device(exec));
}

/// Nothing reveals a capture on a non-blocking stream but that stream itself.
bool Backend<Gpu>::is_any_capturing() {
  return stream_capture_state(legacy_stream(), device(Gpu())) != CaptureState::none;
}

void RelaxedCapture::exchange_mode() {
  using Mode = KUFUNC_DETAIL_RUNTIME(StreamCaptureMode);
  Mode mode = other_mode_ == relaxed ? KUFUNC_DETAIL_RUNTIME(StreamCaptureModeRelaxed)
                                     : static_cast<Mode>(other_mode_);
  succeeded(KUFUNC_DETAIL_RUNTIME(ThreadExchangeStreamCaptureMode)(&mode));
  other_mode_ = static_cast<int>(mode);
}

#else

void RelaxedCapture::exchange_mode() {}

#endif

}  // namespace kufunc::detail
