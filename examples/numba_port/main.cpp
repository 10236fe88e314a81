// Runs the kernels of kernels.hpp, checks them, and times them: with CUDA, beside plain CUDA.
// With --small it takes the host's sizes, for a device that is really a processor.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <functional>
#include <random>
#include <string_view>
#include <vector>

#include "kernels.hpp"
#ifdef KOKKOS_ENABLE_CUDA
#include "plain_cuda.hpp"
#endif

namespace numba_port {
namespace {

constexpr bool on_host =
    std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

/// Neither the order nor the length is a multiple of a block.
struct Sizes {
  int order;
  std::size_t length;
  std::size_t rounds;
};
constexpr Sizes small{150, (std::size_t{1} << 18) + 5, 1};
constexpr Sizes large{4100, (std::size_t{1} << 28) + 5, 11};

/// Small whole numbers, whose sums are exact in any order.
template <class View, class... Extents>
View random_view(int below, Extents... extents) {
  const View view("random", extents...);
  const auto mirror = Kokkos::create_mirror_view(view);
  static std::minstd_rand random;
  std::generate_n(mirror.data(), mirror.size(),
                  [&] { return static_cast<View::value_type>(random() % below); });
  Kokkos::deep_copy(view, mirror);
  return view;
}

struct Port {
  const char* name;
  std::function<void()> ported;
  std::function<void()> plain;  ///< empty without CUDA
  std::function<void()> clear;
  std::function<bool()> is_right;
};

template <class View>
bool are_equal(const View& a, const auto& b) {
  bool equal = false;
  ku::all(ku::equal(a, b), ku::out(equal));
  return equal;
}

Port tiled_product(const Sizes& sizes) {
  const int order = sizes.order;
  const TiledProduct kernel{random_view<Matrix>(8, order, order),
                            random_view<Matrix>(8, order, order), Matrix("c", order, order)};
  Port port{"tiled product",
            [=] { ku::device::launch("tiled_product", kernel.shape(), kernel); },
            {},
            [=] { Kokkos::deep_copy(kernel.c, 0); },
            [=] {
              // Each row's sum, which is a @ (b's rows' sums).
              const auto sums = ku::sum(kernel.b, ku::axis(1), ku::dtype<double>());
              return are_equal(ku::sum(kernel.c, ku::axis(1), ku::dtype<double>()),
                               ku::sum(ku::multiply(kernel.a, sums), ku::axis(1)));
            }};
#ifdef KOKKOS_ENABLE_CUDA
  port.plain = [=] {
    const auto blocks = static_cast<unsigned>(kernel.shape().grid.x);
    plain::tiled_product<<<dim3(blocks, blocks), dim3(16, 16)>>>(
        kernel.a.data(), kernel.b.data(), kernel.c.data(), order, order, order);
  };
#endif
  return port;
}

Port shuffle_sum(const Sizes& sizes) {
  const std::size_t length = sizes.length;
  const ShuffleSum kernel{random_view<Kokkos::View<std::int32_t*>>(1000, length),
                          Kokkos::View<std::int64_t*>("total", 1)};
  Port port{"shuffle sum",
            [=] { ku::device::launch("shuffle_sum", striding_shape(), kernel); },
            {},
            [=] { Kokkos::deep_copy(kernel.total, 0); },
            [=] { return are_equal(kernel.total, ku::sum(kernel.values, ku::keepdims)); }};
#ifdef KOKKOS_ENABLE_CUDA
  port.plain = [=] {
    plain::shuffle_sum<<<striding_shape().grid.x, block_threads>>>(kernel.values.data(), length,
                                                                   kernel.total.data());
  };
#endif
  return port;
}

Port histogram(const Sizes& sizes) {
  const std::size_t length = sizes.length;
  using Counts = Kokkos::View<std::uint32_t*>;
  const Histogram kernel{random_view<Kokkos::View<std::uint8_t*>>(Histogram::bins, length),
                         Counts("counts", Histogram::bins)};
  Port port{"histogram",
            [=] { ku::device::launch("histogram", striding_shape(), kernel); },
            {},
            [=] { Kokkos::deep_copy(kernel.counts, 0); },
            [=] {
              const Counts expected("expected", Histogram::bins);
              ku::add.at(expected, kernel.bytes, 1);
              return are_equal(kernel.counts, expected);
            }};
#ifdef KOKKOS_ENABLE_CUDA
  port.plain = [=] {
    plain::histogram<<<striding_shape().grid.x, block_threads>>>(kernel.bytes.data(), length,
                                                                 kernel.counts.data());
  };
#endif
  return port;
}

double microseconds(const std::function<void()>& launch) {
  constexpr int launches = 5;
  Kokkos::fence();
  const Kokkos::Timer timer;
  for (int i = 0; i < launches; ++i) launch();
  Kokkos::fence();
  return 1e6 * timer.seconds() / launches;
}

bool run(const Port& port, std::size_t rounds) {
  std::vector<std::function<void()>> forms{port.ported};
  if (port.plain) forms.push_back(port.plain);
  bool is_right = true;
  for (const auto& launch : forms) {
    port.clear();
    launch();
    Kokkos::fence();
    is_right = is_right && port.is_right();
  }

  std::vector<std::vector<double>> times(forms.size());
  for (std::size_t turn = 0; turn < rounds * forms.size(); ++turn)
    times[turn % forms.size()].push_back(microseconds(forms[turn % forms.size()]));
  for (auto& each : times) std::ranges::sort(each);

  const double own = times.front()[rounds / 2];
  const double plain = times.back()[rounds / 2];
  std::printf("%-14s %s %9.0f us", port.name, is_right ? "right" : "WRONG", own);
  if (port.plain) std::printf(", %.3f of plain CUDA's %.0f", own / plain, plain);
  std::printf("\n");
  return is_right;
}

}  // namespace
}  // namespace numba_port

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const bool is_small = numba_port::on_host || (argc > 1 && std::string_view(argv[1]) == "--small");
  const numba_port::Sizes sizes = is_small ? numba_port::small : numba_port::large;
  int wrong = 0;
  for (const auto make :
       {numba_port::tiled_product, numba_port::shuffle_sum, numba_port::histogram})
    wrong += numba_port::run(make(sizes), sizes.rounds) ? 0 : 1;
  return wrong;
} catch (const std::exception& error) {
  std::fprintf(stderr, "numba_port: %s\n", error.what());
  return 1;
}
