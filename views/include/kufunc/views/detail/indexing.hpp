#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/views/any_view.hpp>
#include <kufunc/views/detail/as_operand.hpp>
#include <kufunc/views/detail/index_map.hpp>
#include <kufunc/views/detail/reshaped_strides.hpp>
#include <kufunc/views/strided_view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace kufunc::detail {

/// Whether a result's axes are in its source's order, so that it is column-major if the source is.
enum class AxisOrder : std::uint8_t { kept, changed };

/// How the adaptors treat one kind of operand. A specialisation has its `rank`, and the functions
/// `domain`, `rearrange`, `reshape` and `part`.
template <class Operand>
struct Indexing;

template <class X>
using IndexingOf = Indexing<std::remove_cvref_t<X>>;

template <class X>
concept Adaptable = requires { IndexingOf<X>::rank; };

template <class V>
inline constexpr int rank_or_any = any_rank;
template <RankedView V>
inline constexpr int rank_or_any<V> = rank_of<V>;

/// `view`'s memory under another description, whose strides count elements of `dtype`.
template <class MemorySpace>
AnyView<MemorySpace> redescribe(const AnyView<MemorySpace>& view, std::int64_t byte_offset,
                                DType dtype, const Shape& shape, const Strides& strides) {
  std::byte* const data = static_cast<std::byte*>(view.data()) + byte_offset;
  const auto describe = [&](auto* first) {
    return AnyView<MemorySpace>(first, dtype, shape, strides);
  };
  auto result = view.read_only() ? describe(static_cast<const std::byte*>(data)) : describe(data);
  OwnerAccess::of(result) = owner_of(view);
  return result;
}

[[noreturn]] void throw_no_imaginary_part(DType dtype);

template <ArrayView V>
struct Indexing<V> {
  static constexpr int rank = rank_or_any<V>;

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class Source = V>
  KOKKOS_FUNCTION static Domain<rank> domain(const Source& view) {
    Domain<rank> whole{{static_cast<int>(view.rank()), 0}};
    if constexpr (rank != 0) {
      for (int axis = 0; axis < whole.rank(); ++axis) {
        whole.extents[axis] = as_signed(view.extent(axis));
        if constexpr (Kokkos::Experimental::is_offset_view_v<V>)
          whole.firsts[axis] = view.begin(axis);
      }
    }
    whole.is_offset = Kokkos::Experimental::is_offset_view_v<V>;
    return whole;
  }

  KUFUNC_TAKES_HOST_LAMBDAS
  template <AxisOrder order, int To>
  KOKKOS_FUNCTION static auto rearrange(const V& view, const IndexMap<rank, To>& map) {
    const AxisValues<rank> old = strides(view);
    return laid_out<order>(view, map.offset(old), map.extents, map.strides(old));
  }

  template <AxisOrder order, int To>
  static auto reshape(const V& view, const Shape& wanted, Order reading) {
    const auto found = reshaped_strides(shape_of(view), strides_of(view), wanted, reading);
    if (!found) throw_reshape_needs_copy(shape_of(view), strides_of(view), wanted);
    return laid_out<order>(view, 0, AxisValues<To>(wanted), AxisValues<To>(*found));
  }

  /// The real parts for an `Index` of 0, and the imaginary ones for 1.
  template <int Index>
    requires RankedView<V>
  KOKKOS_FUNCTION static auto part(const V& view) {
    using T = V::value_type;
    AxisValues<rank> steps = strides(view);
    if constexpr (Complex<NativeOf<std::remove_const_t<T>>>) {
      using Real = std::remove_const_t<T>::value_type;
      using Part = std::conditional_t<std::is_const_v<T>, const Real, Real>;
      for (int axis = 0; axis < rank; ++axis) steps[axis] *= 2;
      Part* const first = reinterpret_cast<Part*>(view.data());
      return make_strided_view<is_column_major<V>>(view, first == nullptr ? first : first + Index,
                                                   domain(view).extents, steps);
    } else {
      static_assert(Index == 0,
                    "kufunc: a View of real numbers has no imaginary part to view; "
                    "ku::imag(ku::lazy(v)) gives zeros.");
      return laid_out<AxisOrder::kept>(view, 0, domain(view).extents, steps);
    }
  }

  template <int Index>
    requires(!RankedView<V>)
  static auto part(const V& view) {
    const AnyView<typename V::memory_space>& any = view;
    if (kind_of(any.dtype()) != Kind::complex) {
      if (Index == 1) throw_no_imaginary_part(any.dtype());
      return any;
    }
    const DType real = any.dtype() == DType::complex64 ? DType::float32 : DType::float64;
    Strides steps = any.strides();
    for (std::int64_t& step : steps) step *= 2;
    return redescribe(any, any.size() == 0 ? 0 : Index * size_of(real), real, any.shape(), steps);
  }

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class Source = V>
  KOKKOS_FUNCTION static AxisValues<rank> strides(const Source& view) {
    AxisValues<rank> steps(static_cast<int>(view.rank()), 0);
    if constexpr (rank != 0) {
      for (int axis = 0; axis < steps.rank(); ++axis) steps[axis] = as_signed(view.stride(axis));
    }
    return steps;
  }

 private:
  /// A StridedView if the type and rank are static, and otherwise an AnyView.
  KUFUNC_TAKES_HOST_LAMBDAS
  template <AxisOrder order, int To>
  KOKKOS_FUNCTION static auto laid_out(const V& view, std::int64_t offset,
                                       const AxisValues<To>& extents, const AxisValues<To>& steps) {
    if constexpr (TypedView<V> && To != any_rank) {
      constexpr bool stays_left = is_column_major<V> && order == AxisOrder::kept && To >= 2;
      return make_strided_view<stays_left>(view, view.data() + offset, extents, steps);
    } else {
      const AnyView<typename V::memory_space>& any = view;
      return redescribe(any, offset * size_of(any.dtype()), any.dtype(), extents.shape(),
                        steps.shape());
    }
  }
};

/// An application's array is adapted as its view is.
template <ForeignArray A>
struct Indexing<A> {
  static constexpr int rank = rank_or_any<OperandOf<A>>;

  KOKKOS_FUNCTION static Domain<rank> domain(const A& array) {
    return IndexingOf<decltype(as_operand(array))>::domain(as_operand(array));
  }
  template <AxisOrder order, class Given, class Map>
  KOKKOS_FUNCTION static auto rearrange(Given&& array, const Map& map) {
    return Indexing<OperandOf<Given>>::template rearrange<order>(
        as_lasting_operand(static_cast<Given&&>(array)), map);
  }
  template <AxisOrder order, int To, class Given>
  static auto reshape(Given&& array, const Shape& wanted, Order reading) {
    return Indexing<OperandOf<Given>>::template reshape<order, To>(
        as_lasting_operand(static_cast<Given&&>(array)), wanted, reading);
  }
  template <int Index, class Given>
  KOKKOS_FUNCTION static auto part(Given&& array) {
    return Indexing<OperandOf<Given>>::template part<Index>(
        as_lasting_operand(static_cast<Given&&>(array)));
  }
};

template <Adaptable X>
KOKKOS_FUNCTION auto domain_of(const X& operand) {
  return Indexing<X>::domain(operand);
}

KUFUNC_TAKES_HOST_LAMBDAS
template <AxisOrder order = AxisOrder::kept, Adaptable X, class Map>
KOKKOS_FUNCTION auto rearrange(X&& operand, const Map& map) {
  return IndexingOf<X>::template rearrange<order>(static_cast<X&&>(operand), map);
}

}  // namespace kufunc::detail
