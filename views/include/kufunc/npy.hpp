#pragma once

#include <kufunc/views/any_view.hpp>

#include <array>
#include <filesystem>
#include <optional>
#include <span>

namespace kufunc {
namespace detail {

struct NpyFile {
  std::filesystem::path path;
  const void* data;
  DType dtype;
  Shape shape;
  Strides strides;
  std::optional<int> descriptor{};  ///< if set, it is written to, and `path` only names it
};

/// Lets a program that handles signals clean up after one. Either may be null.
struct WriteHooks {
  void (*before_temporary)(const std::filesystem::path& name) = nullptr;
  void (*before_renames)() = nullptr;
};

template <ArrayView V>
NpyFile npy_file(const std::filesystem::path& path, const V& view) {
  return {path, view.data(), element_dtype(view), shape_of(view), strides_of(view)};
}

/// No file is replaced until all are written.
void write_npy(std::span<const NpyFile> files, const WriteHooks& hooks = {});

}  // namespace detail

/// Reads a NumPy `.npy` file into new host memory, in the file's own order. Throws IoError.
AnyView<Kokkos::HostSpace> load_npy(const std::filesystem::path& path);

/// Writes a view of memory that the host can reach as a `.npy` file, after fencing all execution
/// spaces. Throws IoError, and then leaves any existing file as it was.
template <detail::ArrayView V>
void save_npy(const std::filesystem::path& path, const V& view) {
  static_assert(Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename V::memory_space>::accessible,
                "kufunc: save_npy cannot read device memory, so copy the array to the host first.");
  if constexpr (detail::TypedView<V>) {
    static_assert(dtype_of<typename V::value_type> != DType::user,
                  "kufunc: a .npy file holds built-in element types only.");
  }
  detail::write_npy(std::array{detail::npy_file(path, view)});
}

template <detail::ForeignArray A>
void save_npy(const std::filesystem::path& path, const A& array) {
  save_npy(path, detail::as_operand(array));
}

template <class A>
void save_npy(const std::filesystem::path& /*path*/, const A& /*operand*/) {
  static_assert(detail::ArrayView<A>,
                "kufunc: save_npy takes a stored array; store a lazy one with ku::to_host first.");
}

}  // namespace kufunc
