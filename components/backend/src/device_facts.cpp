#include <kufunc/backend/device_facts.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>

namespace kufunc::detail {

std::int64_t resident_threads(Executor exec) {
  std::int64_t threads = DeviceTuning::resident_threads;
  with_instance(exec, [&]<class Space>(const Space& instance) {
    if (!RunsOnHost<Space>) threads = instance.concurrency();
  });
  return threads;
}

}  // namespace kufunc::detail
