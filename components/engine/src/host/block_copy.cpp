#include "block_copy.hpp"

#include <array>
#include <cstring>

namespace kufunc::detail {
namespace {

struct Axis {
  std::int64_t extent = 1;
  std::int64_t from_stride = 0;
  std::int64_t to_stride = 0;
};

/// Moves one element. `Size` is an integral_constant for the common sizes, which makes the
/// `memcpy` a single instruction.
template <class Size>
struct Move {
  Size size;
  void operator()(const std::byte* from, std::byte* to) const {
    std::memcpy(to, from, static_cast<std::size_t>(size));
  }
};

template <class Size>
struct MoveSelected {
  Size size;
  const std::byte* buffer;
  const bool* selected;
  void operator()(const std::byte* from, std::byte* to) const {
    if (selected[(from - buffer) / size]) Move<Size>{size}(from, to);
  }
};

template <class Mover>
void copy_line(Mover move, const std::byte* __restrict from, std::byte* __restrict to, Axis axis) {
  const auto loop = [&](std::int64_t from_stride, std::int64_t to_stride) {
    for (std::int64_t i = 0; i < axis.extent; ++i) move(from + i * from_stride, to + i * to_stride);
  };
  // Stretched and reversed lines vectorise once their strides are constants.
  if (axis.to_stride == move.size && axis.from_stride == 0) return loop(0, move.size);
  if (axis.to_stride == move.size && axis.from_stride == -move.size)
    return loop(-move.size, move.size);
  loop(axis.from_stride, axis.to_stride);
}

/// Copies `Width` lines side by side.
template <int Width, class Mover>
void copy_strip(Mover move, const std::byte* __restrict from, std::byte* __restrict to, Axis across,
                Axis along) {
  for (std::int64_t i = 0; i < along.extent; ++i) {
    for (int k = 0; k < Width; ++k) {
      move(from + i * along.from_stride + k * across.from_stride,
           to + i * along.to_stride + k * across.to_stride);
    }
  }
}

/// Copies a plane in strips that run along one axis. A strip is narrow enough for all its lines to
/// stay in cache even when they fall in the same set, as with extents that are powers of two.
template <class Mover>
void copy_plane(Mover move, const std::byte* from, std::byte* to, Axis across, Axis along) {
  constexpr int width = 4;
  for (std::int64_t k = 0; k < across.extent; k += width) {
    const std::byte* const source = from + k * across.from_stride;
    std::byte* const target = to + k * across.to_stride;
    switch (across.extent - k) {
      case 1: copy_strip<1>(move, source, target, across, along); break;
      case 2: copy_strip<2>(move, source, target, across, along); break;
      case 3: copy_strip<3>(move, source, target, across, along); break;
      default: copy_strip<width>(move, source, target, across, along);
    }
  }
}

/// A block's axes, the innermost first. The loops run along axis 0 if it is long and fast on both
/// sides; otherwise they run along axis 1, in strips across axis 0.
struct Walk {
  std::array<Axis, max_rank> axes;
  std::size_t rank = 0;
  bool in_strips = false;

  Walk(const Stream& from, const Stream& to, const Shape& extents) : rank(extents.size()) {
    for (std::size_t i = 0; i < rank; ++i) {
      const auto axis = static_cast<int>(i);
      axes[i] = {extents[axis], from.strides[axis], to.strides[axis]};
    }
    constexpr std::int64_t long_line = 16;
    const bool short_lines = extents[0] < long_line;
    const int fastest = std::max(from.fastest_axis(), to.fastest_axis());
    in_strips = rank > 1 && (short_lines || (fastest != 0 && from.strides[0] != 0));
    if (!in_strips) return;

    auto* along = axes.begin() + fastest;
    if (fastest == 0 || along->extent < long_line) {
      along = std::ranges::max_element(axes.begin() + 1, axes.begin() + rank, {}, &Axis::extent);
    }
    std::swap(axes[1], *along);
  }

  template <class Mover>
  void copy(Mover move, const std::byte* from, std::byte* to, std::size_t axis) const {
    if (axis == 0) return copy_line(move, from, to, axes[0]);
    if (axis == 1 && in_strips) return copy_plane(move, from, to, axes[0], axes[1]);
    for (std::int64_t i = 0; i < axes[axis].extent; ++i) {
      copy(move, from + i * axes[axis].from_stride, to + i * axes[axis].to_stride, axis - 1);
    }
  }
};

template <std::int64_t N>
constexpr std::integral_constant<std::int64_t, N> bytes;

}  // namespace

void copy_block(const Stream& from, const Stream& to, const Shape& extents, const bool* selected) {
  const Walk walk(from, to, extents);
  const auto copy = [&]<class Size>(Size size) {
    if (selected == nullptr) return walk.copy(Move<Size>{size}, from.data, to.data, walk.rank - 1);
    walk.copy(MoveSelected<Size>{size, from.data, selected}, from.data, to.data, walk.rank - 1);
  };
  switch (from.element_size) {
    case 1: return copy(bytes<1>);
    case 2: return copy(bytes<2>);
    case 4: return copy(bytes<4>);
    case 8: return copy(bytes<8>);
    case 16: return copy(bytes<16>);
    default: return copy(from.element_size);
  }
}

}  // namespace kufunc::detail
