#include "call_operands.hpp"

namespace kufunc::perf {
namespace {

struct Larger {
  template <class T>
  KOKKOS_FUNCTION T operator()(T a, T b) const {
    return a < b ? b : a;
  }
};

struct Normalise {
  template <class X, class Y>
  KOKKOS_FUNCTION void operator()(X x, Y y) const {
    typename Y::value_type total = 0;
    for (std::size_t i = 0; i < x.extent(0); ++i) total += x(i);
    for (std::size_t i = 0; i < x.extent(0); ++i) y(i) = x(i) * (1 / total);
  }
};

struct Softmax {
  template <class Team, class X, class Y>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, Y y) const {
    typename Y::value_type total = 0;
    kufunc::exp(team, x, out(y));
    team.team_barrier();
    sum(team, y, out(total));
    team.team_barrier();
    divide(team, y, total, out(y));
  }
};

using Single = void(float, float&);
using Double = void(double, double&);
KUFUNC_CONSTANT auto larger = vectorize("larger", Larger{}).reorderable();
KUFUNC_CONSTANT auto normalise = guvectorize<"(n)->(n)", Single, Double>("normalise", Normalise{});
KUFUNC_CONSTANT auto softmax = team_guvectorize<"(n)->(n)", Single, Double>("softmax", Softmax{});

}  // namespace

void call_other(const CallOperands& operands) {
  const std::int64_t along = operands.drawn.axes.rank() > 0 ? operands.drawn.axes[0] : 0;
  const auto& indices = operands.indices;
  const auto typed = [&](const auto& use) { operands.with_typed<false, false>(use); };
  switch (operands.drawn.operation) {
    case Operation::scan:
      return operands.with_any<false>(
          [&](const auto& x, const auto& y) { add.accumulate(x, axis(along), out(y)); });
    case Operation::reduceat:
      return operands.with_any<false>(
          [&](const auto& x, const auto& y) { add.reduceat(x, indices, axis(along), out(y)); });
    case Operation::add_at:
      return operands.with_any<false>([&](const auto& x, const auto& y) { add.at(y, indices, x); });
    case Operation::maximum_at:
      if (operands.drawn.form == Form::run_time)
        return maximum.at(operands.result, indices, operands.x);
      return typed([&](const auto& x, const auto& y) { maximum.at(y, indices, x); });
    case Operation::users_at:
      return typed([&](const auto& x, const auto& y) { larger.at(y, indices, x); });
    case Operation::take:
      return typed([&](const auto& x, const auto& y) { into(y) = take(x, indices, 0); });
    case Operation::compress:
      return typed([&](const auto& x, const auto& y) {
        compress(subview(operands.mask, Kokkos::ALL, 0, 0), x, axis(along), out(y),
                 count(operands.kept));
      });
    case Operation::thread_gufunc:
      return typed([](const auto& x, const auto& y) { normalise(x, out(y)); });
    default: return typed([](const auto& x, const auto& y) { softmax(x, out(y)); });
  }
}

}  // namespace kufunc::perf
