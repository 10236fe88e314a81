#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/label.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <impl/Kokkos_HostThreadTeam.hpp>
#include <memory>
#include <string>

// Support for calls from inside a host's parallel region. Kokkos holds an instance's lock while a
// kernel runs, so a launch or a fence from that kernel would wait for itself.
namespace kufunc::detail {

/// Whether a call on this instance has to do its work on the calling thread.
template <class Space>
bool is_nested(const Space& exec) {
  return Backend<Space>::is_nested(exec);
}

/// The state of a team that has only the calling thread. Kokkos makes no new instance inside a
/// parallel region, so this has to use its internals.
class CallingThreadTeam {
 public:
  using Data = Kokkos::Impl::HostThreadTeamData;

  explicit CallingThreadTeam(std::size_t scratch_bytes);

  Data& data() { return data_; }

 private:
  std::unique_ptr<std::int64_t[]> memory_;
  Data data_;
};

template <class Policy>
concept HasHostTeams =
    std::constructible_from<typename Policy::member_type, CallingThreadTeam::Data&, int, int>;

/// If the policy's instance is nested, runs the kernel on the calling thread and returns true.
template <class Policy, class Kernel>
bool run_if_nested([[maybe_unused]] const std::string& label, [[maybe_unused]] const Policy& policy,
                   [[maybe_unused]] const Kernel& kernel) {
  using Member = Policy::member_type;
  if constexpr (HasHostTeams<Policy> || std::integral<Member>) {
    if (!is_nested(policy.space())) return false;
    run_as_kernel(policy.space(), label, [&] {
      if constexpr (std::integral<Member>) {
        for (Member i = policy.begin(); i < policy.end(); ++i) kernel(i);
      } else {
        CallingThreadTeam team(policy.scratch_size(0, 1) + policy.scratch_size(1, 1));
        for (int rank = 0; rank < policy.league_size(); ++rank)
          kernel(Member(team.data(), rank, policy.league_size()));
      }
    });
    return true;
  } else {
    return false;
  }
}

}  // namespace kufunc::detail
