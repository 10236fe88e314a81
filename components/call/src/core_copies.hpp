#pragma once

#include <kufunc/backend/memory.hpp>
#include <kufunc/call/call.hpp>

#include <vector>

namespace kufunc::detail {

/// Replaces the operands that a View cannot present to the functor with copies that it can: those
/// of another dtype than the loop's, those with a core stride that is not positive, and with
/// `may_index_in_int` those whose cores lie too far apart for that.
class CoreCopies {
 public:
  CoreCopies(Call& call, bool may_index_in_int)
      : call_(call), may_index_in_int_(may_index_in_int) {}

  /// Operand `i` is within reach. Copying an `inout` reads it, but nothing is written yet.
  void fit(std::size_t i, DType dtype, const Shape& core_axes);

  /// Follows the kernel. If there are copies, delivers the outputs and waits for the work.
  void finish() const;

 private:
  struct Copy {
    std::size_t operand;
    ArrayRef original;
    DType dtype;
    Buffer buffer;
  };

  Call& call_;
  bool may_index_in_int_;
  std::vector<Copy> copies_;
};

}  // namespace kufunc::detail
