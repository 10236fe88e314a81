#include <kufunc/device/bits.hpp>
#include <kufunc/device/launch.hpp>
#include <kufunc/device/warp.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <bit>
#include <limits>

#include "support/arrays.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using warp::Mask;

constexpr int warp_test_threads = 128;

template <class T>
struct Seen {
  int lane;
  Mask below;
  bool is_active;
  T shuffled[4];
  bool is_in_warp[4];
  Mask ballot;
  bool all, any, eq;
  Mask peers;
  warp::Match match;
  T through_memory;
};

/// The lanes in `mask` call every operation. They vote for a positive value.
template <class Space, class T>
struct CallAll {
  ViewIn<Space, T, 1> values;
  ViewIn<Space, Seen<T>, 1> seen;
  Mask mask;
  int n;

  KOKKOS_FUNCTION void operator()(const device::Block<Space>& block,
                                  const device::SharedArray<T, warp_test_threads>& shared) const {
    block.for_each_thread([&](const device::Thread& thread) {
      const int lane = warp::laneid();
      if ((mask >> lane & 1U) == 0) return;
      const T x = values(thread.rank);
      Seen<T> own{lane,
                  warp::lanemask_lt(),
                  (warp::activemask() >> lane & 1U) != 0,
                  {},
                  {},
                  0,
                  false,
                  false,
                  false,
                  0,
                  {},
                  {}};
      mask == warp::full_mask ? among(own, x) : among(own, x, mask);
      for (int mode = 0; mode < 4; ++mode)
        own.is_in_warp[mode] =
            warp::shuffle(mask, static_cast<warp::Shuffle>(mode), x, n).is_in_warp;
      shared(thread.rank) = x;
      warp::sync(mask);
      own.through_memory = shared(thread.rank - lane + device::ffs(mask) - 1);
      seen(thread.rank) = own;
    });
  }

  template <class... OneMaskOrNone>
  KOKKOS_FUNCTION void among(Seen<T>& own, T x, OneMaskOrNone... lanes) const {
    own.shuffled[0] = warp::shfl(lanes..., x, n);
    own.shuffled[1] = warp::shfl_up(lanes..., x, n);
    own.shuffled[2] = warp::shfl_down(lanes..., x, n);
    own.shuffled[3] = warp::shfl_xor(lanes..., x, n);
    own.ballot = warp::ballot(lanes..., x > 0);
    own.all = warp::all(lanes..., x > 0);
    own.any = warp::any(lanes..., x > 0);
    own.eq = warp::eq(lanes..., x > 0);
    own.peers = warp::match_any(lanes..., x);
    own.match = warp::match_all(lanes..., x);
  }
};

template <class T>
bool have_same_bits(T a, T b) {
  return std::bit_cast<std::array<char, sizeof(T)>>(a) ==
         std::bit_cast<std::array<char, sizeof(T)>>(b);
}

/// `values` are those of the lane's warp.
template <class T>
bool is_as_modelled(const Seen<T>& seen, const T* values, int lane, int lanes, Mask mask, int n) {
  const auto takes_part = [&](int other) { return (mask >> other & 1U) != 0; };
  bool is_right = seen.lane == lane && seen.is_active && std::popcount(seen.below) == lane &&
                  std::countr_one(seen.below) == lane;
  const int sources[]{n % lanes, lane - n, lane + n, lane ^ n};
  for (int mode = 0; mode < 4; ++mode) {
    const bool is_in_warp = sources[mode] >= 0 && sources[mode] < lanes;
    const int source = is_in_warp ? sources[mode] : lane;
    is_right = is_right && seen.is_in_warp[mode] == is_in_warp &&
               (!takes_part(source) || have_same_bits(seen.shuffled[mode], values[source]));
  }
  Mask ayes = 0;
  Mask peers = 0;
  for (int other = 0; other < lanes; ++other) {
    ayes |= Mask{takes_part(other) && values[other] > 0} << other;
    peers |= Mask{takes_part(other) && have_same_bits(values[other], values[lane])} << other;
  }
  return is_right && seen.ballot == ayes && seen.all == (ayes == mask) && seen.any == (ayes != 0) &&
         seen.eq == (ayes == 0 || ayes == mask) && seen.peers == peers &&
         seen.match.all_agree == (peers == mask) && seen.match.mask == (peers == mask ? mask : 0) &&
         have_same_bits(seen.through_memory, values[std::countr_zero(mask)]);
}

template <class Space, class T>
void check_warps(const std::vector<T>& choices) {
  const int lanes = warp::size_on(Space{});
  const Mask everyone = ~Mask{0} >> (64 - lanes);
  Random random(3);
  for (int turn = 0; turn < 60; ++turn) {
    const Mask some = (random.bits() & everyone) | Mask{1} << random.between(0, lanes - 1);
    const Mask mask = turn % 3 == 0 ? everyone : some;
    const auto n = static_cast<int>(turn % 2 == 0 ? random.between(0, 4) : random.between(0, 70));
    // The first warp has one value throughout.
    std::vector<T> values = repeated(warp_test_threads, random.pick(choices));
    for (auto i = static_cast<std::size_t>(lanes); i < values.size(); ++i)
      values[i] = random.pick(choices);
    const CallAll<Space, T> kernel{make_vector<Space>("values", values),
                                   ViewIn<Space, Seen<T>, 1>("seen", warp_test_threads), mask, n};
    device::launch(Space{}, "warps", {1, {8, 16}}, kernel);

    int wrong = 0;
    for (int rank = 0; const Seen<T>& seen : read_back(kernel.seen)) {
      const int lane = rank % lanes;
      if ((mask >> lane & 1U) != 0 &&
          !is_as_modelled(seen, values.data() + rank - lane, lane, lanes, mask, n))
        ++wrong;
      ++rank;
    }
    CAPTURE(dtype_of<T>, mask, n);
    CHECK(wrong == 0);
  }
}

TEMPLATE_LIST_TEST_CASE("warp operations follow a scalar model, under any mask", "",
                        ExecutionSpaces) {
  CHECK((warp::size_on(TestType{}) == 1) == is_host<TestType>);
  constexpr std::int64_t high = std::int64_t{1} << 40;
  check_warps<TestType>(counting<std::int32_t>(20, -9));
  check_warps<TestType, std::int64_t>({-high, -1, 0, 1, high, high + 1, 2 * high + 1});
  check_warps<TestType, float>({-1, -0.F, 0, 1.5, std::numeric_limits<float>::quiet_NaN()});
  check_warps<TestType, double>(
      {-0., 0, 0.1, 0.1 + 1e-16, std::numeric_limits<double>::quiet_NaN()});
}

}  // namespace
}  // namespace kufunc::test
