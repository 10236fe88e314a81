#pragma once

#include <kufunc/kufunc.hpp>

#include <catch2/catch_test_macros.hpp>

#include <utility>

#include "support/spaces.hpp"

// Runs the same work as each kind of caller inside a kernel.
namespace kufunc::test {

template <class Space, class Work>
struct OnTeam {
  Work work;
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Space>::member_type& team) const {
    work(team);
  }
};
template <class Work>
struct OnThread {
  Work work;
  KOKKOS_FUNCTION void operator()(int /*once*/) const { work(this_thread); }
};

/// Runs new work on one thread and on teams of several shapes, and checks each.
template <class Space, class Make, class Check>
void for_each_caller(const Make& make, const Check& check) {
  using Work = std::invoke_result_t<Make>;
  const Work alone = make();
  Kokkos::parallel_for(Kokkos::RangePolicy<Space, int>(0, 1), OnThread<Work>{alone});
  check(alone);
  for (const auto& [threads, lanes] : {std::pair{1, 1}, {2, 1}, {48, 1}, {24, 4}, {256, 1}}) {
    if (is_host<Space> && threads > Space{}.concurrency()) continue;
    CAPTURE(threads, lanes);
    const Work together = make();
    Kokkos::parallel_for(Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<256>>(1, threads, lanes),
                         OnTeam<Space, Work>{together});
    check(together);
  }
}

}  // namespace kufunc::test
