#include <kufunc/engine/detail/bounds.hpp>
#include <kufunc/engine/detail/host/prefetch.hpp>
#include <kufunc/engine/detail/walk.hpp>
#include <kufunc/intrinsics/detail/label.hpp>
#include <kufunc/views/detail/convert.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <span>

namespace kufunc::detail {
namespace {

using MinMax = Kokkos::MinMax<std::int64_t, Kokkos::HostSpace>;

template <class T>
struct Integers {
  const std::byte* values;
  const std::byte* mask;
  int spare_bits;  ///< those that the conversion drops
  Walk<2> walk;

  KOKKOS_FORCEINLINE_FUNCTION T load(std::int64_t offset) const {
    return *reinterpret_cast<const T*>(values + offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION void include(const T& loaded, MinMax::value_type& bounds) const {
    auto value = convert<std::int64_t>(loaded);
    if constexpr (std::integral<T>) value = (value << spare_bits) >> spare_bits;
    bounds.min_val = Kokkos::min(bounds.min_val, value);
    bounds.max_val = Kokkos::max(bounds.max_val, value);
  }
};

/// An index takes a few elements, a whole range apart, so that their loads are in flight together.
template <class T>
struct DeviceBoundsKernel {
  static constexpr int elements_per_index = 4;

  Integers<T> integers;
  std::int64_t range = divide_up<std::int64_t>(integers.walk.size(), elements_per_index);

  KOKKOS_FUNCTION void operator()(std::int64_t index, MinMax::value_type& bounds) const {
    const Walk<2>& walk = integers.walk;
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
  }
};

/// For the usual indices: no gaps, no mask and nothing to convert.
template <class T>
void include_plain(const T* values, std::int64_t count, MinMax::value_type& bounds) {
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
  bounds.min_val = std::min<std::int64_t>(bounds.min_val, least);
  bounds.max_val = std::max<std::int64_t>(bounds.max_val, most);
}

/// An index takes a piece of the walk's first axis, long enough to repay finding its start.
template <class T>
struct HostBoundsKernel {
  static constexpr std::int64_t piece = 1024;

  Integers<T> integers;
  std::int64_t pieces_per_run = divide_up(integers.walk.run(), std::int64_t{piece});
  std::int64_t range = pieces_per_run * (integers.walk.size() / integers.walk.run());

  void operator()(std::int64_t index, MinMax::value_type& bounds) const {
    const Walk<2>& walk = integers.walk;
    const std::int64_t along = index % pieces_per_run * piece;
    const std::int64_t first = index / pieces_per_run * walk.run() + along;
    const std::int64_t count = Kokkos::min(walk.run() - along, std::int64_t{piece});
    const std::int64_t value = walk.offset(0, first);
    const std::int64_t flag = walk.offset(1, first);
    if constexpr (std::signed_integral<T>) {
      if (integers.mask == nullptr && integers.spare_bits == 0 && walk.stride(0) == sizeof(T))
        return include_plain(reinterpret_cast<const T*>(integers.values + value), count, bounds);
    }
    MinMax::value_type own = bounds;  // which no load can alias
    for (std::int64_t i = 0; i < count; ++i) {
      if (integers.mask == nullptr || integers.mask[flag + i * walk.stride(1)] != std::byte{0})
        integers.include(integers.load(value + i * walk.stride(0)), own);
    }
    bounds = own;
  }
};

}  // namespace

Bounds integer_bounds(Executor exec, std::string_view name, const ArrayRef& values, DType stored,
                      DType as, const ArrayRef* mask) {
  const ArrayRef flags = mask == nullptr ? ArrayRef{} : unstretched(*mask);
  Shape shape = unstretched(values).shape;
  broadcast_into(shape, flags.shape);
  Walk<2> walk;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    walk.add_axis(
        shape[axis],
        {values.broadcast_stride(axis, shape.rank()), flags.broadcast_stride(axis, shape.rank())},
        0);
  }
  walk.close();

  const std::string label = step_label(name, "check");
  MinMax::value_type bounds{};
  visit_dtype(stored, [&]<class T>(std::type_identity<T>) {
    const Integers<T> integers{values.data, flags.data, 64 - 8 * size_of(as), walk};
    with_instance(exec, [&]<class Space>(const Space& instance) {
      const std::conditional_t<RunsOnHost<Space>, HostBoundsKernel<T>, DeviceBoundsKernel<T>>
          kernel{integers};
      const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>> all(instance, 0,
                                                                            kernel.range);
      // With a View for the result, waiting is up to us, and the fence carries our label.
      Kokkos::parallel_reduce(label, all, kernel, MinMax(MinMax::result_view_type(&bounds)));
      instance.fence(label);
    });
  });
  return {bounds.min_val, bounds.max_val};
}

}  // namespace kufunc::detail
