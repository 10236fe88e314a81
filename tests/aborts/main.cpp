// Makes the mistake that its argument names inside a kernel, where it can only abort.
#include <kufunc/kufunc.hpp>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace aborts {

namespace ku = kufunc;

struct Mistake {
  int number;
  Kokkos::View<std::int8_t**> matrix{"matrix", 2, 3};
  Kokkos::View<std::int8_t*> pair{"pair", 2};
  Kokkos::View<int*> counter{"counter", 1};

  KOKKOS_FUNCTION void operator()(const ku::device::Block<>& block) const {
    const auto& team = block.team();
    std::int8_t one = 0;
    const auto row = Kokkos::subview(matrix, 0, Kokkos::ALL);
    if (number == 1) ku::add(team, matrix, pair, ku::out(matrix));
    if (number == 2) ku::add(ku::this_thread, pair, 300, ku::out(pair));
    if (number == 3) ku::maximum.reduce(team, matrix, ku::out(pair));
    if (number == 4) ku::max(team, matrix, ku::axis(2), ku::out(pair));
    if (number == 5) ku::max(team, matrix, ku::axis(1, -1), ku::out(one));
    if (number == 6) ku::max(team, Kokkos::subview(pair, Kokkos::pair(0, 0)), ku::out(one));
    if (number == 7) ku::subtract.reduce(team, matrix, ku::all_axes, ku::out(one));
    if (number == 8)
      ku::negative(team, Kokkos::subview(row, Kokkos::pair(0, 2)),
                   ku::out(Kokkos::subview(row, Kokkos::pair(1, 3))));
    if (number == 9) ku::power(ku::this_thread, pair, -1, ku::out(pair));
    if (number == 10) ku::sum(team, pair, ku::initial(300), ku::out(one));
    if (number == 11) ku::atomic::max(counter, 0, std::int64_t{1} << 32);
    if (number == 12) ku::add.accumulate(team, row, ku::out(pair));
    if (number == 13) ku::add.accumulate(team, row, ku::axis(-2), ku::out(row));
    if (number == 14)
      ku::maximum.accumulate(team, Kokkos::subview(row, Kokkos::pair(0, 1)), ku::initial(0),
                             ku::include_initial,
                             ku::out(Kokkos::subview(row, Kokkos::pair(0, 2))));
    if (number == 15) ku::matvec(team, matrix, pair, ku::out(pair));
    if (number == 16) ku::matvec(team, matrix, row, ku::out(row));
    if (number == 17) ku::vecmat(team, pair, matrix, ku::out(row));
    if (number == 18) ku::into(team, row) = ku::roll(row, 1, 0);
    if (number == 19) ku::into(team, pair) = ku::take(row, ku::arange(2) + 2);
    if (number == 20) ku::into(team, pair) = ku::lazy(pair) + row;
    if (number == 21) ku::into(team, ku::subview(matrix, 2)) = 0;
    if (number == 22)
      block.for_each_thread([&](const ku::device::Thread& /*thread*/) { block.sync(); });
  }
};

struct SizedByWarp {
  KOKKOS_FUNCTION void operator()(
      const ku::device::Block<>& /*block*/,
      ku::device::SharedArray<float, ku::warp::size, 16> /*tile*/) const {}
};

}  // namespace aborts

int main(int argc, char** argv) try {
  // CTest fails a program that a signal ends, whatever it printed.
  std::signal(SIGABRT, [](int /*signal*/) { std::_Exit(EXIT_FAILURE); });
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  const Kokkos::ScopeGuard kokkos;
  const int number = argc == 2 ? std::stoi(argv[1]) : 0;
  kufunc::device::launch("mistake", {1, 1}, aborts::Mistake{number});
  if (number == 22) kufunc::device::launch("mistake", {1, 1}, aborts::SizedByWarp{});
  Kokkos::fence();
  std::puts("it did not abort");
} catch (const std::exception& error) {
  std::puts(error.what());
}
