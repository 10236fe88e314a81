#pragma once

#include <kufunc/npy.hpp>

#include <span>

namespace kufunc::cli {

/// As `detail::write_npy`. A signal that ends the program meanwhile first removes the temporary
/// files, or waits if they are already taking their places. It is for the main thread, once.
void write_results(std::span<const detail::NpyFile> files);

}  // namespace kufunc::cli
