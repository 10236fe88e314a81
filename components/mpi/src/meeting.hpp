#pragma once

#include <kufunc/call/rank_exchange.hpp>

#include "communicator.hpp"

// Before ranks exchange data, they meet: each says what it is about to send, or that it has failed.
// All then know the same, so all go on or all throw, and none is left waiting.
namespace kufunc::detail {

/// Returns the number of elements of each result on all ranks together. Throws if another rank has
/// failed, or if the ranks' calls do not fit together.
std::int64_t meet(const Communicator& comm, const RankPartials& own);

/// Attends in place of `meet`, and makes the others throw an error of the same type.
void report_failure(const Communicator& comm, const std::exception_ptr& error);

}  // namespace kufunc::detail
