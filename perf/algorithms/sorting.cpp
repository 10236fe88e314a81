// The plain loops here run on the host, with the standard library, and only give the expected
// result.
#include <kufunc/kufunc.hpp>

#include <algorithm>
#include <span>

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

/// 2^26 on a device, and 2^22 on a host.
constexpr std::size_t element_total = side * side / 4;

template <class V>
auto all_of_view(const V& view) {
  return std::span(view.data(), view.size());
}

void compare_with(benchmark::State& state, std::size_t bytes, const auto& result,
                  const auto& expected, const std::function<void()>& call,
                  const std::function<void()>& plain) {
  compare(state, {.bytes = bytes,
                  .kufunc = call,
                  .plain = plain,
                  .agree = [&] { return array_equal(result, expected); },
                  .times_plain = false});
}

template <class T, std::size_t Length>
void sorted_rows(benchmark::State& state) {
  const auto x = random_array<Matrix<T>>(element_total / Length, Length);
  const auto result = eval(x);
  const auto expected = to_host(x);
  compare_with(
      state, bytes_of(x, result), result, expected, [&] { kufunc::sort(x, out(result)); },
      [&] {
        for (std::size_t first = 0; first < element_total; first += Length)
          std::ranges::sort(all_of_view(expected).subspan(first, Length));
      });
}

void compressed(benchmark::State& state) {
  const auto x = random_array<Vector<float>>(element_total);
  const Vector<float> result("result", element_total);
  const Kokkos::View<int> kept("kept");
  const auto expected = to_host(result);
  compare_with(
      state, bytes_of(x) * 3 / 2, result, expected,
      [&] { compress(lazy(x) > 0, x, out(result), count(kept)); },
      [&] {
        std::ranges::copy_if(all_of_view(to_host(x)), expected.data(),
                             [](float value) { return value > 0; });
      });
}

void searched(benchmark::State& state) {
  const auto table = kufunc::sort(random_array<Vector<float>>(4096));
  const auto x = random_array<Vector<float>>(element_total);
  const Vector<std::int64_t> result("result", element_total);
  const auto expected = to_host(result);
  compare_with(
      state, bytes_of(x, result), result, expected, [&] { searchsorted(table, x, out(result)); },
      [&] {
        const auto entries = to_host(table);
        std::ranges::transform(all_of_view(to_host(x)), expected.data(), [&](float value) {
          return std::lower_bound(entries.data(), entries.data() + entries.size(), value) -
                 entries.data();
        });
      });
}

void binned(benchmark::State& state) {
  const auto x = floor(random_array<Vector<float>>(element_total));
  const Vector<std::int64_t> result("result", 100);
  const auto expected = to_host(result);
  compare_with(
      state, bytes_of(x), result, expected, [&] { histogram(x, 100, -50, 50, out(result)); },
      [&] {
        const auto values = to_host(x);
        std::ranges::fill(all_of_view(expected), 0);
        for (const float value : all_of_view(values))
          ++expected(std::min(static_cast<int>(value) + 50, 99));
      });
}

[[maybe_unused]] const bool sorting_cases =
    add_case("algorithm: sort float32", sorted_rows<float, element_total>, few_rounds) &&
    add_case("algorithm: sort float64", sorted_rows<double, element_total>, few_rounds) &&
    add_case("algorithm: sort rows of 64", sorted_rows<float, 64>, few_rounds) &&
    add_case("algorithm: sort rows of 1024", sorted_rows<float, 1024>, few_rounds) &&
    add_case("algorithm: compress", compressed) && add_case("algorithm: searchsorted", searched) &&
    add_case("algorithm: histogram", binned);

}  // namespace
}  // namespace kufunc::perf
