#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/device_facts.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>

namespace kufunc::detail {
namespace {

struct DeviceFacts {
  std::int64_t resident_threads = DeviceTuning::resident_threads;
  std::int64_t cache_bytes = 0;
  std::int64_t max_team_scratch_bytes = 0;
};

DeviceFacts facts_of(Executor exec) {
  DeviceFacts facts;
  with_instance(exec, [&]<class Space>(const Space& instance) {
    static const DeviceFacts asked{
        RunsOnHost<Space> ? DeviceTuning::resident_threads : instance.concurrency(),
        Backend<Space>::cache_bytes(instance), Kokkos::TeamPolicy<Space>::scratch_size_max(0)};
    facts = asked;
  });
  return facts;
}

}  // namespace

std::int64_t resident_threads(Executor exec) { return facts_of(exec).resident_threads; }
std::int64_t cache_bytes(Executor exec) { return facts_of(exec).cache_bytes; }
std::int64_t max_team_scratch_bytes(Executor exec) { return facts_of(exec).max_team_scratch_bytes; }

}  // namespace kufunc::detail
