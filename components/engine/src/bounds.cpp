#include <kufunc/engine/detail/bounds.hpp>
#include <kufunc/engine/detail/label.hpp>
#include <kufunc/engine/detail/plan.hpp>
#include <kufunc/views/detail/convert.hpp>

#include <Kokkos_Core.hpp>

#include <array>

namespace kufunc::detail {
namespace {

using MinMax = Kokkos::MinMax<std::int64_t, Kokkos::HostSpace>;

template <class T>
struct BoundsKernel {
  struct Axis {
    std::int64_t extent;
    std::int64_t mask_stride;
    std::int64_t value_stride;
  };

  const std::byte* mask;
  const std::byte* values;
  int spare_bits;  ///< those that the conversion drops
  int rank;
  Kokkos::Array<Axis, max_rank> axes;

  KOKKOS_FUNCTION void operator()(std::int64_t index, MinMax::value_type& bounds) const {
    std::int64_t in_mask = 0;
    std::int64_t in_values = 0;
    for (int axis = 0; axis < rank; ++axis) {
      const std::int64_t rest = axis + 1 == rank ? 0 : index / axes[axis].extent;
      const std::int64_t at = index - rest * axes[axis].extent;
      in_mask += at * axes[axis].mask_stride;
      in_values += at * axes[axis].value_stride;
      index = rest;
    }
    if (mask != nullptr && mask[in_mask] == std::byte{0}) return;
    auto value = convert<std::int64_t>(*reinterpret_cast<const T*>(values + in_values));
    if constexpr (std::integral<T>) value = (value << spare_bits) >> spare_bits;
    bounds.min_val = Kokkos::min(bounds.min_val, value);
    bounds.max_val = Kokkos::max(bounds.max_val, value);
  }
};

ArrayRef stretched_to(const ArrayRef& array, const Shape& shape) {
  ArrayRef stretched{array.data, array.element_size, shape, shape};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    stretched.strides[axis] = array.broadcast_stride(axis, shape.rank());
  }
  return stretched;
}

}  // namespace

Bounds integer_bounds(Executor exec, std::string_view name, const ArrayRef& values, DType stored,
                      DType as, const ArrayRef* mask) {
  const ArrayRef flags = mask == nullptr ? ArrayRef{} : unstretched(*mask);
  Shape shape = unstretched(values).shape;
  broadcast_into(shape, flags.shape);
  std::array<Stream, 2> streams;
  const Plan plan = make_plan(std::array{flags, stretched_to(values, shape)}, 1, streams);

  const std::string label = step_label(name, "check");
  MinMax::value_type bounds{};
  visit_dtype(stored, [&]<class T>(std::type_identity<T>) {
    BoundsKernel<T> kernel{streams[0].data, streams[1].data, 64 - 8 * size_of(as), plan.rank(), {}};
    for (int axis = 0; axis < plan.rank(); ++axis) {
      kernel.axes[axis] = {plan.extents[axis], streams[0].strides[axis], streams[1].strides[axis]};
    }
    with_instance(exec, [&]<class Space>(const Space& instance) {
      const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>> all(instance, 0,
                                                                            element_count(shape));
      // With a View for the result, waiting is up to us, and the fence carries our label.
      Kokkos::parallel_reduce(label, all, kernel, MinMax(MinMax::result_view_type(&bounds)));
      instance.fence(label);
    });
  });
  return {bounds.min_val, bounds.max_val};
}

}  // namespace kufunc::detail
