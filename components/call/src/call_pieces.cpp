#include "call_pieces.hpp"

#include <kufunc/core/integers.hpp>
#include <kufunc/core/odometer.hpp>

#include <algorithm>

namespace kufunc::detail {

CallPiece first_piece(const ArrayRef& output, std::int64_t elements) {
  CallPiece piece{Shape::filled(output.shape.rank(), 0), output.shape};
  for (const std::int64_t sorted : axes_by_stride(output.strides)) {
    std::int64_t& extent = piece.extents[sorted];
    extent = std::min(extent, elements);
    elements /= extent;
  }
  return piece;
}

ArrayRef part_of(ArrayRef array, const CallPiece& piece, const Shape& inner) {
  int outer = piece.start.rank();
  for (int axis = array.shape.rank() - 1; axis >= 0; --axis) {
    if (std::ranges::count(inner, axis) > 0) continue;
    array.data += piece.start[--outer] * array.strides[axis];
    array.shape[axis] = std::min(array.shape[axis], piece.extents[outer]);
    if (array.shape[axis] == 1) array.strides[axis] = 0;
  }
  return array;
}

void for_each_call_piece(const Shape& whole, const CallPiece& first,
                         const std::function<void(const CallPiece&)>& visit) {
  const Shape& full = first.extents;
  Odometer pieces;
  for (int axis = 0; axis < full.rank(); ++axis) pieces.add_axis(ceil_div(whole[axis], full[axis]));
  do {
    CallPiece piece;
    for (int axis = 0; axis < full.rank(); ++axis) {
      piece.start.push_back(pieces[axis] * full[axis]);
      piece.extents.push_back(std::min(full[axis], whole[axis] - piece.start[axis]));
    }
    visit(piece);
  } while (pieces.advance() != Odometer::finished);
}

}  // namespace kufunc::detail
