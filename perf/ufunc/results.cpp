// Calls that take their result, or a temporary, from the pool.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

#include "support/arrays.hpp"

namespace kufunc::perf {
namespace {

/// The "plain" column is the same call with `out`.
template <int Bits>
void add_without_out(benchmark::State& state) {
  constexpr std::size_t size = std::size_t{1} << Bits;
  const auto a = random_array<Vector<float>>(size);
  const auto b = random_array<Vector<float>>(size);
  const Vector<float> expected("expected", size);
  const Space exec;
  compare(state, {.bytes = bytes_of(a, b, expected),
                  .kufunc = [&] { const auto c = add(exec, a, b); },
                  .plain = [&] { add(exec, a, b, out(expected)); },
                  .agree = [&] { return agree(Vector<float>(add(exec, a, b)), expected); },
                  .calls = Bits <= 20 ? 200 : 1});
}

struct NegateNext {
  Vector<float> from;
  Vector<float> to;
  KOKKOS_FUNCTION void operator()(std::size_t i) const { to(i) = -from(i + 1); }
};

/// `a[:-1] = -a[1:]`. The plain loop reads a copy, whose memory it keeps.
void shift_in_place(benchmark::State& state) {
  constexpr std::int64_t size = std::int64_t{1} << 26;
  const auto a = random_array<Vector<float>>(size);
  const Vector<float> expected("expected", size);
  const Vector<float> spare("spare", size);
  const Space exec;
  Kokkos::deep_copy(expected, a);
  const auto plain = [&] {
    Kokkos::deep_copy(exec, spare, expected);
    Kokkos::parallel_for("plain", Kokkos::RangePolicy<Space>(exec, 0, size - 1),
                         NegateNext{spare, expected});
  };
  compare(state,
          {.bytes = bytes_of(a, a),
           .kufunc = [&] { negative(exec, slice(a, 0, 1, size), out(slice(a, 0, 0, size - 1))); },
           .plain = plain,
           .agree = [&] { return agree(a, expected); }});
}

[[maybe_unused]] const bool result_cases = add_case("add without out, 2^10", add_without_out<10>) &&
                                           add_case("add without out, 2^20", add_without_out<20>) &&
                                           add_case("add without out, 2^26", add_without_out<26>) &&
                                           add_case("shift in place, 2^26", shift_in_place);

}  // namespace
}  // namespace kufunc::perf
