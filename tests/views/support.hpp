#pragma once

#include <kufunc/views/strided_view.hpp>

#include <vector>

namespace kufunc::test {

/// The elements of a host view, in row-major order.
template <class T, int Rank, class MemorySpace, bool IsColumnMajor>
std::vector<std::remove_const_t<T>> elements(
    const StridedView<T, Rank, MemorySpace, IsColumnMajor>& view) {
  std::vector<std::remove_const_t<T>> values;
  for (std::int64_t element = 0; element < view.size(); ++element) {
    std::int64_t offset = 0;
    std::int64_t rest = element;
    for (int axis = Rank - 1; axis >= 0; rest /= view.extent(axis--)) {
      offset += rest % view.extent(axis) * view.stride(axis);
    }
    values.push_back(view.data()[offset]);
  }
  return values;
}

/// The rows (0, 1, 2) and (10, 11, 12).
template <class Layout = Kokkos::LayoutRight>
Kokkos::View<int**, Layout, Kokkos::HostSpace> matrix(const Layout& layout = Layout(2, 3)) {
  const Kokkos::View<int**, Layout, Kokkos::HostSpace> view("matrix", layout);
  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 3; ++j) view(i, j) = 10 * i + j;
  }
  return view;
}

}  // namespace kufunc::test
