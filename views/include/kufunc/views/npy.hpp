#pragma once

#include <kufunc/views/any_view.hpp>

#include <filesystem>

namespace kufunc {

/// Reads a NumPy `.npy` file into new host memory, in the file's own order. Throws IoError.
AnyView<Kokkos::HostSpace> load_npy(const std::filesystem::path& path);

/// Writes a view of host memory as a `.npy` file. Throws IoError, and then leaves any existing file
/// as it was.
void save_npy(const std::filesystem::path& path, const AnyView<Kokkos::HostSpace>& view);

}  // namespace kufunc
