#pragma once

#include <kufunc/backend/workspace.hpp>

#include <cstdint>
#include <string_view>

namespace kufunc::detail {

/// Words of 64 bits through which the teams of the next kernel signal to each other.
Workspace zeroed_words(Executor exec, std::string_view name, std::int64_t count);

}  // namespace kufunc::detail
