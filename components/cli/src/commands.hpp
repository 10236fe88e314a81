#pragma once

#include <ostream>

#include "request.hpp"

namespace kufunc::cli {

/// Throws UsageError or any of kufunc's errors, and has then written no file.
void execute(const Request& request, std::ostream& out);

}  // namespace kufunc::cli
