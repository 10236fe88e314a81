#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/views/detail/axis_values.hpp>
#include <kufunc/views/detail/view_concepts.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>

namespace kufunc {
namespace detail {

/// One of a view's extents or strides. An axis before the first throws ValueError, or ends a
/// device's kernel.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t along_axis([[maybe_unused]] const char* caller,
                                                    const std::int64_t* values, int rank,
                                                    std::int64_t axis, std::int64_t after_last) {
  if (axis >= rank) return after_last;
  if (axis < -rank) {
    KOKKOS_IF_ON_HOST((throw_no_such_axis(caller, axis, rank);))
    KOKKOS_IF_ON_DEVICE((Kokkos::abort("kufunc: a StridedView has no such axis");))
  }
  return values[axis < 0 ? axis + rank : axis];
}

[[noreturn]] void throw_negative_stride(const Strides& strides);

}  // namespace detail

/// A view whose strides may be zero or negative, which a Kokkos::View's cannot. It shares
/// ownership with the View it came from, and may be copied into a kernel and indexed there.
/// `IsColumnMajor` promises nothing about the strides: it makes results of calls `LayoutLeft`.
template <class T, int Rank, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          bool IsColumnMajor = false>
class StridedView {
  static_assert(Rank >= 0 && Rank <= max_rank, "kufunc: an array has at most 8 axes.");

 public:
  using value_type = T;
  using memory_space = MemorySpace;
  using PerAxis = Kokkos::Array<std::int64_t, static_cast<std::size_t>(Rank)>;

  StridedView() = default;

  /// Describes memory that the caller keeps alive. `data` is element (0, ..., 0), and strides
  /// count elements.
  KOKKOS_FUNCTION StridedView(T* data, const PerAxis& extents, const PerAxis& strides)
      : data_(data), extents_(extents), strides_(strides) {}

  template <detail::RankedView V>
    requires(detail::rank_of<V> == Rank && std::same_as<typename V::memory_space, MemorySpace> &&
             (std::same_as<typename V::value_type, T> ||
              std::same_as<const typename V::value_type, T>))
  KOKKOS_FUNCTION StridedView(const V& view) : data_(view.data()), owner_(detail::owner_of(view)) {
    if constexpr (Rank > 0) {
      for (int axis = 0; axis < Rank; ++axis) {
        extents_[axis] = detail::as_signed(view.extent(axis));
        strides_[axis] = detail::as_signed(view.stride(axis));
      }
    }
  }

  KOKKOS_FUNCTION static constexpr int rank() { return Rank; }

  /// A negative axis counts from the end. As in Kokkos, an axis after the last has extent 1.
  KOKKOS_FUNCTION std::int64_t extent(detail::Int64Argument axis) const {
    return detail::along_axis("extent", extents_.data(), Rank, axis.get(), 1);
  }
  KOKKOS_FUNCTION std::int64_t stride(detail::Int64Argument axis) const {
    return detail::along_axis("stride", strides_.data(), Rank, axis.get(), 0);
  }
  KOKKOS_FUNCTION std::int64_t size() const {
    std::uint64_t count = 1;
    for (int axis = 0; axis != Rank; ++axis) count *= static_cast<std::uint64_t>(extent(axis));
    return static_cast<std::int64_t>(count);
  }
  KOKKOS_FUNCTION T* data() const { return data_; }

  Shape shape() const { return detail::shape_of(*this); }
  Strides strides() const { return detail::strides_of(*this); }
  std::string label() const { return owner_.label(); }

  /// The same elements as a Kokkos::View that shares their ownership. Throws ValueError for a
  /// negative stride.
  auto view() const {
    Kokkos::LayoutStride layout;
    for (int axis = 0; axis < Rank; ++axis) {
      // A stride that is never taken may be anything, but Kokkos expects a positive one.
      const bool is_taken = extent(axis) > 1 && size() > 0;
      if (is_taken && stride(axis) < 0) detail::throw_negative_stride(strides());
      layout.dimension[axis] = static_cast<std::size_t>(extent(axis));
      layout.stride[axis] =
          static_cast<std::size_t>(is_taken || stride(axis) > 0 ? stride(axis) : 1);
    }
    using Data = detail::WithAxes<T, Rank>::type;
    return detail::owned_by(owner_,
                            Kokkos::View<Data, Kokkos::LayoutStride, MemorySpace>(data_, layout));
  }

  template <std::integral... Indices>
    requires(sizeof...(Indices) == Rank)
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Indices... indices) const {
    std::int64_t offset = 0;
    [[maybe_unused]] int axis = 0;
    ((offset += detail::as_signed(indices) * strides_[axis++]), ...);
    return data_[offset];
  }

 private:
  friend detail::OwnerAccess;

  T* data_ = nullptr;
  PerAxis extents_{};
  PerAxis strides_{};
  detail::Owner<MemorySpace> owner_;
};

template <detail::RankedView V>
KOKKOS_DEDUCTION_GUIDE StridedView(V)
    -> StridedView<typename V::value_type, detail::rank_of<V>, typename V::memory_space,
                   detail::is_column_major<V>>;

namespace detail {

/// A view of `data` with this shape and these strides, which shares in the ownership of `source`.
KUFUNC_TAKES_HOST_LAMBDAS
template <bool IsColumnMajor, int Rank, class T, ArrayView V>
KOKKOS_FUNCTION auto make_strided_view(const V& source, T* data, const AxisValues<Rank>& shape,
                                       const AxisValues<Rank>& strides) {
  using Result = StridedView<T, Rank, typename V::memory_space, IsColumnMajor>;
  typename Result::PerAxis extents{};
  typename Result::PerAxis steps{};
  for (int axis = 0; axis != Rank; ++axis) {
    extents[axis] = shape[axis];
    steps[axis] = strides[axis];
  }
  Result result(data, extents, steps);
  OwnerAccess::of(result) = owner_of(source);
  return result;
}

template <int Rank, class T, ArrayView V>
auto make_strided_view(const V& source, T* data, const Shape& shape, const Strides& strides) {
  return make_strided_view<false>(source, data, AxisValues<Rank>(shape), AxisValues<Rank>(strides));
}

}  // namespace detail
}  // namespace kufunc
