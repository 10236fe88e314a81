#pragma once

#include <span>
#include <string>
#include <string_view>

namespace kufunc::detail {

/// The end of a message, `; did you mean "hypot"?`, or nothing if no known name is close.
std::string did_you_mean(std::string_view given, std::span<const std::string_view> known);

}  // namespace kufunc::detail
