#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/call/shifted_boxes.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/map/host/share.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <new>

namespace kufunc::detail {
namespace {

/// A box has at least one in this many of the elements, which bounds the number of launches.
constexpr std::int64_t max_boxes = 16;

struct IndexBox {
  Shape starts;
  Shape extents;

  IndexBox part(int axis, std::int64_t first, std::int64_t length) const {
    IndexBox box = *this;
    box.starts[axis] += first;
    box.extents[axis] = length;
    return box;
  }
};

/// In some box, a shift reads position `origin + step * index[axis]`.
struct AffinePosition {
  int axis;
  std::int64_t origin;
  std::int64_t step;
};

/// The part of an array that broadcasts to a box.
ArrayRef restricted(const ArrayRef& array, const IndexBox& box) {
  ArrayRef part{array.data, array.element_size, box.extents, {}, false, array.is_address};
  for (int axis = 0; axis < box.extents.rank(); ++axis) {
    const std::int64_t stride = array.broadcast_stride(axis, box.extents.rank());
    part.data += box.starts[axis] * stride;
    part.strides.push_back(box.extents[axis] == 1 ? 0 : stride);
  }
  return part;
}

/// A host's thread cuts one band of the output at a time, so that the boxes which share its rows
/// find them in the cache.
class HostBands {
 public:
  HostBands(const ArrayRef& output, int threads) : shape_(output.shape), band_(output.shape) {
    const std::int64_t share = ceil_div(
        element_count(shape_), threads == 1 ? 1 : threads * HostTuning::Map::blocks_per_thread);
    std::int64_t room = std::max(std::min(HostTuning::Map::band_bytes / output.element_size, share),
                                 HostTuning::Map::min_boxed_elements);
    for (const std::int64_t axis : order_ = axes_by_stride(output.strides)) {
      band_[axis] = even_part(shape_[axis], std::max<std::int64_t>(room, 1));
      room /= shape_[axis];
      count_ *= ceil_div(shape_[axis], band_[axis]);
    }
  }

  std::int64_t count() const { return count_; }

  IndexBox operator[](std::int64_t number) const {
    IndexBox box{band_, band_};
    for (const std::int64_t axis : order_) {
      const std::int64_t bands = ceil_div(shape_[axis], band_[axis]);
      box.starts[axis] *= number % bands;
      box.extents[axis] = std::min(band_[axis], shape_[axis] - box.starts[axis]);
      number /= bands;
    }
    return box;
  }

 private:
  Shape shape_;
  Shape band_;
  Shape order_;  ///< the axes, from the fastest
  std::int64_t count_ = 1;
};

/// It launches a device's kernels, or with `std::monostate` runs on the calling thread.
class BoxCutter {
 public:
  BoxCutter(Executor exec, std::string_view name, const Fusion& fusion, const ShiftedBody& body,
            std::span<const ArrayRef> arrays)
      : exec_(exec), name_(name), fusion_(fusion), body_(body), arrays_(arrays) {}

  void run(const IndexBox& whole) {
    element_count_ = element_count(whole.extents);
    run(whole, 0);
  }

 private:
  /// The shifts before `next` are affine in the box.
  void run(const IndexBox& box, std::size_t next) {
    if (next == body_.shifts.size()) return run_unshifted(box);
    const AxisShift& shift = body_.shifts[next];
    const ArrayRef counter = leaf_in(box, shift.counter, next);
    // A window over a shifted axis counts along two axes, and its edges are then no boxes.
    const auto moves = [](std::int64_t stride) { return stride != 0; };
    if (std::ranges::count_if(counter.strides, moves) > 1) return run_gathering(box);
    const auto* const moving = std::ranges::find_if(counter.strides, moves);
    const int axis =
        moving == counter.strides.end() ? 0 : static_cast<int>(moving - counter.strides.begin());
    cut(box, next, {axis, count_at(counter.data) - shift.shift, counter.strides[axis]});
  }

  /// Goes along an axis from one repeat of the table to the next. `along` counts from the box's
  /// start, and is not yet wrapped.
  void cut(const IndexBox& box, std::size_t next, AffinePosition along) {
    const AxisShift& shift = body_.shifts[next];
    const auto [axis, origin, step] = along;
    const std::int64_t extent = box.extents[axis];
    const std::int64_t least = min_length(box, axis);
    if (shift.extent == 0 || (step != 0 && ceil_div(shift.extent, std::abs(step)) < least))
      return run_gathering(box);

    std::int64_t done = 0;
    for (std::int64_t first = 0, length = 0; first < extent; first += length) {
      const std::int64_t unwrapped = origin + step * first;
      const std::int64_t position = (unwrapped % shift.extent + shift.extent) % shift.extent;
      const std::int64_t room = step > 0 ? shift.extent - position : position + 1;
      length = step == 0 ? extent : std::min(ceil_div(room, std::abs(step)), extent - first);
      if (length < least || (position != unwrapped && !shift.wraps)) continue;
      positions_[next] = {axis, position - step * (box.starts[axis] + first), step};
      run(box.part(axis, first, length), next + 1);
      // An edge comes second, when its cache lines have been loaded in order.
      if (done < first) run_gathering(box.part(axis, done, first - done));
      done = first + length;
    }
    if (done < extent) run_gathering(box.part(axis, done, extent - done));
  }

  /// The shortest part of a box along an axis that is worth a launch of its own.
  std::int64_t min_length(const IndexBox& box, int axis) const {
    const ArrayRef& output = arrays_.back();
    const std::int64_t across = element_count(box.extents) / box.extents[axis];
    const std::int64_t row_bytes = std::holds_alternative<std::monostate>(exec_)
                                       ? HostTuning::Map::min_box_row_bytes
                                       : DeviceTuning::Map::min_box_row_bytes;
    const std::int64_t stride = std::abs(output.strides[axis]);
    const std::int64_t worthwhile = std::max(ceil_div(element_count_, across * max_boxes),
                                             stride == 0 ? 1 : ceil_div(row_bytes, stride));
    return std::min(worthwhile, box.extents[axis]);
  }

  /// A leaf that has been read through the first `shifts` shifts, as an array.
  ArrayRef leaf_in(const IndexBox& box, std::size_t i, std::size_t shifts) const {
    const CallLeaf& leaf = fusion_.leaves()[i];
    ArrayRef array = restricted(along_own_axes(leaf, fusion_.shape()), box);
    int levels = 0;
    for (std::size_t k = 0; k < shifts; ++k) {
      const AxisShift& shift = body_.shifts[k];
      if (i <= shift.counter || i > shift.counter + shift.tables) continue;
      const auto [axis, origin, step] = positions_[k];
      const std::int64_t stride = leaf.table_axes[shift.level].stride;
      array.data += (origin + step * box.starts[axis]) * stride;
      if (box.extents[axis] > 1) array.strides[axis] += step * stride;
      ++levels;
    }
    // It may still be the table of another gather.
    if (levels < leaf.depth) {
      array.is_address = true;
      array.element_size = sizeof(Address);
    }
    return array;
  }

  void run_unshifted(const IndexBox& box) {
    std::size_t count = 0;
    const ArrayRef* given = arrays_.data();
    for (std::size_t i = 0; i < fusion_.leaves().size(); ++i) {
      // Only the call's own list knows where an array that is no table has been staged.
      const bool is_table = fusion_.leaves()[i].depth > 0;
      if (body_.unshifted_inputs.contains(i)) {
        new (&parts_.items[count++])
            ArrayRef(is_table ? leaf_in(box, i, body_.shifts.size()) : restricted(*given, box));
      }
      if (fusion_.loaded().contains(i)) ++given;
    }
    launch(body_.unshifted, box, count, {given, arrays_.data() + arrays_.size()});
  }

  void run_gathering(const IndexBox& box) { launch(body_.gathering, box, 0, arrays_); }

  /// The body takes `count` arrays that are listed already, and then the `rest`.
  void launch(BodyLaunch form, const IndexBox& box, std::size_t count,
              std::span<const ArrayRef> rest) {
    for (const ArrayRef& array : rest)
      new (&parts_.items[count++]) ArrayRef(restricted(array, box));
    form.launch(exec_, name_, form.body, {parts_.items, count}, false);
  }

  Executor exec_;
  std::string_view name_;
  const Fusion& fusion_;
  const ShiftedBody& body_;
  std::span<const ArrayRef> arrays_;
  std::int64_t element_count_ = 0;  ///< of all that is being cut
  std::array<AffinePosition, max_leaves> positions_;
  Uninitialized<ArrayRef, max_kernel_arrays> parts_;
};

}  // namespace

void run_in_boxes(Executor exec, std::string_view name, const Fusion& fusion,
                  const ShiftedBody& body, std::span<const ArrayRef> arrays) {
  const Shape& shape = arrays.back().shape;
  const std::int64_t least = runs_on_host(exec) ? HostTuning::Map::min_boxed_elements
                                                : DeviceTuning::Map::min_boxed_elements;
  if (element_count(shape) < least)
    return body.gathering.launch(exec, name, body.gathering.body, arrays, false);
  const IndexBox whole{Shape::filled(shape.rank(), 0), shape};
  if (!runs_on_host(exec)) return BoxCutter(exec, name, fusion, body, arrays).run(whole);

  const HostBands bands(arrays.back(), available_threads(exec));
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
    BoxCutter cutter(std::monostate{}, name, fusion, body, arrays);
    for (std::int64_t band = first; band < last; ++band) cutter.run(bands[band]);
  };
  share_on_host(exec, name, {"boxes", bands.count(), element_count(shape) / bands.count()},
                std::cref(share));
}

}  // namespace kufunc::detail
