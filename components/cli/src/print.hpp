#pragma once

#include <kufunc/views/any_view.hpp>

#include <string>

namespace kufunc::cli {

/// Nested lists, a row to a line, with the fewest digits that tell each value from its neighbours.
/// Beyond 1000 elements it shows only the edges, as NumPy does.
std::string format_array(const AnyView<Kokkos::HostSpace>& array);

}  // namespace kufunc::cli
