#include "narrow_sum.hpp"

#include <array>

namespace kufunc::detail {
namespace {

template <class T>
struct NarrowSum {
  using Term = T;
  using Sum = std::conditional_t<sizeof(T) < 4, std::int32_t, std::int64_t>;
  using Result = Sum;
  static constexpr bool is_reorderable = true;

  Sum lift(Term term, std::int64_t /*place*/) const { return term; }
  Sum operator()(Sum earlier, Sum later) const { return earlier + later; }
  Result finish(Sum sum) const { return sum; }
};

template <class T>
void add_lines(const TermBlock& block, std::int64_t* sums) {
  using Adder = BlockAdder<NarrowSum<T>, StoredTerm<T>>;
  if constexpr (sizeof(T) == 4) {
    Adder::add({}, {}, &block, sums);
  } else {
    std::array<std::int32_t, 2048> narrow;  // as many as a tile has lines at most
    for (std::int64_t first = 0; first < block.lines; first += std::ssize(narrow)) {
      TermBlock part = block;
      part.data += first * block.line_step;
      part.lines = std::min(block.lines - first, std::ssize(narrow));
      Adder::add({}, {}, &part, narrow.data());
      std::copy_n(narrow.begin(), part.lines, sums + first);
    }
  }
}

}  // namespace

bool is_narrow_sum(const Reduction& reduction, const HostLoops& loops) {
  const DType stored = reduction.values.dtype;
  return loops.adds_64_bit_integers && !reduction.scans && !reduction.may_skip_terms() &&
         reduction.fused.body == nullptr &&
         (stored == DType::bool_ || (is_integer(stored) && size_of(stored) < 8));
}

void add_narrow(const TermBlock& block, DType dtype, std::byte* sums) {
  auto* const wide = reinterpret_cast<std::int64_t*>(sums);
  switch (dtype) {
    case DType::int8: return add_lines<std::int8_t>(block, wide);
    case DType::int16: return add_lines<std::int16_t>(block, wide);
    case DType::uint16: return add_lines<std::uint16_t>(block, wide);
    case DType::int32: return add_lines<std::int32_t>(block, wide);
    case DType::uint32: return add_lines<std::uint32_t>(block, wide);
    default: return add_lines<std::uint8_t>(block, wide);  // bool too
  }
}

}  // namespace kufunc::detail
