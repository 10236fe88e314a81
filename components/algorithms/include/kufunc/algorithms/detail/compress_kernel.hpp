#pragma once

#include <kufunc/algorithms/detail/algorithm_call.hpp>
#include <kufunc/backend/atomic_update.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/device/warp.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/map/device/zeroed_words.hpp>

#include <Kokkos_BitManipulation.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

// A device compresses vectors in one pass, by the decoupled look-back of Merrill and Garland
// (2016). A team loads a tile and publishes how many of it it keeps. It then adds up the counts
// before its own, back to the nearest tile that has already published a running total.
namespace kufunc::detail {

/// The words through which teams pass their counts on.
struct TileCounts {
  static constexpr std::uint64_t has_count = 1;
  static constexpr std::uint64_t has_total = 2;
  static constexpr int flag_bits = 2;

  std::uint64_t* words;  ///< the next tile to start, the count of all, and then one for each tile
  /// An output lies on an input, so the loads of earlier tiles must precede a tile's stores.
  bool orders_memory;

  static std::int64_t word_count(std::int64_t tiles) { return 2 + tiles; }

  KOKKOS_FUNCTION std::int64_t* total() const { return reinterpret_cast<std::int64_t*>(words + 1); }

  /// All lanes of one warp call this. Returns how many the earlier tiles keep.
  KOKKOS_FUNCTION std::int64_t exchange(std::int64_t tile, int count) const {
    std::uint64_t* const tiles = words + 2;
    const auto publish = [&](std::int64_t number, std::uint64_t flag) {
      if (orders_memory) Kokkos::memory_fence();
      if (warp::laneid() == 0)
        store_relaxed(tiles + tile, static_cast<std::uint64_t>(number) << flag_bits | flag);
    };
    publish(count, has_count);
    std::int64_t before = 0;
    warp::Mask totals = 0;
    for (std::int64_t other = tile - 1 - warp::laneid(); totals == 0; other -= warp::size) {
      std::uint64_t word = other < 0 ? has_total : 0;
      while (warp::any(word == 0)) {
        if (word == 0) word = load_relaxed(tiles + other);
      }
      totals = warp::ballot((word & has_total) != 0);
      std::int64_t sum = (totals & warp::lanemask_lt()) == 0 ? as_signed(word >> flag_bits) : 0;
      for (int distance = warp::size / 2; distance > 0; distance /= 2)
        sum += warp::shfl_xor(sum, distance);
      before += sum;
    }
    if (orders_memory) warp::sync();
    publish(before + count, has_total);
    return before;
  }
};

/// How the arrays that one pass reads lie to those that it writes, from best to worst.
enum class Sharing : std::uint8_t { none, in_place, unfit };

/// It is `unfit` if a device cannot read a leaf of a vector, or an output is on it but not exactly.
Sharing sharing_of(std::span<const CallLeaf> leaves, const Shape& shape,
                   std::span<const ArrayRef> outputs);

template <class X>
Sharing sharing_of(const X& x, std::span<const ArrayRef> outputs) {
  CallLeaves<Binding<X>::held> leaves("");
  Binding<X>::template bind<void>(x, {}, leaves.collector);
  return sharing_of(std::span(leaves.set.leaves, Binding<X>::held), x.shape(), outputs);
}

template <class Numbers, class Keep, class... Arrays>
struct CompressKernel;

/// `Keep` and the `Arrays` are lazy vectors of one length.
template <std::size_t... I, class Keep, class... Arrays>
struct CompressKernel<std::index_sequence<I...>, Keep, Arrays...> {
  using Tuning = DeviceTuning::Algorithms;
  static constexpr int per_thread = static_cast<int>(
      std::clamp<std::size_t>(Tuning::compressed_bytes_per_thread / (sizeof(ValueOf<Arrays>) + ...),
                              1, Tuning::max_compressed_per_thread));

  struct Scratch {
    std::int64_t tile;
    std::int64_t before;
    int counts[team_threads];  ///< of each warp, which may be a single thread
  };

  Keep keep;
  Tuple<Arrays...> arrays;
  Tuple<KernelArray<ValueOf<Arrays>, 1>...> outputs;
  TileCounts counts;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    using Kokkos::Experimental::popcount_builtin;
    auto& scratch = *reinterpret_cast<Scratch*>(team_scratch<sizeof(Scratch)>(team));
    const int own_warp = team.team_rank() / warp::size;
    if (team.team_rank() == 0) scratch.tile = take_ticket(counts.words);
    team.team_barrier();
    const std::int64_t tile = scratch.tile;

    // A warp has a stretch of the tile, in which its lanes take neighbouring elements.
    const KernelShape<1> shape("compress", keep, false);
    const auto flags = shape.template bind<void>(keep, {});
    const auto inputs = tuple_of(shape.template bind<void>(get<I>(arrays), {})...);
    const std::int64_t first =
        (tile * team.team_size() + own_warp * warp::size) * per_thread + warp::laneid();
    Tuple<Kokkos::Array<ValueOf<Arrays>, per_thread>...> values{};
    unsigned kept = 0;
    const auto load = [&](int k) {
      const Coordinates<1> index{first + std::int64_t{k} * warp::size};
      kept |= (flags(index) ? 1U : 0U) << k;
      ((get<I>(values)[k] = get<I>(inputs)(index)), ...);
    };
    const std::int64_t left = shape.extents()[0] - first;
    if (left > std::int64_t{per_thread - 1} * warp::size) {
      KUFUNC_UNROLL
      for (int k = 0; k < per_thread; ++k) load(k);
    } else {
      KUFUNC_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        if (left > std::int64_t{k} * warp::size) load(k);
      }
    }

    int own_count = popcount_builtin(kept);
    for (int distance = warp::size / 2; distance > 0; distance /= 2)
      own_count += warp::shfl_xor(own_count, distance);
    if (warp::laneid() == 0) scratch.counts[own_warp] = own_count;
    team.team_barrier();
    const auto count_before = [&](int warps) {
      int count = 0;
      for (int other = 0; other < warps; ++other) count += scratch.counts[other];
      return count;
    };
    if (own_warp == 0) {
      const int count = count_before(team.team_size() / warp::size);
      const std::int64_t before = counts.exchange(tile, count);
      if (team.team_rank() == 0) {
        scratch.before = before;
        if (tile == team.league_size() - 1) *counts.total() = before + count;
      }
    }
    team.team_barrier();

    std::int64_t place = scratch.before + count_before(own_warp);
    KUFUNC_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const bool is_kept = (kept >> k & 1U) != 0;
      const warp::Mask votes = warp::ballot(is_kept);
      const Coordinates<1> index{place + popcount_builtin(votes & warp::lanemask_lt())};
      if (is_kept) ((get<I>(outputs)(index) = get<I>(values)[k]), ...);
      place += popcount_builtin(votes);
    }
  }
};

/// One launch takes up to this many elements, since a league's size is an int.
inline constexpr std::int64_t max_compressed_length = std::int64_t{1} << 38;

/// Fills the front of each output, and calls `use` with a rank-0 view of the count. The kernel also
/// runs, slowly, on a host, and tests rely on that.
template <class Space, class Use, class Keep, std::size_t... I, class... Arrays, class Outputs>
void compress_in_one_pass(const Space& exec, Sharing sharing, const Keep& keep,
                          const IndexedTuple<std::index_sequence<I...>, Arrays...>& arrays,
                          const Outputs& outputs, const Use& use) {
  using Kernel = CompressKernel<std::index_sequence<I...>, Keep, Arrays...>;
  constexpr std::int64_t tile = Kernel::per_thread * (RunsOnHost<Space> ? 1 : team_threads);
  const std::int64_t tiles = ceil_div(keep.extent(0), tile);
  const Workspace words = zeroed_words(&exec, "compress", TileCounts::word_count(tiles));
  const TileCounts counts{reinterpret_cast<std::uint64_t*>(words.data()),
                          sharing == Sharing::in_place};
  launch_kernel(kernel_label("compress", "look-back"),
                team_policy<sizeof(typename Kernel::Scratch)>(exec, tiles),
                Kernel{keep, arrays,
                       tuple_of(KernelArray<ValueOf<Arrays>, 1>{
                           get<I>(outputs).data(), {as_signed(get<I>(outputs).stride(0))}}...),
                       counts});
  use(StridedView<std::int64_t, 0, typename Space::memory_space>(counts.total(), {}, {}));
}

}  // namespace kufunc::detail
