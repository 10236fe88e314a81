#pragma once

#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/word.hpp>

#include <bit>
#include <cstring>

#include "copy_plan.hpp"

// Copies of rows that are contiguous in the buffer. A row moves in chunks of a fixed width, and the
// last overlaps its neighbour, so that no length needs a loop over elements.
namespace kufunc::detail {

template <std::int64_t Width>
struct ForwardChunk {
  static void move(const std::byte* from, std::byte* to, std::int64_t at, std::int64_t /*last*/) {
    std::memcpy(to + at, from + at, Width);
  }
};

/// The row is one element of the array, many times over.
template <std::int64_t Size, std::int64_t Width>
struct RepeatedChunk {
  static void move(const std::byte* from, std::byte* to, std::int64_t at, std::int64_t /*last*/) {
    using Word = UnsignedOfSize<Size>;
    std::array<Word, Size / sizeof(Word)> element;
    std::memcpy(element.data(), from, Size);
    std::array<Word, Width / sizeof(Word)> chunk;
    for (std::size_t i = 0; i < chunk.size(); ++i) chunk[i] = element[i % element.size()];
    std::memcpy(to + at, chunk.data(), Width);
  }
};

template <std::int64_t Size, std::int64_t Width>
struct ReversedChunk {
  /// Small elements are reversed within a word, since not every processor can shuffle bytes.
  static constexpr std::int64_t piece = Size < 4 ? std::min<std::int64_t>(Width, 8) : Size;

  static void move(const std::byte* from, std::byte* to, std::int64_t at, std::int64_t last) {
    for (std::int64_t i = 0; i < Width; i += piece)
      move_piece(from + at + i, to + last - at + Width - piece - i);
  }

  static void move_piece(const std::byte* __restrict from, std::byte* __restrict to) {
    if constexpr (piece == Size) {
      std::memcpy(to, from, Size);
    } else {
      UnsignedOfSize<piece> word;
      std::memcpy(&word, from, piece);
      if constexpr (piece == 2 * Size) {
        word = std::rotl(word, 8 * Size);
      } else if constexpr (Size == 2) {
        constexpr std::uint64_t even = 0x0000'ffff'0000'ffff;
        word = std::rotl(word & even, 48) | std::rotl(word & ~even, 16);
      } else if constexpr (piece == 4) {
        word = __builtin_bswap32(word);
      } else {
        word = __builtin_bswap64(word);
      }
      std::memcpy(to, &word, piece);
    }
  }
};

/// `last` is where the last chunk of a row starts. The arguments are values, so that the compiler
/// need not reload them after each store of bytes.
template <CopyDirection direction, class Chunk, std::int64_t Width>
void copy_chunks(PointerPair first, CopyPlan::Axis rows, std::int64_t last, std::int64_t ahead) {
  for (std::int64_t i = 0; i < rows.extent; ++i) {
    const PointerPair row = rows.step(first, i);
    const auto move = [=](std::int64_t at) {
      Chunk::move(row.source(direction), row.target(direction), at, last);
    };
    if constexpr (Width == HostTuning::cache_line) {
      for (std::int64_t at = 0; at < last; at += Width) {
        prefetch_line(row.array, ahead + at);
        move(at);
      }
    } else {
      move(0);
    }
    prefetch_line(row.array, ahead + last);
    move(last);
  }
}

/// `fastest` is the buffer's fastest axis, and in the array has a stride of one element or none.
template <CopyDirection direction, std::int64_t Size>
void copy_rows(CopyPlan& plan, const CopyPlan::Axis* fastest, std::int64_t ahead) {
  const CopyPlan::Axis row = plan.take(fastest, &CopyPlan::Axis::in_array);
  const std::int64_t bytes = row.extent * Size;
  const CopyPlan::Axis rows = plan.take_inner();
  const bool is_reversed = row.in_buffer < 0;
  with_power_of_two<2 * Size, HostTuning::cache_line>(
      bytes, [&]<std::int64_t Width>(Int64Constant<Width>) {
        auto* copy = &copy_chunks<direction, ForwardChunk<Width>, Width>;
        if (is_reversed) copy = &copy_chunks<direction, ReversedChunk<Size, Width>, Width>;
        if (row.in_array == 0)
          copy = &copy_chunks<CopyDirection::to_buffer, RepeatedChunk<Size, Width>, Width>;
        plan.for_each([&](PointerPair first) {
          if (is_reversed) first.buffer -= bytes - Size;
          copy(first, rows, bytes - Width, ahead);
        });
      });
}

}  // namespace kufunc::detail
