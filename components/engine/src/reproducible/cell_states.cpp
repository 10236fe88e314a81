#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/reproducible/cell_states.hpp>

#include <cstddef>

namespace kufunc::detail {
namespace {

/// Neighbouring threads write neighbouring words. A whole cell for each takes three times as long.
struct StartCells {
  using Word [[gnu::may_alias]] = std::uint64_t;
  static constexpr int cell_words = sizeof(BinnedSum) / sizeof(Word);
  static constexpr int state_word = offsetof(BinnedSum, state) / sizeof(Word);
  static constexpr int words_per_thread = DeviceTuning::Reproducible::words_per_thread;
  using Arrangement = StripedArrangement<words_per_thread>;

  const std::uint32_t* states;
  std::byte* cells;
  std::int64_t words;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    using Words = Kokkos::Array<std::uint64_t, cell_words>;
    Kokkos::Array<std::uint32_t, words_per_thread> loaded{};
    const std::int64_t first = Arrangement::first_item(thread);
    KUFUNC_UNROLL
    for (int k = 0; k < words_per_thread; ++k) {
      const std::int64_t i = first + k * std::int64_t{team_threads};
      if (i < words && i % cell_words == state_word) loaded[k] = states[i / cell_words];
    }
    KUFUNC_UNROLL
    for (int k = 0; k < words_per_thread; ++k) {
      const std::int64_t i = first + k * std::int64_t{team_threads};
      if (i < words)
        reinterpret_cast<Word*>(cells)[i] =
            Kokkos::bit_cast<Words>(BinnedSum{.state = loaded[k]})[int{state_word}];
    }
  }
};

}  // namespace

void start_cells(const Scatter& scatter, std::int64_t count) {
  const std::int64_t words = count * StartCells::cell_words;
  with_instance(scatter.exec, [&]<class Space>(const Space& instance) {
    launch_kernel(kernel_label(scatter.name, "start"),
                  StartCells::Arrangement::policy(instance, words),
                  StartCells{scatter.cell_states, scatter.cells, words});
  });
}

}  // namespace kufunc::detail
