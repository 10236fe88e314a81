#pragma once

#include <kufunc/backend/memory.hpp>
#include <kufunc/call/call.hpp>

#include <memory>

namespace kufunc::detail {

/// Makes a non-empty call's arrays fit for the engine: it replaces those out of reach, and inputs
/// that an output would overwrite, with temporaries. Usually there are none, and it costs nothing.
/// All memory is allocated before any output is written.
class Staging {
 public:
  explicit Staging(Call& call) : Staging(call, 0, call.size()) {}

  /// Only the operands from `first` up to `end`.
  Staging(Call& call, std::size_t first, std::size_t end);

  /// Follows the kernel. If there are temporaries, delivers the outputs and waits for the work.
  void finish() {
    if (temporaries_) deliver();
  }

 private:
  class Temporaries;

  void deliver();

  std::shared_ptr<Temporaries> temporaries_;
};

/// Copies a call's one input straight to its one output, of the same type, if exactly one of them
/// is out of reach and they lie alike without gaps. Returns whether it did.
bool transfer_directly(const Call& call);

}  // namespace kufunc::detail
