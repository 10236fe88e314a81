#include <kufunc/backend/label.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/map/device/zeroed_words.hpp>

namespace kufunc::detail {
namespace {

struct ClearWord {
  std::uint64_t* words;

  KOKKOS_FUNCTION void operator()(std::uint32_t i) const { words[i] = 0; }
};

}  // namespace

Workspace zeroed_words(Executor exec, std::string_view name, std::int64_t count) {
  Workspace memory(exec, count * std::int64_t{sizeof(std::uint64_t)});
  with_instance(exec, [&](const auto& instance) {
    launch_kernel(kernel_label(name, "clear"),
                  thread_policy(instance, static_cast<std::uint32_t>(count)),
                  ClearWord{reinterpret_cast<std::uint64_t*>(memory.data())});
  });
  return memory;
}

}  // namespace kufunc::detail
