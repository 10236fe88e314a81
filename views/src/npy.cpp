#include <kufunc/backend/capture.hpp>
#include <kufunc/core/odometer.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/npy.hpp>
#include <kufunc/views/detail/npy_header.hpp>

#include <algorithm>
#include <cstring>
#include <deque>
#include <span>
#include <vector>

#include "file.hpp"

namespace kufunc {
namespace detail {
namespace {

using NpyArray = AnyView<Kokkos::HostSpace>;

/// The buffer's size is a multiple of every element size.
constexpr std::size_t chunk_size = std::size_t{1} << 20;

char kind_letter(DType dtype) {
  constexpr std::string_view by_kind = "buifcV";
  return by_kind[static_cast<std::size_t>(kind_of(dtype))];
}

DType dtype_in(const NpyHeader& header) {
  return *std::ranges::find_if(all_dtypes, [&](DType dtype) {
    return kind_letter(dtype) == header.kind && size_of(dtype) == header.element_size;
  });
}

/// Extends `bytes` to `size`, or to the end of the file. Memory grows only as data arrive.
void read_up_to(InputFile& file, std::string& bytes, std::size_t size) {
  while (bytes.size() < size) {
    const std::size_t old_size = bytes.size();
    const std::size_t wanted = std::min(chunk_size, size - old_size);
    bytes.resize(old_size + wanted);
    bytes.resize(old_size + file.read(bytes.data() + old_size, wanted));
    if (bytes.size() < old_size + wanted) break;
  }
}

template <std::size_t Width>
void reverse_each(std::span<std::byte> bytes) {
  for (std::size_t i = 0; i < bytes.size(); i += Width) {
    std::ranges::reverse(bytes.subspan(i).first<Width>());
  }
}

/// Turns a file's elements into valid objects of this machine.
void make_native(const NpyHeader& header, std::span<std::byte> bytes) {
  if (header.kind == 'b') {
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(byte != std::byte{0});
  }
  if (!header.swapped) return;
  const int width = header.kind == 'c' ? header.element_size / 2 : header.element_size;
  if (width == 2) reverse_each<2>(bytes);
  if (width == 4) reverse_each<4>(bytes);
  if (width == 8) reverse_each<8>(bytes);
}

NpyArray read_array(InputFile& file, const std::string& label) {
  std::string head;
  read_up_to(file, head, npy_prefix_size);
  read_up_to(file, head, npy_header_size(head));
  const NpyHeader header = parse_npy_header(head);
  const DType dtype = dtype_in(header);
  const std::size_t size = allocation_size(dtype, header.shape);
  const auto check_available = [&](std::uint64_t available) {
    if (available >= size) return;
    throw IoError(concat("it is truncated: shape ", header.shape, " of ", dtype, " needs ", size,
                         " bytes of data, and it has ", available));
  };

  // The header is believed only once the data are known to exist, so a pipe is read beforehand.
  const auto file_size = file.size();
  std::string piped;
  if (!file_size) read_up_to(file, piped, size);
  check_available(file_size ? *file_size - head.size() : piped.size());

  auto array = NpyArray::allocate(Kokkos::DefaultHostExecutionSpace{}, label, dtype, header.shape,
                                  header.order);
  if (file_size) check_available(file.read(array.data(), size));
  piped.copy(static_cast<char*>(array.data()), piped.size());
  make_native(header, {static_cast<std::byte*>(array.data()), size});
  return array;
}

/// Writes a non-empty array of rank 1 or more in row-major order, through a buffer of fixed size.
template <std::size_t ElementSize>
void write_gathered(OutputFile& file, const std::byte* data, const Shape& shape,
                    const Strides& strides) {
  constexpr auto element_size = static_cast<std::int64_t>(ElementSize);
  const int last = shape.rank() - 1;
  const std::int64_t length = *std::prev(shape.end());
  const std::int64_t step = *std::prev(strides.end());
  std::vector<std::byte> buffer(chunk_size);
  std::size_t used = 0;
  Odometer rows;
  for (int axis = last - 1; axis >= 0; --axis) rows.add_axis(shape[axis]);
  do {
    std::int64_t first = 0;
    for (int k = 0; k < last; ++k) first += rows[k] * strides[last - 1 - k];
    for (std::int64_t i = 0; i < length; ++i) {
      std::memcpy(&buffer[used], data + (first + i * step) * element_size, ElementSize);
      used = (used + ElementSize) % chunk_size;
      if (used == 0) file.write(buffer.data(), chunk_size);
    }
  } while (rows.advance() != Odometer::finished);
  file.write(buffer.data(), used);
}

void write_array(OutputFile& file, const NpyFile& array) {
  const auto& [path, data, dtype, shape, strides, descriptor] = array;
  // NumPy too prefers row-major order where both describe the array.
  const bool by_rows = is_dense_in(shape, strides, Order::row_major);
  const bool by_columns = !by_rows && is_dense_in(shape, strides, Order::column_major);
  const std::string head =
      format_npy_header({kind_letter(dtype), size_of(dtype), false,
                         by_columns ? Order::column_major : Order::row_major, shape});
  file.write(head.data(), head.size());
  if (by_rows || by_columns) return file.write(data, allocation_size(dtype, shape));
  visit_dtype(dtype, [&]<class T>(std::type_identity<T>) {
    write_gathered<sizeof(T)>(file, static_cast<const std::byte*>(array.data), array.shape,
                              array.strides);
  });
}

}  // namespace

void write_npy(std::span<const NpyFile> files, const WriteHooks& hooks) {
  for (const NpyFile& file : files) check_shape("save_npy", file.shape);
  refuse_any_capture("save_npy", "it waits for every instance; save after the graph has run");
  Kokkos::fence("kufunc::save_npy");
  std::deque<OutputFile> written;
  std::size_t i = 0;
  try {
    for (i = 0; i < files.size(); ++i) {
      const NpyFile& file = files[i];
      write_array(file.descriptor ? written.emplace_back(*file.descriptor)
                                  : written.emplace_back(file.path, hooks.before_temporary),
                  file);
      written.back().close();
    }
    if (hooks.before_renames != nullptr) hooks.before_renames();
    for (i = 0; i < files.size(); ++i) written[i].commit();
  } catch (const IoError& error) {
    throw IoError(
        concat("save_npy: cannot write \"", files[i].path.string(), "\": ", error.what()));
  }
}

}  // namespace detail

AnyView<Kokkos::HostSpace> load_npy(const std::filesystem::path& path) {
  try {
    detail::InputFile file(path);
    return detail::read_array(file, "kufunc::load_npy::" + path.filename().string());
  } catch (const std::exception& error) {  // a failed allocation too
    throw IoError(detail::concat("load_npy: cannot read \"", path.string(), "\": ", error.what()));
  }
}

}  // namespace kufunc
