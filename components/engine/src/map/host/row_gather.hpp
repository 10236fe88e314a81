#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/engine/map/host/blocking.hpp>

#include <string_view>

// A body that only copies from a table, as that of `take` does, often copies whole rows: its
// indices stay the same along the output's fastest axis. It is then asked only where each row is.
namespace kufunc::detail {

bool suits_row_gather(Executor exec, const Plan& plan, RunLoop loop);

void gather_rows(Executor exec, std::string_view name, const Plan& plan, RunLoop loop);

}  // namespace kufunc::detail
