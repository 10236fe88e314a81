#include <kufunc/backend/nesting.hpp>

#include <mutex>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace kufunc::detail {

#ifdef KOKKOS_ENABLE_OPENMP
bool Backend<Kokkos::OpenMP>::is_nested(const Kokkos::OpenMP& /*exec*/) {
  return omp_get_level() > 0;
}
#endif

#ifdef KOKKOS_ENABLE_THREADS
// Only the thread that initialised Kokkos may launch a kernel, and only while the pool is idle.
bool Backend<Kokkos::Threads>::is_nested(const Kokkos::Threads& exec) {
  using Pool = Kokkos::Impl::ThreadsInternal;
  return !Pool::is_process() ||
         Pool::get_thread(exec.concurrency() - 1)->state() != Kokkos::Impl::ThreadState::Inactive;
}
#endif

#if defined(KOKKOS_ENABLE_SERIAL) && defined(KOKKOS_ENABLE_ATOMICS_BYPASS)
// Such a Kokkos does not lock an instance, whose team scratch two threads would then share.
bool Backend<Kokkos::Serial>::is_nested(const Kokkos::Serial& /*exec*/) { return true; }
#elif defined(KOKKOS_ENABLE_SERIAL)
// Only its lock shows that a Serial instance is at work. If another thread holds the lock,
// running on the calling thread does no harm.
bool Backend<Kokkos::Serial>::is_nested(const Kokkos::Serial& exec) {
  return !std::unique_lock(exec.impl_internal_space_instance()->m_instance_mutex, std::try_to_lock);
}
#endif

CallingThreadTeam::CallingThreadTeam(std::size_t scratch_bytes) {
  // Kokkos gives each thread of a team this much for its reductions.
  constexpr int reduce_bytes = 512;
  const std::size_t bytes = Data::scratch_size(0, reduce_bytes, scratch_bytes, 0);
  memory_ = std::make_unique_for_overwrite<std::int64_t[]>(bytes / sizeof(std::int64_t));
  data_.scratch_assign(memory_.get(), bytes, 0, reduce_bytes, scratch_bytes, 0);
  Data* pool[]{&data_};
  Data::organize_pool(pool, 1);
}

}  // namespace kufunc::detail
