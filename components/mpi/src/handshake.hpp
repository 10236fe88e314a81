#pragma once

#include <kufunc/call/rank_exchange.hpp>

#include "communicator.hpp"

// Before ranks exchange data, they shake hands: each says what it is about to send, or that it has
// failed. All then know the same, so all go on or all throw, and none is left waiting.
namespace kufunc::detail {

/// Returns the number of elements of each result on all ranks together. Throws if another rank has
/// failed, or if the ranks' calls do not fit together.
std::int64_t handshake(const Communicator& comm, const RankPartials& own);

/// A rank that has failed calls this instead of `handshake`. It makes the others throw an error of
/// the same type.
void report_failure(const Communicator& comm, const std::exception_ptr& error);

}  // namespace kufunc::detail
