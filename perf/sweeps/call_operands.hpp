#pragma once

#include <kufunc/kufunc.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "call_case.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {

/// The arrays of a CallCase.
struct CallOperands {
  explicit CallOperands(const CallCase& given);

  /// Calls `use(input, result, options...)` as the case says. It compiles the forms with a mask if
  /// `Masks`, and the lazy one if `Fuses`. `Result` is the result's type, if that is not the
  /// input's.
  template <bool Masks, bool Fuses, class Result = void, class Use>
  void with_typed(const Use& use) const {
    const auto with_type = [&]<class T>(T /*model*/) {
      const auto input = x.as<T, 3>();
      const auto output = result.as<std::conditional_t<std::is_void_v<Result>, T, Result>, 3>();
      if constexpr (Masks) {
        if (drawn.form == Form::masked) return use(input, output, where(mask));
      }
      if constexpr (Fuses) {
        if (drawn.form == Form::lazy) return use(lazy(input) * 2, output);
      }
      use(input, output);
    };
    drawn.dtype == DType::float32 ? with_type(0.F) : with_type(0.);
  }

  /// The same for an operation that also has loops for run-time types.
  template <bool Masks, class Use>
  void with_any(const Use& use) const {
    if (drawn.form < Form::run_time) return with_typed<Masks, true>(use);
    if constexpr (Masks) {
      if (drawn.form == Form::run_time_masked) return use(x, result, where(mask));
    }
    use(x, result);
  }

  const CallCase& drawn;
  AnyView<> x;
  AnyView<> result;
  StridedView<bool, 3> mask;
  Kokkos::View<std::int64_t*> indices;
  Kokkos::View<std::int64_t> kept{"kept"};
  std::size_t bytes = 0;  ///< that the call must read and write
};

// Each makes the call of a case of its kind.
void call_elementwise(const CallOperands& operands);
void call_reduction(const CallOperands& operands);
void call_other(const CallOperands& operands);

}  // namespace kufunc::perf
