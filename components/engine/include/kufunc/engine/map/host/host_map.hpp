#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/engine/map/host/blocking.hpp>

#include <string_view>

namespace kufunc::detail {

/// Shares a plan's blocks among the threads of a host space, or runs small or nested work on this
/// thread.
void launch_on_host(Executor exec, std::string_view name, const Plan& plan, RunLoop loop);

}  // namespace kufunc::detail
