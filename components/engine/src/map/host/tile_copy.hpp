#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/word.hpp>

#include <cstring>
#include <span>

#include "contiguous_run.hpp"
#include "copy_plan.hpp"

KUFUNC_BEGIN_VECTOR_LOOPS

// Copies between an array and a buffer whose fastest axes differ, in tiles. A tile is copied
// in micro-tiles, which are transposed in registers.
namespace kufunc::detail {

/// Transposes a micro-tile. Interleaving its two halves, once for each bit of a row's number, is a
/// transposition, and compilers turn each round into one instruction for each vector.
template <std::int64_t Size, std::int64_t Rows, std::int64_t Columns>
[[gnu::always_inline]] inline void transpose_in_registers(const std::byte* from,
                                                          const std::int64_t* from_rows,
                                                          std::byte* to,
                                                          const std::int64_t* to_rows) {
  using Word = std::conditional_t<Size <= 8, UnsignedOfSize<Size>, std::array<std::byte, Size>>;
  constexpr std::size_t half = Rows * Columns / 2;
  std::array<Word, Rows * Columns> words;
  for (std::int64_t row = 0; row < Rows; ++row)
    std::memcpy(words.data() + row * Columns, from + from_rows[row], Columns * Size);
  for (std::int64_t round = 1; round < Rows; round *= 2) {
    std::array<Word, Rows * Columns> mixed;
    KUFUNC_INDEPENDENT_ITERATIONS
    for (std::size_t i = 0; i != half; ++i) {
      mixed[2 * i] = words[i];
      mixed[2 * i + 1] = words[half + i];
    }
    words = mixed;
  }
  for (std::int64_t column = 0; column < Columns; ++column)
    std::memcpy(to + to_rows[column], words.data() + column * Rows, Rows * Size);
}

/// Some rows of the array, and where their elements lie in the buffer.
struct HostTile {
  std::span<const std::int64_t> in_array;   ///< for each row
  std::span<const std::int64_t> in_buffer;  ///< for each element of a row
  CopyPlan::Axis beyond;                    ///< continues the rows after a gap
  std::int64_t ahead;

  // Rows, or their parts, that lie close together share cache lines.
  std::int64_t rows_per_prefetch() const {
    return per_cache_line(in_array.size() > 1 ? in_array[1] - in_array[0] : 0);
  }
  std::int64_t steps_per_prefetch() const { return per_cache_line(beyond.in_array); }

  static std::int64_t per_cache_line(std::int64_t apart) {
    return HostTuning::cache_line /
           std::clamp<std::int64_t>(std::abs(apart), 1, HostTuning::cache_line);
  }
};

/// Moves a strip of micro-tiles, each of `Along` elements from `Across` rows. Before each cache
/// line's worth it calls `prefetch(offset)`: in one burst, prefetches would stall the copies.
template <CopyDirection direction, std::int64_t Size, std::int64_t Across, std::int64_t Along,
          class Prefetch>
void copy_strip(PointerPair first, const std::int64_t* in_array,
                std::span<const std::int64_t> in_buffer, const Prefetch& prefetch) {
  const auto move_micro_tile = [=](std::int64_t at) {
    std::byte* const array = first.array + at * Size;
    if constexpr (direction == CopyDirection::to_buffer) {
      transpose_in_registers<Size, Across, Along>(array, in_array, first.buffer,
                                                  in_buffer.data() + at);
    } else {
      transpose_in_registers<Size, Along, Across>(first.buffer, in_buffer.data() + at, array,
                                                  in_array);
    }
  };
  constexpr std::int64_t batch = HostTuning::cache_line / Size;
  const std::int64_t length = std::ssize(in_buffer);
  std::int64_t at = 0;
  for (; at + batch <= length; at += batch) {
    prefetch(at * Size);
    for (std::int64_t i = 0; i < batch; i += Along) move_micro_tile(at + i);
  }
  if (at < length) prefetch(at * Size);
  for (; at < length; at += Along) move_micro_tile(std::min(at, length - Along));
}

/// The tile is a value, so that the compiler need not reload it after each store of bytes.
template <CopyDirection direction, std::int64_t Size, std::int64_t Across, std::int64_t Along>
void copy_tile(PointerPair first, HostTile tile) {
  const std::int64_t rows = std::ssize(tile.in_array);
  const std::int64_t rows_per_prefetch = tile.rows_per_prefetch();
  const std::int64_t steps_per_prefetch = tile.steps_per_prefetch();

  for (std::int64_t next = 0; next < rows; next += Across) {
    const std::int64_t row = std::min(next, rows - Across);
    std::array<std::int64_t, Across> starts;
    std::copy_n(tile.in_array.begin() + row, Across, starts.begin());
    const auto prefetch = [&](std::int64_t offset) {
      for (std::int64_t i = 0; i < Across; i += rows_per_prefetch)
        prefetch_line(first.array, starts.data()[i] + tile.ahead + offset);
    };
    const PointerPair strip{first.array, first.buffer + row * Size};
    for (std::int64_t step = 0, due = 0; step < tile.beyond.extent; ++step) {
      const bool is_due = step == due;
      if (is_due) due += steps_per_prefetch;
      copy_strip<direction, Size, Across, Along>(tile.beyond.step(strip, step), starts.data(),
                                                 tile.in_buffer, [&](std::int64_t offset) {
                                                   if (is_due)
                                                     prefetch(step * tile.beyond.in_array + offset);
                                                 });
    }
    prefetch((tile.beyond.extent - 1) * tile.beyond.in_array + std::ssize(tile.in_buffer) * Size -
             1);
  }
}

/// Copies a tile whose rows are shorter than a cache line, such as the colours of a pixel. A strip
/// along them would be too short to repay its start, so array and buffer swap roles and it runs
/// across them.
template <CopyDirection direction, std::int64_t Size, std::int64_t Across, std::int64_t Along>
void copy_thin_tile(PointerPair first, HostTile tile) {
  constexpr CopyDirection opposite{direction == CopyDirection::to_buffer};
  const std::int64_t length = std::ssize(tile.in_buffer);
  const std::int64_t rows_per_prefetch = tile.rows_per_prefetch();
  const std::int64_t steps_per_prefetch = tile.steps_per_prefetch();

  for (std::int64_t step = 0, due = 0; step < tile.beyond.extent; ++step) {
    const PointerPair pair = tile.beyond.step(first, step);
    for (std::int64_t next = 0; next < length; next += Along) {
      const bool is_due = step == due;
      if (is_due) due += steps_per_prefetch;
      const auto prefetch = [&](std::int64_t offset) {
        const std::int64_t end =
            std::min((offset + HostTuning::cache_line) / Size, std::ssize(tile.in_array));
        for (std::int64_t row = offset / Size; is_due && row < end; row += rows_per_prefetch)
          prefetch_line(pair.array, tile.in_array[static_cast<std::size_t>(row)] + tile.ahead);
      };
      const std::int64_t at = std::min(next, length - Along);
      std::array<std::int64_t, Along> starts;
      std::copy_n(tile.in_buffer.begin() + at, Along, starts.begin());
      copy_strip<opposite, Size, Along, Across>({pair.buffer, pair.array + at * Size},
                                                starts.data(), tile.in_array, prefetch);
    }
  }
}

/// Takes the axis that continues rows of this many bytes after a short gap, as ghost cells leave.
/// Following it first finishes with a page and its cache lines while they are at hand.
inline CopyPlan::Axis take_beyond_gap(CopyPlan& plan, std::int64_t bytes) {
  const auto found = std::ranges::find_if(plan.axes(), [&](const CopyPlan::Axis& axis) {
    return axis.in_array > 0 && axis.in_array < 2 * bytes + HostTuning::cache_line;
  });
  return found == plan.axes().end() ? CopyPlan::Axis{}
                                    : plan.take(&*found, &CopyPlan::Axis::in_array);
}

/// The plan has one axis with a stride of one element in the array, and another in the buffer.
template <CopyDirection direction, std::int64_t Size>
void copy_tiles(CopyPlan& plan, std::int64_t ahead) {
  ContiguousRun along(&CopyPlan::Axis::in_array, &CopyPlan::Axis::in_buffer, Size);
  ContiguousRun across(&CopyPlan::Axis::in_buffer, &CopyPlan::Axis::in_array, Size);
  // The shorter run chooses first, since both may want the same axis.
  while (along.length() <= across.length() ? along.extend(plan) || across.extend(plan)
                                           : across.extend(plan) || along.extend(plan)) {
  }

  constexpr std::int64_t side = HostTuning::Map::register_bytes / Size;
  constexpr std::int64_t least = std::min<std::int64_t>(side, 2);
  auto* copy = &copy_tile<direction, Size, 1, 1>;
  const bool is_thin =
      along.length() * Size < HostTuning::cache_line && across.length() > along.length() * side;
  if (along.length() >= side && !is_thin) {
    with_power_of_two<least, side>(across.length(), [&]<std::int64_t N>(Int64Constant<N>) {
      copy = &copy_tile<direction, Size, N, side>;
    });
  } else if (across.length() >= side) {
    with_power_of_two<least, side>(along.length(), [&]<std::int64_t N>(Int64Constant<N>) {
      copy = &copy_thin_tile<direction, Size, side, N>;
    });
  }

  const CopyPlan::Axis beyond = take_beyond_gap(plan, along.length() * Size);
  using Part = std::span<const std::int64_t>;
  across.for_each_part(side, [&](std::int64_t row, Part rows, std::int64_t array_shift) {
    along.for_each_part(side, [&](std::int64_t element, Part elements, std::int64_t buffer_shift) {
      plan.for_each([&](PointerPair pair) {
        copy({pair.array + array_shift + element * Size, pair.buffer + buffer_shift + row * Size},
             {rows, elements, beyond, ahead});
      });
    });
  });
}

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
