#include "narrow_sum.hpp"

#include <array>

namespace kufunc::detail {
namespace {

template <class T>
struct NarrowSum {
  using Element = T;
  using Accumulator = std::conditional_t<sizeof(T) < 4, std::int32_t, std::int64_t>;
  using Result = Accumulator;
  static constexpr bool is_reorderable = true;

  Accumulator map(Element element, std::int64_t /*index*/) const { return element; }
  Accumulator operator()(Accumulator earlier, Accumulator later) const { return earlier + later; }
  Result finish(Accumulator acc) const { return acc; }
};

template <class T>
void add_rows(const ElementBlock& block, std::int64_t* sums) {
  using Folder = BlockFolder<NarrowSum<T>, StoredElement<T>>;
  if constexpr (sizeof(T) == 4) {
    Folder::add({}, {}, &block, sums);
  } else {
    // A tile of 64-bit sums has at most this many rows.
    std::array<std::int32_t, HostReduceTuning::cached_bytes / 8> narrow;
    for (std::int64_t first = 0; first < block.rows; first += std::ssize(narrow)) {
      ElementBlock some = block;
      some.data += first * block.row_step;
      some.rows = std::min(block.rows - first, std::ssize(narrow));
      Folder::add({}, {}, &some, narrow.data());
      std::copy_n(narrow.begin(), some.rows, sums + first);
    }
  }
}

}  // namespace

bool is_narrow_sum(const Reduction& reduction, const HostLoops& loops) {
  const DType stored = reduction.values.dtype;
  return loops.adds_64_bit_integers && !reduction.is_scan && !reduction.may_skip_elements() &&
         reduction.fused.body == nullptr &&
         (stored == DType::bool_ || (is_integer(stored) && size_of(stored) < 8));
}

void add_narrow(const ElementBlock& block, DType dtype, std::byte* sums) {
  auto* const wide = reinterpret_cast<std::int64_t*>(sums);
  switch (dtype) {
    case DType::int8: return add_rows<std::int8_t>(block, wide);
    case DType::int16: return add_rows<std::int16_t>(block, wide);
    case DType::uint16: return add_rows<std::uint16_t>(block, wide);
    case DType::int32: return add_rows<std::int32_t>(block, wide);
    case DType::uint32: return add_rows<std::uint32_t>(block, wide);
    default: return add_rows<std::uint8_t>(block, wide);  // bool too
  }
}

}  // namespace kufunc::detail
