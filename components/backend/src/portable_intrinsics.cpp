#include <kufunc/backend/portable/portable_intrinsics.hpp>

#include <thread>

namespace kufunc::detail::portable {

void yield_thread() { std::this_thread::yield(); }

}  // namespace kufunc::detail::portable
