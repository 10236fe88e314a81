#include <kufunc/backend/device_facts.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/backend/vendor_sort.hpp>
#include <kufunc/engine/map/device/team.hpp>

#include "row_sorts.hpp"

// The steps before and after the vendor's sort, which only ascends, and puts some NaNs first.
namespace kufunc::detail {
namespace {

/// Copies a row, flips some bits of each value, and may move the NaNs from its front to its end.
template <class Key>
struct MoveRow {
  static constexpr int per_step = DeviceTuning::Reduce::loads_in_flight;

  const Key* from;
  Key* to;
  std::int64_t length;
  KeyCoding<Key> coding;
  Key flip;
  bool rotates;
  bool needs_nan;  ///< unless the row starts with a NaN, only its first value is copied
  std::int64_t threads;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const bool has_nan = coding.is_nan(from[0]);
    if (needs_nan && !has_nan) {
      if (thread == 0) to[0] = from[0];
      return;
    }
    const auto is_leading = [&](std::int64_t i) {
      return coding.is_nan(from[i]) && from[i] >= top_bit<Key>;
    };
    const std::int64_t shift = rotates && has_nan ? count_leading(length, is_leading) : 0;
    for (std::int64_t first = thread; first < length; first += per_step * threads) {
      Key values[per_step];
      KUFUNC_UNROLL
      for (int k = 0; k < per_step; ++k) {
        const std::int64_t i = Kokkos::min(first + k * threads, length - 1) + shift;
        values[k] = from[i < length ? i : i - length];
      }
      KUFUNC_UNROLL
      for (int k = 0; k < per_step; ++k) {
        if (first + k * threads < length) to[first + k * threads] = values[k] ^ flip;
      }
    }
  }
};

using Striped = StripedArrangement<DeviceTuning::Reduce::loads_in_flight>;

template <class Key>
struct RankAndNumber {
  KeyRows<Key> row;
  Key* ranks;
  std::uint32_t* positions;

  KOKKOS_FUNCTION Key load(std::int64_t i) const { return row.input[i]; }
  KOKKOS_FUNCTION void store(std::int64_t i, Key bits) const {
    ranks[i] = row.coding.rank_of(row.coding.key_of(bits));
    positions[i] = static_cast<std::uint32_t>(i);
  }
};

struct WidenPosition {
  const std::uint32_t* positions;
  std::int64_t* order;

  KOKKOS_FUNCTION std::uint32_t load(std::int64_t i) const { return positions[i]; }
  KOKKOS_FUNCTION void store(std::int64_t i, std::uint32_t position) const { order[i] = position; }
};

/// A thread has all its loads in flight before it stores.
template <class Step>
struct EachOfRow {
  static constexpr int per_thread = Striped::per_team / team_threads;

  Step step;
  std::int64_t length;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t first = Striped::first_item(thread);
    decltype(step.load(0)) values[per_thread];
    KUFUNC_UNROLL
    for (std::int64_t k = 0; k < per_thread; ++k)
      values[k] = step.load(Kokkos::min(first + k * team_threads, length - 1));
    KUFUNC_UNROLL
    for (std::int64_t k = 0; k < per_thread; ++k) {
      if (first + k * team_threads < length) step.store(first + k * team_threads, values[k]);
    }
  }
};

template <class Space, class Key>
void order_long_row(const Space& exec, std::string_view name, const KeyRows<Key>& row) {
  const Spare<Key> ranks(&exec, 2 * row.length);
  const Spare<std::uint32_t> positions(&exec, 2 * row.length);
  launch_kernel(kernel_label(name, "ranks"), Striped::policy(exec, row.length),
                EachOfRow<RankAndNumber<Key>>{{row, ranks.data(), positions.data()}, row.length});
  const std::uint32_t* const sorted = vendor_sort_positions(exec, ranks.data(), positions.data(),
                                                            static_cast<std::uint32_t>(row.length));
  launch_kernel(kernel_label(name, "order"), Striped::policy(exec, row.length),
                EachOfRow<WidenPosition>{{sorted, row.order}, row.length});
}

template <class Space, class Key>
void sort_long_values(const Space& exec, std::string_view name, const KeyRows<Key>& row) {
  const KeyCoding<Key>& coding = row.coding;
  const auto sort_as = [&]<class T>(const Key* from, Key* to, T /*model*/) {
    vendor_sort(exec, reinterpret_cast<const T*>(from), reinterpret_cast<T*>(to),
                static_cast<std::uint32_t>(row.length));
  };
  const auto ascend = [&](const Key* from, Key* to) {
    if (coding.is_real())
      return sort_as(from, to, std::conditional_t < sizeof(Key) == 4, float, double > {});
    if (coding.is_signed()) return sort_as(from, to, std::make_signed_t<Key>{});
    sort_as(from, to, Key{});
  };
  // Values descend if their negatives, or for integers their complements, ascend.
  const Key flip = coding.descends() ? ~coding.magnitude : 0;
  const auto move = [&](const Key* from, Key* to, bool rotates, bool needs_nan) {
    const std::int64_t threads = resident_threads(&exec);
    launch_kernel(kernel_label(name, "move"),
                  thread_policy(exec, static_cast<std::uint32_t>(threads)),
                  MoveRow<Key>{from, to, row.length, coding, flip, rotates, needs_nan, threads});
  };

  const bool is_direct = !coding.descends() && row.input != row.sorted;
  if (is_direct && !coding.is_real()) return ascend(row.input, row.sorted);
  const Spare<Key> spare(&exec, row.length);
  if (is_direct) {
    // Few rows have a NaN, and for the others these two kernels end at once.
    ascend(row.input, row.sorted);
    move(row.sorted, spare.data(), false, true);
    return move(spare.data(), row.sorted, true, true);
  }
  if (coding.descends()) move(row.input, row.sorted, false, false);
  ascend(row.sorted, spare.data());
  move(spare.data(), row.sorted, true, false);
}

}  // namespace

template <class Key>
void sort_long_row([[maybe_unused]] const Kokkos::DefaultExecutionSpace& exec,
                   [[maybe_unused]] std::string_view name,
                   [[maybe_unused]] const KeyRows<Key>& row) {
  if constexpr (has_vendor_sort) {
    if (row.order != nullptr) return order_long_row(exec, name, row);
    sort_long_values(exec, name, row);
  }
}

template void sort_long_row(const Kokkos::DefaultExecutionSpace&, std::string_view,
                            const KeyRows<std::uint32_t>&);
template void sort_long_row(const Kokkos::DefaultExecutionSpace&, std::string_view,
                            const KeyRows<std::uint64_t>&);

}  // namespace kufunc::detail
