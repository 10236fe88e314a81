#include <kufunc/backend/label.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/scan/running_counts.hpp>
#include <kufunc/engine/scatter/sorted_batch.hpp>

#include <bit>

namespace kufunc::detail {
namespace {

/// One pass of a radix sort. It counts each team's keys by digit or, once those counts are offsets,
/// moves the keys there. A thread takes consecutive keys, which keeps the sort stable.
struct RadixPass {
  using Key = SortedBatch::Key;
  static constexpr int digit_bits = DeviceTuning::Scatter::radix_bits;
  static constexpr int digits = 1 << digit_bits;
  static constexpr int keys_per_thread = DeviceTuning::Scatter::keys_per_thread;
  static constexpr int keys_per_team = keys_per_thread * team_threads;

  /// An odd length keeps neighbouring threads in different memory banks.
  using ThreadCounts = Kokkos::Array<std::int32_t, digits + 1>;
  static constexpr std::size_t scratch_bytes = team_threads * sizeof(ThreadCounts);

  const Key* from;
  Key* to;                 ///< null for the count
  std::int32_t* counters;  ///< a 0, and then by digit and by team
  int count;
  int shift;

  static std::int64_t count_counters(std::int64_t keys) {
    return 1 + digits * ceil_div<std::int64_t>(keys, keys_per_team);
  }

  template <class Space>
  void launch(const Space& exec, std::string_view name) const {
    launch_kernel(kernel_label(name, to == nullptr ? "count" : "sort"),
                  team_policy<scratch_bytes>(exec, ceil_div<int>(count, keys_per_team)), *this);
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* const counts = reinterpret_cast<ThreadCounts*>(team_scratch<scratch_bytes>(team));
    const auto for_each_key = [&](int thread, const auto& visit) {
      const int first = team.league_rank() * keys_per_team + thread * keys_per_thread;
      for (int i = first; i < Kokkos::min(first + keys_per_thread, count); ++i) {
        const Key key = from[i];
        visit(key, counts[thread][(key >> shift) % digits]);
      }
    };
    share_in_team(team, team_threads, [&](int thread) {
      counts[thread] = {};
      for_each_key(thread, [](Key /*key*/, std::int32_t& counter) { ++counter; });
    });
    team.team_barrier();
    share_in_team(team, digits, [&](int digit) {
      const int own = digit * team.league_size() + team.league_rank();
      std::int32_t offset = to == nullptr ? 0 : counters[own];
      for (int thread = 0; thread < team_threads; ++thread) {
        const std::int32_t found = counts[thread][digit];
        counts[thread][digit] = offset;
        offset += found;
      }
      if (to != nullptr) return;
      counters[own + 1] = offset;
      if (own == 0) counters[0] = 0;
    });
    if (to == nullptr) return;
    team.team_barrier();
    share_in_team(team, team_threads, [&](int thread) {
      for_each_key(thread, [&](Key key, std::int32_t& offset) { to[offset++] = key; });
    });
  }
};

template <class Space>
concept HasVendorSort = has_vendor_sort && std::same_as<Space, Kokkos::DefaultExecutionSpace>;

}  // namespace

SortedBatch::SortedBatch(const Scatter& scatter, std::int64_t value_size)
    : scatter_(scatter),
      capacity_(std::min(scatter.indexer.size(),
                         (std::int64_t{8} << number_bits) / std::max<std::int64_t>(value_size, 8))),
      spare_bytes_(count_spare_bytes()),
      keys_(scatter.exec, 2 * capacity_ * std::int64_t{sizeof(Key)}),
      values_(scatter.exec, 2 * capacity_ * value_size),
      spare_(scatter.exec, spare_bytes_) {}

BitRange SortedBatch::cell_bits() const {
  const auto cells = static_cast<std::uint64_t>(scatter_.cell_count);
  return {number_bits, number_bits + static_cast<int>(std::bit_width(cells))};
}

std::int64_t SortedBatch::count_spare_bytes() const {
  std::int64_t bytes = RadixPass::count_counters(capacity_) * std::int64_t{sizeof(std::int32_t)};
  with_instance(scatter_.exec, [&]<class Space>([[maybe_unused]] const Space& instance) {
    if constexpr (HasVendorSort<Space>)
      bytes = vendor_sort_bytes(instance, static_cast<std::uint32_t>(capacity_), cell_bits());
  });
  return bytes;
}

const SortedBatch::Key* SortedBatch::sort(int count) const {
  Key* from = keys();
  Key* to = from + capacity_;
  const BitRange bits = cell_bits();
  with_instance(scatter_.exec, [&]<class Space>(const Space& instance) {
    if constexpr (HasVendorSort<Space>) {
      from = vendor_sort_bits(instance, from, to, static_cast<std::uint32_t>(count), bits,
                              {spare_.data(), static_cast<std::size_t>(spare_bytes_)});
    } else {
      auto* const counters = reinterpret_cast<std::int32_t*>(spare_.data());
      for (int bit = bits.begin; bit < bits.end; bit += RadixPass::digit_bits) {
        RadixPass{from, nullptr, counters, count, bit}.launch(instance, scatter_.name);
        accumulate_counts(scatter_.exec, scatter_.name, counters, RadixPass::count_counters(count));
        RadixPass{from, to, counters, count, bit}.launch(instance, scatter_.name);
        std::swap(from, to);
      }
    }
  });
  return from;
}

}  // namespace kufunc::detail
