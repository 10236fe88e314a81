#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/reduce/element_block.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <utility>

#include "../map/conversion_loop.hpp"
#include "../map/host/copy_plan.hpp"

namespace kufunc::detail {
namespace {

/// `Size` is an integral constant where that lets a copy be one move.
template <class Size>
void copy_rows_of(ElementBlock from, ElementBlock to, Size size) {
  const bool is_contiguous = from.element_step == size && to.element_step == size;
  for (std::int64_t row = 0; row < from.rows; ++row) {
    const std::byte* const source = &from.at<std::byte>(row, 0);
    std::byte* const target = &to.at<std::byte>(row, 0);
    if (is_contiguous) {
      std::memmove(target, source, static_cast<std::size_t>(from.elements * size));
      continue;
    }
    for (std::int64_t i = 0; i < from.elements; ++i) {
      std::memmove(target + i * to.element_step, source + i * from.element_step,
                   static_cast<std::size_t>(size));
    }
  }
}

void copy_rows(const ElementBlock& from, const ElementBlock& to, std::int64_t size) {
  with_size(size, [&](auto fixed) { copy_rows_of(from, to, fixed); });
}

/// Only contiguous conversions are compiled, so a strided side passes through a buffer.
void convert_rows(const ElementBlock& from, DType from_dtype, const ElementBlock& to,
                  DType to_dtype) {
  constexpr std::int64_t buffer_length = HostTuning::Map::converted_elements;
  constexpr std::int64_t max_size = size_of(DType::complex128);
  alignas(max_size) std::array<std::byte, buffer_length * max_size> gathered;
  alignas(max_size) std::array<std::byte, buffer_length * max_size> converted;

  const RunLoop loop = conversion_loop(from_dtype, to_dtype);
  const std::int64_t from_size = size_of(from_dtype);
  const std::int64_t to_size = size_of(to_dtype);
  const bool gathers = from.element_step != from_size;
  const bool scatters = to.element_step != to_size;
  const std::int64_t length = gathers || scatters ? buffer_length : from.elements;
  for (std::int64_t row = 0; row < from.rows; ++row) {
    for (std::int64_t first = 0; first < from.elements; first += length) {
      const std::int64_t count = std::min(length, from.elements - first);
      std::byte* const source = &from.at<std::byte>(row, first);
      std::byte* const target = &to.at<std::byte>(row, first);
      const std::array data{gathers ? gathered.data() : source,
                            scatters ? converted.data() : target};
      if (gathers)
        copy_rows({source, 0, from.element_step, 1, count}, {data[0], 0, from_size}, from_size);
      loop.function(loop.body, data.data(), nullptr, count);
      if (scatters)
        copy_rows({data[1], 0, to_size, 1, count}, {target, 0, to.element_step}, to_size);
    }
  }
}

ElementBlock transposed(const ElementBlock& block) {
  return {block.data, block.element_step, block.row_step, block.elements, block.rows};
}

}  // namespace

void convert_block(const ElementBlock& from, DType from_dtype, const ElementBlock& to,
                   DType to_dtype, std::int64_t size) {
  // The inner loop follows the source.
  const bool turns = from.rows > 1 &&
                     (from.elements == 1 || std::abs(from.row_step) < std::abs(from.element_step));
  ElementBlock source = turns ? transposed(from) : from;
  ElementBlock target = turns ? transposed(to) : to;
  // Rows that follow each other in both blocks are one long row.
  if (source.row_step == source.elements * source.element_step &&
      target.row_step == source.elements * target.element_step) {
    source.elements *= std::exchange(source.rows, 1);
  }
  if (source.elements < HostTuning::Map::min_loop_length && source.rows > source.elements) {
    source = transposed(source);
    target = transposed(target);
  }
  if (!is_builtin(from_dtype)) return copy_rows(source, target, size);
  if (from_dtype == to_dtype) return copy_rows(source, target, size_of(to_dtype));
  convert_rows(source, from_dtype, target, to_dtype);
}

}  // namespace kufunc::detail
