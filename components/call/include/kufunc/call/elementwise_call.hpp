#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/types/detail/choose_loop.hpp>
#include <kufunc/types/resolution.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

// Choosing and running a loop when types are known only at run time. Here a Call lists every
// input, scalars included.
namespace kufunc::detail {

/// Runs one loop on arrays and scalars of exactly its types, which are as for the engine's `run`.
using Launch = void (*)(Executor exec, std::string_view name, const void* functor,
                        std::span<const ArrayRef> arrays, bool may_copy);

struct ErasedLoop {
  Launch plain;
  Launch masked;  ///< if null, `plain` computes into a buffer, whose selected elements are stored
  bool is_copy = false;  ///< a plain transfer may stand in for it
};

/// The options that bear on the choice of a loop.
struct LoopRequest {
  std::optional<DType> forced;
  Casting casting = Casting::same_kind;
};

/// The operands start with the inputs and end with the outputs, if they are given. Throws TypeError
/// if no loop takes them, or the casting rule forbids a conversion.
std::size_t select_loop(std::string_view name, std::span<const Operand> operands,
                        const LoopTable& table, LoopRequest request);

/// Checks a call as far as its types and shapes, and describes it.
Resolution resolve_call(Call& call, const LoopTable& table, LoopRequest request);

/// A call between the choice of its loop and its launch, when results can be allocated.
class ErasedCall {
 public:
  /// Selects the loop, converts the scalars to its types, and broadcasts the inputs.
  ErasedCall(Call& call, const LoopTable& table, LoopRequest request);

  ErasedCall(const ErasedCall&) = delete;
  ErasedCall& operator=(const ErasedCall&) = delete;

  std::size_t loop() const { return loop_; }
  const Shape& shape() const { return shape_; }
  DType result_dtype(std::size_t output) const { return table_.outputs(loop_)[output]; }

  /// Checks the outputs and, where the ufunc has a rule for it, the data. Returns whether there are
  /// any elements.
  bool check() const;

  /// The call must have its outputs by now. Arrays of other dtypes than the loop's are converted
  /// in pieces of bounded size.
  void run(const ErasedLoop& loop, const void* functor) const;

 private:
  Call& call_;
  LoopTable table_;
  std::size_t loop_;
  Shape shape_;
  alignas(16) std::byte scalars_[max_operands][16];
};

}  // namespace kufunc::detail
