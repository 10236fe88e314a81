#include <kufunc/backend/tuning/reproducible_tuning.hpp>
#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/reproducible/cell_states.hpp>

#include <cstddef>

namespace kufunc::detail {
namespace {

/// Neighbouring threads write neighbouring words. A whole cell for each takes three times as long.
struct StartCells {
  using Word [[gnu::may_alias]] = std::uint64_t;
  static constexpr int cell_words = sizeof(BinnedSum) / sizeof(Word);
  static constexpr int state_word = offsetof(BinnedSum, state) / sizeof(Word);
  static constexpr int words_per_thread = DeviceReproducibleTuning::words_per_thread;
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

CellStates::CellStates(const Scatter& scatter, int components)
    : scatter_(scatter),
      count_(scatter.cell_count * components),
      storage_(scatter.exec, count_ * std::int64_t{sizeof(std::uint32_t)}) {
  constexpr std::uint32_t empty = 0;
  copy_elements(scatter.exec, scatter.name, {as_bytes(&empty), sizeof(empty), {}, {}, true},
                make_array_ref(storage_.data(), sizeof(empty), {count_}, {1}));
}

void CellStates::start_cells() const {
  const std::int64_t words = count_ * StartCells::cell_words;
  with_instance(scatter_.exec, [&]<class Space>(const Space& instance) {
    launch_kernel(kernel_label(scatter_.name, "start"),
                  StartCells::Arrangement::policy(instance, words),
                  StartCells{data(), scatter_.cells, words});
  });
}

}  // namespace kufunc::detail
