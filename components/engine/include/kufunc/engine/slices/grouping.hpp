#pragma once

#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/slices/slice_call.hpp>

#include <cstddef>
#include <cstdint>

// How slices are shared among teams, and where their scratch goes, in plain host code.
namespace kufunc::detail {

/// Lays one slice's scratch arrays end to end.
class ScratchPacker {
 public:
  /// Returns the array's offset.
  std::int64_t add(std::int64_t count, std::size_t size, std::size_t alignment);

  /// The distance between slices is an odd number of words, so that neighbouring slices start in
  /// different memory banks.
  std::int64_t pitch() const;

 private:
  std::int64_t bytes_ = 0;
  std::int64_t word_ = 4;
};

/// The bytes that one team may have at each level.
struct ScratchLimits {
  std::int64_t level_0;
  std::int64_t level_1;
};

/// What a kernel needs for each slice, and how many slices it wants a team to take at a time.
struct ScratchRequest {
  std::int64_t staged_bytes = 0;  ///< always at level 0
  std::int64_t scratch_bytes = 0;
  std::int64_t max_slices = 1;
  std::int64_t min_slices = 1;  ///< rather than take fewer, the scratch leaves level 0
};

enum class ScratchHome : std::uint8_t { level_0, level_1, workspace };

/// Each team takes a group of consecutive slices, and then every `teams`-th group after it.
struct Grouping {
  std::uint32_t slice_count;
  std::uint32_t group_size;
  std::uint32_t teams;
  ScratchHome home;
  std::int64_t staged_bytes;   ///< for a team
  std::int64_t scratch_bytes;  ///< for a team
};

Grouping choose_grouping(const ScratchLimits& limits, const ScratchRequest& request,
                         std::int64_t slice_count);

/// The distance between copies of a slice that puts neighbours in different memory banks, which is
/// an odd number of elements. Elements below a word get no padding: they cannot be copied
/// asynchronously alone, so they need packets.
inline std::int64_t skewed_pitch(const SliceLayout& layout, std::int64_t element_size) {
  return element_size < 4 ? layout.size() : layout.size() | 1;
}

/// Whether neighbouring slices share sectors of memory, and the elements of one do not.
bool slices_interleave(const PlanOperand& operand, const SliceLayout& layout);

/// How teams that each work on one slice at a time use their scratch.
struct TeamStaging {
  std::uint64_t operands = 0;  ///< has a bit for each that is copied there
  std::int64_t slices = 1;     ///< in a group
};

/// `room` is the scratch that a team has left for copies.
TeamStaging choose_team_staging(const SliceCall& call, std::int64_t threads, std::int64_t room);

/// Whether neighbouring threads, each on its own slice of this operand, would scatter their reads.
bool is_uncoalesced(const Plan& plan, const PlanOperand& operand, const SliceLayout& layout);

}  // namespace kufunc::detail
