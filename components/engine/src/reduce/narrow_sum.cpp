#include "narrow_sum.hpp"

#include <kufunc/backend/tuning/host_tuning.hpp>

#include <array>

KUFUNC_BEGIN_VECTOR_LOOPS

namespace kufunc::detail {
namespace {

template <class T>
void add_rows(const ElementBlock& block, std::int64_t* sums) {
  if constexpr (sizeof(T) == 4) {
    BlockFolder<SumFold<T, std::int64_t>, CopyElement<T>>::add({}, {}, &block, sums);
  } else {
    // HostTiling gives a block of 64-bit sums at most this many rows.
    std::array<std::int32_t, HostTuning::Reduce::cached_bytes / sizeof(*sums)> narrow;
    BlockFolder<SumFold<T, std::int32_t>, CopyElement<T>>::add({}, {}, &block, narrow.data());
    std::copy_n(narrow.begin(), block.rows, sums);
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

KUFUNC_END_VECTOR_LOOPS
