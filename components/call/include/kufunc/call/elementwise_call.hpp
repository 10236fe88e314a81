#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/staging.hpp>
#include <kufunc/types/detail/choose_loop.hpp>
#include <kufunc/types/resolution.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace kufunc::detail {

/// Runs one loop on arrays and scalars of exactly its types, which are as for the engine's `run`.
using Launch = void (*)(Executor exec, std::string_view name, const void* functor,
                        std::span<const ArrayRef> arrays, bool may_copy);

struct ErasedLoop {
  Launch plain;
  Launch masked;  ///< if null, `plain` computes into a buffer, whose selected elements are stored
  bool is_copy = false;  ///< a plain transfer may stand in for it
};

/// The operands start with the inputs and end with the outputs, if they are given. Throws TypeError
/// if no loop takes them, or the casting rule forbids a conversion.
std::size_t select_loop(std::string_view name, std::span<const Operand> operands,
                        const LoopTable& table, const CallOptions& options);

/// Who gives an elementwise call's inputs the types of its loop.
enum class Conversion : std::uint8_t {
  in_kernel,  ///< a typed call's kernel converts in registers, and holds the scalars as constants
  in_pieces,  ///< arrays of other dtypes than the loop's pass through buffers of bounded size
};

/// An elementwise call as `invoke` takes it. The Call must outlive it.
class ElementwiseCall {
 public:
  using Loop = ErasedLoop;

  /// For a call whose loop the compiler has chosen and checked. It need not list its scalars.
  explicit ElementwiseCall(Call& call);

  /// Selects the loop, and converts the scalars to its types.
  ElementwiseCall(Call& call, const LoopTable& table,
                  Conversion conversion = Conversion::in_pieces);

  Call& call() const { return call_; }
  std::size_t loop() const { return loop_; }
  DType result_dtype(std::size_t output) const { return table_.outputs(loop_)[output]; }
  const Shape& result_shape(std::size_t /*output*/) const { return shape_; }
  Resolution resolution() const;

  bool prepare(const Loop& loop, const void* functor) const;
  bool run_in_pieces(const Loop& loop, const void* functor) const;
  void launch(Staging& staging, const Loop& loop, const void* functor) const {
    launch_on(shape_, staging, loop, functor);
  }

 private:
  void launch_on(const Shape& shape, Staging& staging, const Loop& loop, const void* functor) const;
  bool may_refuse_exponents() const;
  std::size_t select_and_convert_scalars() const;
  bool has_loop_dtypes() const;
  DType loop_dtype(std::size_t i) const;
  std::span<const ArrayRef> arrays_of_typed_kernel(const Shape& shape, Staging& staging) const;

  Call& call_;
  LoopTable table_{};
  Conversion conversion_ = Conversion::in_kernel;
  std::size_t loop_ = 0;
  Shape shape_;
};

}  // namespace kufunc::detail
