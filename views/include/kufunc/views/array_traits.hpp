#pragma once

#include <kufunc/backend/mdspan.hpp>
#include <kufunc/core/shape.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace kufunc {

/// Specialise this to make `A` an operand. It needs these members, whose functions are static:
///
/// - `memory_space`, and the constant `rank`;
/// - `data(a)`, the address of element (0, ..., 0). A pointer to const makes the array read-only;
/// - `extent(a, axis)`.
///
/// These are optional:
///
/// - `stride(a, axis)`, in elements. Without it the array is dense;
/// - the constant `order`, of a dense array and of results. The default is `Order::row_major`;
/// - `owner(a)`, a View or a `std::shared_ptr` that keeps the elements alive;
/// - the constant `is_borrowed`, true if the elements outlive `a`, as a span's do;
/// - the constant `in_kernels`, true if the functions may be called on a device.
template <class A>
struct array_traits {  // NOLINT(readability-identifier-naming): it follows the standard's traits
  using Unspecialised = A;
};

namespace detail {

/// A container of Views or of strings is a list of things, and not an array.
template <class T>
concept PlainElement = std::is_trivially_destructible_v<T>;

struct HostRangeTraits {
  using memory_space = Kokkos::HostSpace;
  static constexpr int rank = 1;

  static auto* data(auto& range) { return range.data(); }
  static std::size_t extent(const auto& range, int /*axis*/) { return range.size(); }
};

/// The memory that an mdspan's accessor names, as that of `View::to_mdspan()` does. Any other
/// mdspan is indexed by plain host code, so it is taken to be on the host.
template <class Accessor>
struct AccessorMemory : std::type_identity<Kokkos::HostSpace> {};
template <class Accessor>
  requires(!std::same_as<typename Accessor::memory_space, Kokkos::AnonymousSpace>)
struct AccessorMemory<Accessor> : std::type_identity<typename Accessor::memory_space> {};

}  // namespace detail

template <detail::PlainElement T, class Allocator>
struct array_traits<std::vector<T, Allocator>> : detail::HostRangeTraits {};

template <detail::PlainElement T, std::size_t N>
struct array_traits<std::array<T, N>> : detail::HostRangeTraits {};

template <detail::PlainElement T, std::size_t N>
struct array_traits<std::span<T, N>> : detail::HostRangeTraits {
  static constexpr bool is_borrowed = true;
};

template <detail::PlainElement T, std::size_t N>
struct array_traits<Kokkos::Array<T, N>> {
  using memory_space = Kokkos::HostSpace;
  static constexpr int rank = 1;
  static constexpr bool in_kernels = true;

  KOKKOS_FUNCTION static T* data(Kokkos::Array<T, N>& array) { return array.data(); }
  KOKKOS_FUNCTION static const T* data(const Kokkos::Array<T, N>& array) { return array.data(); }
  KOKKOS_FUNCTION static std::size_t extent(const Kokkos::Array<T, N>& /*array*/, int /*axis*/) {
    return N;
  }
};

#ifdef KUFUNC_DETAIL_HAS_MDSPAN
template <class T, class Extents, class Layout, class Accessor>
struct array_traits<Kokkos::mdspan<T, Extents, Layout, Accessor>> {
  using Span = Kokkos::mdspan<T, Extents, Layout, Accessor>;
  using memory_space = detail::AccessorMemory<Accessor>::type;
  static constexpr int rank = static_cast<int>(Extents::rank());
  static constexpr bool is_borrowed = true;
  static constexpr bool in_kernels = true;
  static constexpr Order order = std::same_as<Layout, Kokkos::layout_left> || requires {
    requires std::same_as<
        Layout, Kokkos::Experimental::layout_left_padded<Span::mapping_type::padding_value>>;
  } ? Order::column_major : Order::row_major;

  /// Another accessor might scale the elements, or look for them elsewhere.
  static constexpr bool is_strided_memory =
      Span::is_always_strided() &&
      (std::same_as<Accessor, Kokkos::default_accessor<T>> || requires {
        typename Accessor::memory_space;
        requires std::same_as<typename Accessor::reference, T&>;
      });

  KOKKOS_FUNCTION static T* data(const Span& span) {
    T* const start = static_cast<T*>(span.data_handle());
    return span.empty() ? start
                        : start + first_offset(span, std::make_index_sequence<Extents::rank()>{});
  }
  KOKKOS_FUNCTION static auto extent(const Span& span, int axis) {
    return span.extent(static_cast<std::size_t>(axis));
  }
  KOKKOS_FUNCTION static auto stride(const Span& span, int axis) {
    return span.stride(static_cast<std::size_t>(axis));
  }

 private:
  template <std::size_t... Axis>
  KOKKOS_FUNCTION static auto first_offset(const Span& span,
                                           std::index_sequence<Axis...> /*axes*/) {
    return span.mapping()(static_cast<typename Span::index_type>(0 * Axis)...);
  }
};
#endif

}  // namespace kufunc
