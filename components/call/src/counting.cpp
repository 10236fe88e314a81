#include <kufunc/call/counting.hpp>
#include <kufunc/core/errors.hpp>

namespace kufunc::detail {

void throw_bad_range(const char* message) { throw ValueError(message); }

void throw_long_range() { throw ShapeError("arange: there are more than 2^48 elements"); }

}  // namespace kufunc::detail
