#pragma once

#include <kufunc/views/any_view.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/bytes.hpp"

// Views made from values and read back, both in row-major order. `Space` is an execution space or
// a memory space.
namespace kufunc::test {

template <class T, std::size_t Rank>
struct WithRank : WithRank<T*, Rank - 1> {};
template <class T>
struct WithRank<T, 0> : std::type_identity<T> {};

template <class Space, class T, std::size_t Rank, class Layout = Kokkos::LayoutRight>
using ViewIn = Kokkos::View<typename WithRank<T, Rank>::type, Layout, typename Space::memory_space>;

/// Each element's distance from the first, in the unit of the strides.
inline std::vector<std::int64_t> element_offsets(const Shape& shape, const Strides& strides) {
  std::vector<std::int64_t> offsets{0};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    std::vector<std::int64_t> longer;
    for (const std::int64_t offset : offsets) {
      for (std::int64_t i = 0; i < shape[axis]; ++i) longer.push_back(offset + i * strides[axis]);
    }
    offsets.swap(longer);
  }
  return offsets;
}

template <class T>
std::vector<T> repeated(std::int64_t count, const T& value) {
  return std::vector<T>(static_cast<std::size_t>(count), value);
}

/// `first`, `first + step`, and so on.
template <class T>
std::vector<T> counting(std::int64_t count, std::int64_t first = 0, std::int64_t step = 1) {
  std::vector<T> values;
  values.reserve(static_cast<std::size_t>(count));
  for (std::int64_t i = 0; i < count; ++i) values.push_back(static_cast<T>(first + i * step));
  return values;
}

/// As in `make_view<Space, float>("a", {1, 2, 3, 4, 5, 6}, 2, 3)`. No extents give rank 0.
template <class Space, class T, class Layout = Kokkos::LayoutRight, std::integral... Extents>
auto make_view(const std::string& label, const std::vector<T>& values, Extents... extents) {
  ViewIn<Space, T, sizeof...(Extents), Layout> view(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, label), static_cast<std::size_t>(extents)...);
  const auto offsets = element_offsets(detail::shape_of(view), detail::strides_of(view));
  if (offsets.size() != values.size()) throw std::logic_error("make_view: wrong number of values");
  Bytes bytes(view.span() * sizeof(T));
  for (std::size_t i = 0; i < values.size(); ++i) {
    store<T>(bytes.data() + offsets[i] * std::int64_t{sizeof(T)}, values[i]);
  }
  upload<typename Space::memory_space>(view.data(), bytes);
  return view;
}

template <class Space, class T>
auto make_vector(const std::string& label, const std::vector<T>& values) {
  return make_view<Space, T>(label, values, values.size());
}

template <class Space, class T, class Layout = Kokkos::LayoutRight, std::integral... Extents>
auto make_filled(const std::string& label, const T& value, Extents... extents) {
  const auto count = (std::int64_t{1} * ... * static_cast<std::int64_t>(extents));
  return make_view<Space, T, Layout>(label, repeated(count, value), extents...);
}

template <class Memory, class T>
std::vector<T> read_elements(const T* data, const Shape& shape, const Strides& strides) {
  const auto offsets = element_offsets(shape, strides);
  if (offsets.empty()) return {};
  const auto [lowest, highest] = std::ranges::minmax(offsets);
  const Bytes bytes =
      download<Memory>(data + lowest, static_cast<std::size_t>(highest - lowest + 1) * sizeof(T));
  std::vector<T> values;
  values.reserve(offsets.size());
  for (const std::int64_t offset : offsets) {
    values.push_back(load<T>(bytes.data() + (offset - lowest) * std::int64_t{sizeof(T)}));
  }
  return values;
}

/// The elements of any typed view, once the work on every instance has ended.
template <detail::TypedView V>
auto read_back(const V& view) {
  return read_elements<typename V::memory_space, detail::ElementOf<V>>(
      view.data(), detail::shape_of(view), detail::strides_of(view));
}

/// The same for an AnyView, which has to hold `T`.
template <class T, class Memory>
std::vector<T> read_back(const AnyView<Memory>& view) {
  if (view.dtype() != dtype_of<T>) {
    throw std::logic_error("read_back: the array holds " + std::string(to_string(view.dtype())));
  }
  return read_elements<Memory>(static_cast<const T*>(view.data()), view.shape(), view.strides());
}

}  // namespace kufunc::test
