#pragma once

#include <kufunc/backend/tuning/host_tuning.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "copy_plan.hpp"

namespace kufunc::detail {

/// Elements that are neighbours on one side, along however many axes, and where each of them lies
/// on the other side. Thus short axes and flips make no difference to a tile.
class ContiguousRun {
 public:
  using Side = std::int64_t CopyPlan::Axis::*;

  ContiguousRun(Side contiguous, Side other, std::int64_t size)
      : contiguous_(contiguous), other_(other), size_(size) {}

  std::int64_t length() const { return length_; }

  /// Takes the axis that continues the run, if the plan has one.
  bool extend(CopyPlan& plan) {
    const CopyPlan::Axis* const next = plan.find(contiguous_, length_ * size_);
    if (next == nullptr || length_ >= max_part / 4) return false;
    const CopyPlan::Axis axis = plan.take(next, contiguous_);
    OffsetList listed;
    fill(listed, 0, length_);
    std::copy_n(listed.begin(), length_, inner_.begin());
    period_ = length_;
    stride_ = axis.*other_;
    length_ *= axis.extent;
    return true;
  }

  /// Calls `visit(first element, offsets, shift)` for each part, which has at least `min_length`
  /// elements if the run has. On the other side they lie at `shift` plus their offsets.
  template <class Visit>
  void for_each_part(std::int64_t min_length, const Visit& visit) const {
    OffsetList offsets;
    const auto first_offsets = [&](std::int64_t count) {
      return std::span<const std::int64_t>(offsets.data(), static_cast<std::size_t>(count));
    };
    // Parts of whole periods share their offsets. They are whole micro-tiles too, if those fit.
    const std::int64_t periods = max_part / period_;
    const std::int64_t part =
        period_ * (periods < min_length ? periods : periods / min_length * min_length);
    std::int64_t first = 0;
    if (length_ > max_part) {
      fill(offsets, 0, part);
      for (; length_ - first > max_part; first += part)
        visit(first, first_offsets(part), first / period_ * stride_);
    }
    // The last part overlaps its neighbour rather than be too short.
    first = std::min(first, std::max<std::int64_t>(length_ - min_length, 0));
    fill(offsets, first, length_ - first);
    visit(first, first_offsets(length_ - first), 0);
  }

 private:
  /// A longer run is taken in parts.
  static constexpr std::int64_t max_part = HostTuning::Map::max_listed_offsets;
  using OffsetList = std::array<std::int64_t, max_part>;

  /// The offsets on the other side, from element `first` on.
  void fill(OffsetList& offsets, std::int64_t first, std::int64_t count) const {
    std::int64_t* const to = offsets.data();
    const std::int64_t* const inner = inner_.data();
    const auto [period, stride] = std::pair{period_, stride_};
    if (period == 1) {
      for (std::int64_t i = 0; i < count; ++i) to[i] = (first + i) * stride;
      return;
    }
    for (std::int64_t i = 0, outer = first / period * stride, at = first % period; i < count; ++i) {
      to[i] = outer + inner[at];
      if (++at < period) continue;
      at = 0;
      outer += stride;
    }
  }

  Side contiguous_;
  Side other_;
  std::int64_t size_;
  std::int64_t length_ = 1;
  std::int64_t period_ = 1;  ///< the elements of all axes but the last, which `inner_` lists
  std::int64_t stride_ = 0;  ///< of the last
  OffsetList inner_;
};

}  // namespace kufunc::detail
