#include "call_operands.hpp"

namespace kufunc::perf {

void call_reduction(const CallOperands& operands) {
  const Shape& axes = operands.drawn.axes;
  switch (operands.drawn.operation) {
    case Operation::sum:
      return operands.with_any<true>([&](const auto& x, const auto& y, const auto&... mask) {
        sum(x, axis(axes), keepdims, out(y), mask...);
      });
    case Operation::max:
      return operands.with_any<true>([&](const auto& x, const auto& y, const auto&... mask) {
        kufunc::max(x, axis(axes), keepdims, initial(0), out(y), mask...);
      });
    case Operation::mean:
      return operands.with_typed<true, true>(
          [&](const auto& x, const auto& y, const auto&... mask) {
            mean(x, axis(axes), keepdims, out(y), mask...);
          });
    case Operation::var:
      return operands.with_typed<true, true>(
          [&](const auto& x, const auto& y, const auto&... mask) {
            var(x, axis(axes), keepdims, out(y), mask...);
          });
    default:
      return operands.with_typed<true, true, std::int64_t>(
          [&](const auto& x, const auto& y, const auto&... mask) {
            argmax(x, axis(axes), keepdims, out(y), mask...);
          });
  }
}

}  // namespace kufunc::perf
