// Scans that are called inside a kernel.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <barrier>
#include <cmath>
#include <numeric>
#include <thread>
#include <vector>

#include "callers.hpp"
#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

/// x -> scale * x + shift, in integers that wrap. Composing these is associative, but does not
/// commute.
struct Affine {
  unsigned scale;
  unsigned shift;
  friend bool operator==(Affine, Affine) = default;
};
struct Compose {
  KOKKOS_FUNCTION Affine operator()(Affine first, Affine then) const {
    return {first.scale * then.scale, first.shift * then.scale + then.shift};
  }
};
KUFUNC_CONSTANT auto compose = vectorize("compose", Compose{}).reorderable();

std::vector<Affine> some_maps(int count) {
  std::vector<Affine> maps;
  for (unsigned i = 0; std::cmp_less(i, count); ++i) maps.push_back({2 * i + 3, i * i + 1});
  return maps;
}

std::vector<Affine> composed(std::vector<Affine> maps) {
  std::partial_sum(maps.begin(), maps.end(), maps.begin(), Compose{});
  return maps;
}

/// Positive terms of very different sizes, of which every third is zero.
std::vector<float> uneven_terms(int count) {
  std::vector<float> terms;
  terms.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    terms.push_back(i % 3 == 2 ? 0 : std::ldexp(0.1F + static_cast<float>(i % 7), -(i % 29)));
  return terms;
}

/// A running sum follows its terms, and stays close to the exact one.
void check_running_sums(const std::vector<float>& terms, const std::vector<float>& sums) {
  int strays = 0;
  double error = 0;
  double exact = terms[0];
  for (std::size_t i = 1; i < terms.size(); ++i) {
    strays += sums[i] < sums[i - 1] || (terms[i] == 0 && sums[i] != sums[i - 1]) ? 1 : 0;
    exact += terms[i];
    error = std::max(error, std::abs(sums[i] / exact - 1));
  }
  CHECK(strays == 0);
  CHECK(error < 3e-6);
}

template <class Space>
struct ScanAlongAxis {
  int along;
  ViewIn<Space, std::int16_t, 3> x;
  ViewIn<Space, std::int64_t, 3, Kokkos::LayoutLeft> sums;
  ViewIn<Space, std::int16_t, 3> differences;

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller) const {
    add.accumulate(caller, x, axis(along), include_initial, out(sums));
    subtract.accumulate(caller, differences, axis(along - 3), initial(7), out(differences));
  }
};

TEMPLATE_LIST_TEST_CASE("inside a kernel, a scan takes any axis and an initial value", "",
                        ExecutionSpaces) {
  using Work = ScanAlongAxis<TestType>;
  for (const Shape& shape : {Shape{2, 3, 70}, Shape{70, 1, 1}, Shape{5, 33, 4}, Shape{2, 0, 3}}) {
    for (const int along : {0, 1, 2}) {
      CAPTURE(shape, along);
      const auto values = counting<std::int16_t>(element_count(shape), -50);
      Shape longer = shape;
      ++longer[along];
      std::int64_t inner = 1;
      for (int later = along + 1; later < 3; ++later) inner *= shape[later];

      auto sums = repeated<std::int64_t>(element_count(longer), 0);
      auto differences = values;
      for (std::int64_t i = 0; i < std::ssize(values); ++i) {
        const std::int64_t to = i + (i / inner / shape[along] + 1) * inner;
        const bool is_first = i / inner % shape[along] == 0;
        sums.begin()[to] = sums.begin()[to - inner] + values.begin()[i];
        differences.begin()[i] = static_cast<std::int16_t>(
            (is_first ? 7 : differences.begin()[i - inner]) - values.begin()[i]);
      }

      const auto input = [&] {
        return make_view<TestType>("x", values, shape[0], shape[1], shape[2]);
      };
      for_each_caller<TestType>(
          [&] {
            return Work{along, input(),
                        make_filled<TestType, std::int64_t, Kokkos::LayoutLeft>(
                            "sums", -1, longer[0], longer[1], longer[2]),
                        input()};
          },
          [&](const Work& work) {
            CHECK(read_back(work.sums) == sums);
            CHECK(read_back(work.differences) == differences);
          });
    }
  }
}

template <class Space>
struct ScanColumns {
  static constexpr int long_length = 200'000;
  ViewIn<Space, Affine, 1> maps = make_vector<Space>("maps", some_maps(70));
  ViewIn<Space, float, 1> terms = make_vector<Space>("terms", uneven_terms(long_length));
  ViewIn<Space, double, 1> factors =
      make_vector<Space, double>("factors", {0, 0x1p-600, 0x1p-600, 0x1p600, 0x1p599});

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller) const {
    compose.accumulate(caller, maps, out(maps));
    add.accumulate(caller, terms, out(terms));
    multiply.accumulate(caller, Kokkos::subview(factors, Kokkos::pair(1, 5)), initial(4),
                        include_initial, out(factors));
  }
};

TEMPLATE_LIST_TEST_CASE("inside a kernel, a scan in place keeps its order and its accuracy", "",
                        ExecutionSpaces) {
  using Work = ScanColumns<TestType>;
  for_each_caller<TestType>(
      [] { return Work{}; },
      [](const Work& work) {
        CHECK(read_back(work.maps) == composed(some_maps(70)));
        check_running_sums(uneven_terms(Work::long_length), read_back(work.terms));
        CHECK(read_back(work.factors) == std::vector<double>{4, 0x1p-598, 0, 0x1p-598, 2});
      });
}

// A device's compiler would refuse these host threads inside a KOKKOS_FUNCTION.
#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP)

/// A host thread in the place of a warp's lane, so that a GPU's scan is tested without one.
struct ThreadAsLane {
  int own;
  std::vector<const void*>* offers;
  std::barrier<>* barrier;

  int count() const { return static_cast<int>(offers->size()); }
  int rank() const { return own; }

  template <class T>
  T shuffle(const T& value, int lane) const {
    offers->begin()[own] = &value;
    barrier->arrive_and_wait();
    const T taken = *static_cast<const T*>(offers->at(static_cast<std::size_t>(lane)));
    barrier->arrive_and_wait();
    return taken;
  }
};

template <class Functor, class T>
std::vector<T> scan_on_threads(int lanes, std::vector<T> row) {
  std::vector<const void*> offers(static_cast<std::size_t>(lanes));
  std::barrier<> barrier(lanes);
  const auto as_lane = [&](int own) {
    const detail::UfuncFold<Functor, T, true> fold{};
    const ThreadAsLane lane{own, &offers, &barrier};
    const auto load = [&](std::int64_t i) { return row.at(static_cast<std::size_t>(i)); };
    const auto store = [&](std::int64_t i, T running) {
      row.at(static_cast<std::size_t>(i)) = running;
    };
    detail::RowScan(fold, lane, load).run({}, std::ssize(row), store);
  };
  std::vector<std::thread> threads;
  for (const int own : counting<int>(lanes)) threads.emplace_back(as_lane, own);
  for (std::thread& thread : threads) thread.join();
  return row;
}

TEST_CASE("a warp of any width scans a row in order") {
  // The last row is longer than a block of 256 chunks.
  for (const auto& [lanes, length] : {std::pair{32, 70}, {64, 70}, {24, 48}, {7, 5}, {3, 1000}}) {
    CAPTURE(lanes, length);
    CHECK(scan_on_threads<Compose>(lanes, some_maps(length)) == composed(some_maps(length)));
    const auto terms = uneven_terms(length);
    check_running_sums(terms, scan_on_threads<op::add>(lanes, terms));
  }
}

#endif

TEST_CASE("a team's rows go to its full warps, or to its only one") {
  const auto warps = [](int threads, int thread) {
    const auto [count, lanes, own] = detail::TeamWarps::of(threads, thread, 32);
    return std::vector{count, lanes, own};
  };
  CHECK(warps(24, 23) == std::vector{1, 24, 0});
  CHECK(warps(48, 32) == std::vector{1, 32, 1});
  CHECK(warps(96, 95) == std::vector{3, 32, 2});
}

}  // namespace
}  // namespace kufunc::test
