#pragma once

#include <kufunc/engine/reduce/fold.hpp>

#include <cstdint>

namespace kufunc::detail {

/// How much code a fold compiles to. The built-in table has hundreds of folds, few of which repay
/// every specialised kernel.
enum class FoldBuild : std::uint8_t {
  tuned,
  /// As `tuned`, for a call that may have a mask.
  masked,
  /// Only the general kernels, unrolled less, which slows short rows, narrow types and `at`.
  compact,
  /// As `compact`, and the operation is compiled once instead of at each of its dozens of uses.
  out_of_line,
};

template <Fold F>
struct MaskedFold : F {
  static constexpr bool expects_mask = true;
};

template <Fold F>
struct CompactFold : F {
  static constexpr bool is_compact = true;
};

template <Fold F>
struct OutOfLineFold : CompactFold<F> {
  using Accumulator = F::Accumulator;

  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(const Accumulator& earlier,
                                                     const Accumulator& later) const {
    return combine(*this, earlier, later);
  }

 private:
  /// It takes values, so that the caller's can stay in registers.
  [[gnu::noinline]] KOKKOS_FUNCTION static Accumulator combine(F fold, Accumulator earlier,
                                                               Accumulator later) {
    return fold(earlier, later);
  }
};

template <FoldBuild build, Fold F>
auto built_as(const F& fold) {
  if constexpr (build == FoldBuild::tuned) {
    return fold;
  } else if constexpr (build == FoldBuild::masked) {
    return MaskedFold<F>{fold};
  } else if constexpr (build == FoldBuild::compact) {
    return CompactFold<F>{fold};
  } else {
    return OutOfLineFold<F>{{fold}};
  }
}

}  // namespace kufunc::detail
