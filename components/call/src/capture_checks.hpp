#pragma once

#include <kufunc/call/call.hpp>

// The reasons for which a call waits. During a graph capture each throws ValueError, and says how
// to do without the wait.
namespace kufunc::detail {

/// This comes before the call's first copy.
void refuse_captured_transfers(const Call& call);

void refuse_captured_data_check(const Call& call);
void refuse_captured_host_result(const Call& call);
void refuse_captured_exchange(const Call& call);

}  // namespace kufunc::detail
