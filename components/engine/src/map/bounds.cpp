#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/memory.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/core/integers.hpp>
#include <kufunc/engine/layout/indexer.hpp>
#include <kufunc/engine/map/bounds.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/scalars/convert.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <span>

namespace kufunc::detail {
namespace {

/// Stretches a call's own bounds, which start as those allowed, so that good data cost no atomic.
/// Kokkos's reduction would pass through a buffer that all the threads which use an instance share.
KOKKOS_FORCEINLINE_FUNCTION void report(const Bounds& seen, const Bounds& allowed, Bounds* found) {
  if (seen.lowest < allowed.lowest) Kokkos::atomic_min(&found->lowest, seen.lowest);
  if (seen.highest > allowed.highest) Kokkos::atomic_max(&found->highest, seen.highest);
}

template <class T>
struct Integers {
  const std::byte* values;
  const std::byte* mask;
  int spare_bits;  ///< those that the conversion drops
  Indexer<2> walk;

  KOKKOS_FORCEINLINE_FUNCTION T load(std::int64_t offset) const {
    return *reinterpret_cast<const T*>(values + offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION void include(const T& loaded, Bounds& bounds) const {
    auto value = convert<std::int64_t>(loaded);
    if constexpr (std::integral<T>) value = (value << spare_bits) >> spare_bits;
    bounds.lowest = Kokkos::min(bounds.lowest, value);
    bounds.highest = Kokkos::max(bounds.highest, value);
  }
};

/// An index takes a few elements, a whole range apart, so that their loads are in flight together.
template <class T>
struct DeviceBoundsKernel {
  static constexpr int elements_per_index = 4;

  Integers<T> integers;
  Bounds allowed;
  Bounds* found;
  std::int64_t range = ceil_div<std::int64_t>(integers.walk.size(), elements_per_index);

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    Bounds bounds = allowed;
    const Indexer<2>& walk = integers.walk;
    const auto element = [&](int k) { return Kokkos::min(index + k * range, walk.size() - 1); };
    Kokkos::Array<T, elements_per_index> loaded;
    KUFUNC_UNROLL
    for (int k = 0; k < elements_per_index; ++k)
      loaded[k] = integers.load(walk.offset(0, element(k)));
    KUFUNC_UNROLL
    for (int k = 0; k < elements_per_index; ++k) {
      if (integers.mask == nullptr || integers.mask[walk.offset(1, element(k))] != std::byte{0})
        integers.include(loaded[k], bounds);
    }
    report(bounds, allowed, found);
  }
};

/// For the usual indices: no gaps, no mask and nothing to convert.
template <class T>
void include_plain(const T* values, std::int64_t count, Bounds& bounds) {
  constexpr std::int64_t stretch = 64;  // a few cache lines to read ahead at a time
  T least = values[0];
  T most = values[0];
  for (std::int64_t first = 0; first < count; first += stretch) {
    read_ahead(values + first, stretch);
    for (const T value : std::span(values + first, values + std::min(first + stretch, count))) {
      least = std::min(least, value);
      most = std::max(most, value);
    }
  }
  bounds.lowest = std::min<std::int64_t>(bounds.lowest, least);
  bounds.highest = std::max<std::int64_t>(bounds.highest, most);
}

/// An index takes a piece of the walk's first axis, long enough to repay finding its start.
template <class T>
struct HostBoundsKernel {
  static constexpr std::int64_t piece = 1024;

  Integers<T> integers;
  std::int64_t pieces_per_run = ceil_div(integers.walk.run(), std::int64_t{piece});
  std::int64_t range = pieces_per_run * (integers.walk.size() / integers.walk.run());

  void operator()(std::int64_t index, Bounds& bounds) const {
    const Indexer<2>& walk = integers.walk;
    const std::int64_t along = index % pieces_per_run * piece;
    const std::int64_t first = index / pieces_per_run * walk.run() + along;
    const std::int64_t count = Kokkos::min(walk.run() - along, std::int64_t{piece});
    const std::int64_t value = walk.offset(0, first);
    const std::int64_t flag = walk.offset(1, first);
    if constexpr (std::signed_integral<T>) {
      if (integers.mask == nullptr && integers.spare_bits == 0 && walk.stride(0) == sizeof(T))
        return include_plain(reinterpret_cast<const T*>(integers.values + value), count, bounds);
    }
    Bounds own = bounds;  // which no load can alias
    for (std::int64_t i = 0; i < count; ++i) {
      if (integers.mask == nullptr || integers.mask[flag + i * walk.stride(1)] != std::byte{0})
        integers.include(integers.load(value + i * walk.stride(0)), own);
    }
    bounds = own;
  }
};

template <class T>
Bounds stretch_on_host(Executor exec, std::string_view name, const Integers<T>& integers,
                       Bounds allowed) {
  const HostBoundsKernel<T> kernel{integers};
  Bounds found = allowed;
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
    Bounds seen = allowed;
    for (std::int64_t index = first; index < last; ++index) kernel(index, seen);
    report(seen, allowed, &found);
  };
  share_on_host(exec, name, {"check", kernel.range, integers.walk.size() / kernel.range},
                std::cref(share));
  fence(exec, step_label(name, "check"));
  return found;
}

template <class Space, class T>
Bounds stretch_on_device(const Space& exec, std::string_view name, const Integers<T>& integers,
                         Bounds allowed) {
  const std::string label = step_label(name, "check");
  const Kokkos::DefaultHostExecutionSpace host;
  const Workspace workspace(&exec, sizeof(Bounds));
  Bounds found = allowed;
  start_transfer({&host, as_bytes(&allowed)}, {&exec, workspace.data()}, sizeof(Bounds));
  const DeviceBoundsKernel<T> kernel{integers, allowed,
                                     reinterpret_cast<Bounds*>(workspace.data())};
  launch_kernel(
      label,
      Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>, Kokkos::LaunchBounds<256>>(
          exec, 0, kernel.range),
      kernel);
  transfer_bytes(label, {&exec, workspace.data()}, {&host, as_bytes(&found)}, sizeof(Bounds));
  return found;
}

}  // namespace

std::optional<std::int64_t> find_outlier(Executor exec, std::string_view name,
                                         const ArrayRef& values, DType stored, DType as,
                                         const ArrayRef* mask, Bounds allowed) {
  const ArrayRef flags = mask == nullptr ? ArrayRef{} : without_broadcast(*mask);
  Shape shape = without_broadcast(values).shape;
  broadcast_into(shape, flags.shape);
  Indexer<2> walk;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    walk.add_axis(
        shape[axis],
        {values.broadcast_stride(axis, shape.rank()), flags.broadcast_stride(axis, shape.rank())},
        0);
  }
  walk.close();

  Bounds found = allowed;
  visit_dtype(stored, [&]<class T>(std::type_identity<T>) {
    const Integers<T> integers{values.data, flags.data, 64 - 8 * size_of(as), walk};
    with_instance(exec, [&]<class Space>([[maybe_unused]] const Space& instance) {
      if constexpr (RunsOnHost<Space>) {
        found = stretch_on_host(exec, name, integers, allowed);
      } else {
        found = stretch_on_device(instance, name, integers, allowed);
      }
    });
  });
  if (found.lowest < allowed.lowest) return found.lowest;
  if (found.highest > allowed.highest) return found.highest;
  return std::nullopt;
}

}  // namespace kufunc::detail
