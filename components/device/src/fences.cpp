#include <kufunc/device/fences.hpp>

#include <thread>

namespace kufunc::detail {

void yield_thread() { std::this_thread::yield(); }

}  // namespace kufunc::detail
