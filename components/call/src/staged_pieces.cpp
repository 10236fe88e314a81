#include "staged_pieces.hpp"

#include <kufunc/backend/release_workspace.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/core/integers.hpp>
#include <kufunc/core/overlap.hpp>

#include <algorithm>
#include <optional>
#include <vector>

#include "call_pieces.hpp"

namespace kufunc::detail {
namespace {

class StagedPieces {
 public:
  StagedPieces(const Call& call, const CoreBinding* cores) : call_(call), cores_(cores) {}

  /// The outer axes of the largest output, whose layout decides the pieces.
  ArrayRef leader() const {
    const auto size = [](const ArrayRef& array) { return element_count(array.shape); };
    const auto largest = std::ranges::max_element(call_.output_arrays(), {}, size);
    return outer_part(static_cast<std::size_t>(&*largest - call_.arrays.data()));
  }

  /// There is none if the whole call is small enough, or has to be staged at once.
  std::optional<CallPiece> first() const {
    using Tuning = DeviceTuning::Memory;
    const ArrayRef output = leader();
    // What every piece needs is sent with each, so it should be at most half of one.
    const std::int64_t limit = std::max(
        std::clamp(budget_of(call_.exec), Tuning::min_staged_piece, Tuning::max_staged_piece),
        2 * staged_bytes(first_piece(output, 1)));
    std::int64_t elements = element_count(output.shape);
    while (staged_bytes(first_piece(output, elements)) > limit)
      elements = ceil_div<std::int64_t>(elements, 2);
    if (elements == element_count(output.shape) || !are_independent()) return std::nullopt;
    return first_piece(output, elements);
  }

  ArrayRef part(std::size_t i, const ArrayRef& array, const CallPiece& piece) const {
    if (call_.operands[i].is_lazy) return array;
    return part_of(array, piece, cores_ == nullptr ? Shape{} : cores_->inner_axes(i));
  }

 private:
  ArrayRef outer_part(std::size_t i) const {
    return cores_ == nullptr ? call_.arrays[i] : cores_->outer_part(i, call_.arrays[i]);
  }

  std::int64_t staged_bytes(const CallPiece& piece) const {
    std::int64_t bytes = 0;
    for (std::size_t i = 0; i < call_.size(); ++i) {
      if (!call_.operands[i].may_stage || call_.reaches(call_.operands[i])) continue;
      bytes += stored_bytes(part(i, call_.arrays[i], piece));
    }
    return bytes;
  }

  /// Whether no piece writes what another reads.
  bool are_independent() const {
    for (std::size_t i = 0; i < call_.input_count; ++i) {
      const ArrayRef& input = call_.arrays[i];
      if (!call_.operands[i].may_stage || input.is_scalar) continue;
      for (std::size_t o = call_.input_count; o < call_.size(); ++o) {
        if (overlap(input, call_.arrays[o]) == Overlap::none) continue;
        if (!same_elements(input, call_.arrays[o]) || !same_elements(outer_part(i), outer_part(o)))
          return false;
      }
    }
    return true;
  }

  const Call& call_;
  const CoreBinding* cores_;
};

}  // namespace

bool run_in_staged_pieces(Call& call, const CoreBinding* cores, const PieceLaunch& launch) {
  const StagedPieces pieces(call, cores);
  const std::optional<CallPiece> first = pieces.first();
  if (!first) return false;

  const std::vector whole(call.arrays.begin(), call.arrays.end());
  std::optional<Staging> staging;
  for_each_call_piece(pieces.leader().shape, *first, [&](const CallPiece& piece) {
    for (std::size_t i = 0; i < whole.size(); ++i) call.arrays[i] = pieces.part(i, whole[i], piece);
    if (staging) {
      staging->restart();
    } else {
      staging.emplace(call);
    }
    launch(*staging, piece.extents);
    staging->finish();
  });
  return true;
}

}  // namespace kufunc::detail
