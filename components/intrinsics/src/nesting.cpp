#include <kufunc/intrinsics/detail/nesting.hpp>

#include <list>
#include <mutex>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace kufunc::detail {
namespace {

/// Destroying an instance fences all others, so it has to wait for the end.
template <class Space, class Argument>
const Space& instance_of_this_thread(Argument argument) {
  static std::mutex mutex;
  // It is never destroyed, since Kokkos may be finalized by a static object's destructor.
  static auto* const instances = [] {
    auto* const list = new std::list<Space>;
    Kokkos::push_finalize_hook([list] { list->clear(); });
    return list;
  }();
  thread_local const Space* const own = [&] {
    const std::scoped_lock lock(mutex);
    return &instances->emplace_back(argument);
  }();
  return *own;
}

}  // namespace

#ifdef KOKKOS_ENABLE_OPENMP
bool is_nested(const Kokkos::OpenMP& /*exec*/) { return omp_get_level() > 0; }

Kokkos::OpenMP instance_for_teams(const Kokkos::OpenMP& exec) {
  return is_nested(exec) ? instance_of_this_thread<Kokkos::OpenMP>(1) : exec;
}
#endif

#ifdef KOKKOS_ENABLE_SERIAL
// Only its lock shows that a Serial instance is at work. If that is for another thread, doing
// without the instance does no harm.
bool is_nested(const Kokkos::Serial& exec) {
  return !std::unique_lock(exec.impl_internal_space_instance()->m_instance_mutex, std::try_to_lock);
}

Kokkos::Serial instance_for_teams(const Kokkos::Serial& exec) {
  return is_nested(exec) ? instance_of_this_thread<Kokkos::Serial>(Kokkos::NewInstance{}) : exec;
}
#endif

}  // namespace kufunc::detail
