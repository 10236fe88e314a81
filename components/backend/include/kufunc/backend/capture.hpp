#pragma once

#include <kufunc/backend/executor.hpp>

#include <string_view>

// What a call has to know when its kernels are captured in a CUDA or HIP graph.
namespace kufunc::detail {

bool is_capturing(Executor exec);

/// If the instance is capturing, throws ValueError with "<name>: cannot be captured in a graph,
/// because <reason>". It leaves the capture valid. Asking takes a call of the vendor's runtime, so
/// only a path that waits, or is as rare, does so.
void refuse_capture(Executor exec, std::string_view name, std::string_view reason);

/// The same before a fence of every instance.
void refuse_any_capture(std::string_view name, std::string_view reason);

/// Follows a kernel's first launch, and throws ValueError if a capture has not survived it.
void check_first_launch(Executor exec);

/// While it lives, this thread may allocate and free without invalidating a capture.
class RelaxedCapture {
 public:
  explicit RelaxedCapture(bool is_needed = true) : is_needed_(is_needed) {
    if (is_needed_) exchange_mode();
  }
  ~RelaxedCapture() {
    if (is_needed_) exchange_mode();
  }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  void exchange_mode();

  static constexpr int relaxed = -1;

  bool is_needed_;
  [[maybe_unused]] int other_mode_ = relaxed;  ///< otherwise one of the vendor's modes
};

}  // namespace kufunc::detail
