#pragma once

#include <Kokkos_Core.hpp>

namespace kufunc::detail {

/// Adds a block's sum to the total, and leaves in `block` what that addition rounded away.
KOKKOS_FORCEINLINE_FUNCTION void carry(double& total, double& block) {
  const double sum = total + block;
  block = Kokkos::isfinite(sum) ? block - (sum - total) : 0;
  total = sum;
}

KOKKOS_FORCEINLINE_FUNCTION void carry(Kokkos::complex<double>& total,
                                       Kokkos::complex<double>& block) {
  carry(total.real(), block.real());
  carry(total.imag(), block.imag());
}

/// Calls `add_block(sum, start, stop)` on consecutive parts of a range, and adds their sums with
/// Kahan's compensation. The error is that of one block, however long the range is.
template <class Sum, class Index, class AddBlock>
KOKKOS_FORCEINLINE_FUNCTION Sum blocked_sum(Index first, Index end, Index block_length,
                                            const AddBlock& add_block) {
  Sum total{};
  Sum block{};
  for (Index start = first;; start += block_length) {
    const bool is_last = end - start <= block_length;
    add_block(block, start, is_last ? end : start + block_length);
    if (is_last) return total += block;
    carry(total, block);
  }
}

/// The sum of `term(i)`, for i from `first` up to `end`, with the error of a sum of 64 terms.
template <class Term>
KOKKOS_FORCEINLINE_FUNCTION auto sum_of(int first, int end, const Term& term) {
  using Sum = decltype(term(first));
  constexpr int block_length = 64;
  const auto add_block = [&](Sum& sum, int start, int stop) {
    for (int i = start; i < stop; ++i) sum += term(i);
  };
  if (end - first > block_length) return blocked_sum<Sum>(first, end, block_length, add_block);
  Sum sum{};
  add_block(sum, first, end);
  return sum;
}

}  // namespace kufunc::detail
