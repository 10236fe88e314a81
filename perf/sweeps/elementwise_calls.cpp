#include "call_operands.hpp"

namespace kufunc::perf {
namespace {

struct Saturation {
  template <class T>
  KOKKOS_FUNCTION T operator()(T x) const {
    return T(6.1) * op::exp{}(T(17.3) * x / (x + T(237.3)));
  }
};

KUFUNC_CONSTANT auto saturation = vectorize("saturation", Saturation{});

}  // namespace

void call_elementwise(const CallOperands& operands) {
  switch (operands.drawn.operation) {
    case Operation::add:
      return operands.with_any<true>(
          [](const auto& x, const auto& y, const auto&... mask) { add(x, 1, out(y), mask...); });
    case Operation::exp:
      return operands.with_any<true>([](const auto& x, const auto& y, const auto&... mask) {
        kufunc::exp(x, out(y), mask...);
      });
    case Operation::power:
      return operands.with_any<true>([&](const auto& x, const auto& y, const auto&... mask) {
        power(x, operands.drawn.is_skewed ? 1.4 : 2, out(y), mask...);
      });
    default:
      return operands.with_typed<true, true>([](const auto& x, const auto& y, const auto&... mask) {
        saturation(x, out(y), mask...);
      });
  }
}

}  // namespace kufunc::perf
