#pragma once

#include <kufunc/core/text.hpp>
#include <kufunc/engine/slices/run_slices.hpp>

#include <algorithm>
#include <span>

// A crew is the threads that share one matrix. On a device a team holds several crews, so that
// small matrices fill its warps, and on a host a crew is one thread. Since `sync` is the team's
// barrier, the number of times that an algorithm calls it must not depend on the data.
namespace kufunc::detail {

/// A thread without a slice has this rank, which is beyond the end of every loop.
inline constexpr int idle_rank = 1 << 30;

struct LoneThread {
  static constexpr int rank = 0;
  static constexpr int size = 1;
  KOKKOS_FUNCTION void sync() const {}
};

template <class Team>
struct SubTeam {
  const Team& team;
  int rank;
  int size;
  KOKKOS_FORCEINLINE_FUNCTION void sync() const { team.team_barrier(); }
};

/// Calls `write(i, j, read(i, j))` for this thread's share of a matrix, in the order in which
/// `like` lies in memory. Several reads come before their writes, so that they are in flight
/// together.
template <class SubTeam, class Matrix, class Read, class Write>
KOKKOS_FORCEINLINE_FUNCTION void transfer(const SubTeam& crew, const Matrix& like, const Read& read,
                                          const Write& write) {
  constexpr int batch = 4;
  const bool by_rows =
      like.extent(0) == 1 || (like.extent(1) > 1 && like.stride(1) <= like.stride(0));
  const int length = by_rows ? like.extent_int(1) : like.extent_int(0);
  const int lines = by_rows ? like.extent_int(0) : like.extent_int(1);
  if (length == 0) return;
  const int lines_per_step = crew.size / length;
  const int rest_per_step = crew.size % length;

  for (int line = crew.rank / length, place = crew.rank % length; line < lines;) {
    Kokkos::Array<decltype(read(0, 0)), batch> values{};
    Kokkos::Array<int, batch> rows{};
    Kokkos::Array<int, batch> columns{};
    int count = 0;
    KUFUNC_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (line >= lines) break;
      rows[k] = by_rows ? line : place;
      columns[k] = by_rows ? place : line;
      values[k] = read(rows[k], columns[k]);
      ++count;
      place += rest_per_step;
      const int wraps{place >= length};
      line += lines_per_step + wraps;
      place -= wraps * length;
    }
    KUFUNC_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (k < count) write(rows[k], columns[k], values[k]);
    }
  }
}

/// The rows of a scratch matrix, or its columns, with 32-bit offsets.
template <class T>
struct Lines {
  T* data;
  int pitch;

  KOKKOS_FORCEINLINE_FUNCTION T* operator[](int line) const { return data + line * pitch; }
};

template <class Scratch>
KOKKOS_FORCEINLINE_FUNCTION auto lines_of(const Scratch& scratch) {
  return Lines<typename Scratch::value_type>{scratch.data(), scratch.extent_int(1)};
}

/// The shape of scratch for such lines. An odd pitch keeps them in different memory banks.
inline Shape lines_shape(std::int64_t lines, std::int64_t length) { return {lines, length | 1}; }

/// The call with this scratch. Throws ValueError beyond what `Lines` can index.
inline SliceCall with_scratch(SliceCall call, std::span<const Shape> scratch) {
  for (const Shape& shape : scratch) {
    if (element_count(shape) < idle_rank) continue;
    throw ValueError(concat(call.name, ": a matrix of shape ", call.layouts[0].extents,
                            " needs 2^30 or more elements of scratch"));
  }
  call.scratch = scratch;
  return call;
}

inline constexpr int max_crew_threads = 256;

template <class Body>
struct CrewSlices {
  Body body;
  SliceLocator<Body::Operands::size> locator;
  Divider crew_size;
  std::int64_t pitch;
  bool is_in_level_0;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const SliceGroup& group) const {
    auto slice = static_cast<std::uint32_t>(team.team_rank());
    SubTeam<Team> crew{team, static_cast<int>(crew_size.split(slice)),
                       static_cast<int>(crew_size.divisor())};
    if (slice >= group.size) {
      slice = 0;
      crew.rank = idle_rank;
    }
    const auto data = locator(group.first + slice);
    if (is_in_level_0) {
      body(data, as_shared(group.scratch + slice * pitch), crew);
    } else {
      body(data, group.scratch + slice * pitch, crew);
    }
  }
};

/// Runs `functor(crew, operands..., scratch...)` on every slice. The threads of a crew, of which a
/// device has `threads`, work on neighbouring lines of the first scratch array.
template <class Space, class Operands, class Scratch, class Functor>
void run_crews(const SliceCall& call, int threads, const Functor& functor) {
  using Body = SliceBody<Functor, Operands, Scratch>;
  if (call.slice_count() == 0) return;
  if constexpr (RunsOnHost<Space>) {
    run_host_slices<Body>(call, functor, LoneThread{});
  } else {
    const Body body(functor, call);
    // Each crew's lines start in the memory bank after those of the crew before.
    constexpr std::int64_t all_banks = 128;
    const std::int64_t skew = threads * call.scratch[0][1] *
                              as_signed(sizeof(typename Scratch::template At<0>::Element)) %
                              all_banks;
    const std::int64_t pitch =
        ceil_div(std::max<std::int64_t>(body.scratch_bytes() - skew, 0), all_banks) * all_banks +
        skew;
    for_each_piece(call.plan, [&](const Plan& piece) {
      const Grouping grouping =
          choose_grouping(scratch_limits<Space>(),
                          {.scratch_bytes = pitch, .max_slices = max_crew_threads / threads},
                          element_count(piece.extents));
      launch_groups<Kokkos::LaunchBounds<max_crew_threads, 1>>(
          *std::get<const Space*>(call.exec), kernel_label(call.name, "crews"), grouping,
          {threads * static_cast<int>(grouping.group_size), 1},
          CrewSlices<Body>{body, SliceLocator<Operands::size>(piece), Divider(threads), pitch,
                           grouping.home == ScratchHome::level_0});
    });
  }
}

/// From a sweep of `solve` on an H100. Each thread has several lines, since fewer and fewer lines
/// are left as a factorisation goes on. Large matrices leave room for few crews, which then need
/// more threads to hide their waiting.
inline int crew_size(std::int64_t lines) {
  const auto wanted = static_cast<unsigned>(
      std::clamp<std::int64_t>(lines > 26 ? lines * 3 / 5 : lines / 3, 1, max_crew_threads));
  return static_cast<int>(std::bit_ceil(wanted));
}

template <class T>
using MatrixCore = Core<T, dynamic_extent, dynamic_extent>;
template <class T>
using VectorCore = Core<T, dynamic_extent>;

}  // namespace kufunc::detail
