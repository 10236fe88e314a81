#pragma once

#include <kufunc/backend/memory.hpp>
#include <kufunc/call/call.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace kufunc::detail {

/// All of a non-empty call's temporary copies, which come from the pool. It replaces the call's
/// arrays with copies where they are in the wrong memory, dtype or layout, or where an output would
/// overwrite an input. Usually there are none, and it costs nothing.
///
/// No output is written before `finish`, other than by the call's own kernel. Only a transfer
/// between host and device fences, so a Staging may be destroyed while kernels still use its
/// memory.
class Staging {
 public:
  /// Replaces the operands that `call.exec` cannot reach, and the inputs that overlap an output,
  /// or that output if it is the smaller copy.
  explicit Staging(Call& call);

  /// Follows `finish`, when the call's arrays have become those of its next piece. Their copies
  /// reuse the same memory, so that no allocation can fail between two pieces.
  void restart();

  /// Replaces operand `i`, which is within reach, with a copy in `dtype` that lies like `layout`,
  /// whose strides are not negative. An output is read only if the call updates it.
  void convert(std::size_t i, DType dtype, const ArrayRef& layout);

  /// Uninitialised memory for the call's own kernels. `step` completes its label.
  std::byte* allocate(std::string_view step, std::int64_t bytes);

  /// Follows the kernel, and copies the outputs back.
  void finish() {
    if (temporaries_) deliver();
  }

 private:
  class Temporaries;

  void replace_operands();
  Temporaries& temporaries();
  void deliver();

  Call* call_;
  std::shared_ptr<Temporaries> temporaries_;
};

/// Copies a call's one input straight to its one output, of the same type, if exactly one of them
/// is out of reach and both are dense with the same strides. Returns whether it did.
bool transfer_directly(const Call& call);

}  // namespace kufunc::detail
