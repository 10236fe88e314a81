#include <algorithm>
#include <array>

#include "algorithms/on_host.hpp"

namespace kufunc::perf {
namespace {

/// A host would take longer over one long row than over all other benchmarks, so here a sort is
/// right if it agrees with `argsort`, which `ordered` checks.
template <class T>
void sorted_long_row(benchmark::State& state) {
  const auto x = random_array<Vector<T>>(element_total);
  const auto result = eval(x);
  const auto expected = eval(take(x, argsort(x)));
  compare_with(
      state, bytes_of(x, result), result, expected, [&] { kufunc::sort(x, out(result)); }, [] {});
}

void ordered(benchmark::State& state) {
  const auto x = random_array<Vector<float>>(element_total);
  const Vector<std::int64_t> order("order", element_total);
  const auto rises = [&] {
    const auto steps = diff(eval(take(x, order)));
    bool all_rise = false;
    all(steps > 0 || (steps == 0 && diff(order) > 0), out(all_rise));
    return all_rise;
  };
  compare(state, {.bytes = bytes_of(x, order),
                  .kufunc = [&] { argsort(x, out(order)); },
                  .plain = [] {},
                  .agree = rises,
                  .times_plain = false});
}

template <std::size_t Length>
void sorted_rows(benchmark::State& state) {
  const auto x = random_array<Matrix<float>>(element_total / Length, Length);
  const auto result = eval(x);
  const auto expected = to_host(x);
  compare_with(
      state, bytes_of(x, result), result, expected, [&] { kufunc::sort(x, out(result)); },
      [&] {
        for_each_on_host(x.extent(0), [&](std::size_t row) {
          std::ranges::sort(all_of_view(expected).subspan(row * Length, Length));
        });
      });
}

void medians(benchmark::State& state) {
  constexpr std::size_t length = 64;
  const auto x = random_array<Matrix<float>>(length, element_total / length);
  const Vector<float> result("result", x.extent(1));
  const auto expected = to_host(result);
  compare_with(
      state, bytes_of(x, result), result, expected, [&] { median(x, axis(0), out(result)); },
      [&] {
        const auto values = to_host(x);
        for_each_on_host(x.extent(1), [&](std::size_t column) {
          std::array<double, length> own{};
          for (std::size_t i = 0; i < length; ++i) own[i] = values(i, column);
          std::ranges::sort(own);
          expected(column) = static_cast<float>((own[length / 2 - 1] + own[length / 2]) / 2);
        });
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

[[maybe_unused]] const bool sorting_cases =
    add_case("sort float32", sorted_long_row<float>, few_rounds) &&
    add_case("sort float64", sorted_long_row<double>, few_rounds) &&
    add_case("argsort float32", ordered, few_rounds) &&
    add_case("sort rows of 64", sorted_rows<64>, few_rounds) &&
    add_case("sort rows of 1024", sorted_rows<1024>, few_rounds) &&
    add_case("sort rows of 65536", sorted_rows<65536>, few_rounds) &&
    add_case("median of 64, axis 0", medians, few_rounds) &&
    add_case("compress, half kept", compressed);

}  // namespace
}  // namespace kufunc::perf
