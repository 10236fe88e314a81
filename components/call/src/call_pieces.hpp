#pragma once

#include <kufunc/core/array_ref.hpp>

#include <cstdint>
#include <functional>

// Cuts the shape of a call into pieces, which then run one after another.
namespace kufunc::detail {

struct CallPiece {
  Shape start;
  Shape extents;
};

/// The first piece, which is a whole one. It takes the output's fastest axes first.
CallPiece first_piece(const ArrayRef& output, std::int64_t elements);

/// The part of `array` that broadcasts to a piece. The axes in `inner` are a gufunc's cores, and
/// stay whole.
ArrayRef part_of(ArrayRef array, const CallPiece& piece, const Shape& inner = {});

void for_each_call_piece(const Shape& whole, const CallPiece& first,
                         const std::function<void(const CallPiece&)>& visit);

}  // namespace kufunc::detail
