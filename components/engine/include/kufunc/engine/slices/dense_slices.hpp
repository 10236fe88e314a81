#pragma once

#include <kufunc/engine/slices/slice_call.hpp>

#include <cstdint>
#include <functional>

// A team, or a vendor's library, reads one slice at a time. In a column-major stack each element
// of that lies in another cache line, so it is faster to transpose the stack first.
namespace kufunc::detail {

/// All slices of an operand as one array, with the plan's slowest axis first and no repeats.
ArrayRef stack_of(const SliceCall& call, std::size_t i);

/// How much of a stack is copied at a time.
std::int64_t max_dense_piece_bytes(Executor exec);

/// Cuts a stack until each piece `fits`, or is one slice.
void for_each_stack_piece(const SliceCall& call, const std::function<bool(const SliceCall&)>& fits,
                          const std::function<void(const SliceCall&)>& visit);

/// The operands whose slices interleave, if the call is large enough to repay copies of them.
std::uint64_t interleaved_operands(const SliceCall& call);

/// Whether `with_dense_slices` can copy this operand.
bool can_make_dense(const SliceCall& call, std::size_t operand);

/// Calls `launch` on one piece of the stack after another. There the operands in `copied` are
/// row-major copies, and those that are also in `read` hold their values.
void with_dense_slices(const SliceCall& call, std::uint64_t copied, std::uint64_t read,
                       const std::function<void(const SliceCall&)>& launch);

}  // namespace kufunc::detail
