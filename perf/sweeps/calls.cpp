// Random calls, from the seed in KUFUNC_BENCH_SEED on. The tests check such calls' results.
#include <array>

#include "../../tests/support/random.hpp"
#include "call_operands.hpp"
#include "support/arrays.hpp"

namespace kufunc::perf {
namespace {

AnyView<> padded_array(DType dtype, Shape shape, Order order, std::int64_t padding) {
  // The lines lie along the fastest axis that has more than one element.
  int axis = order == Order::row_major ? 2 : 0;
  for (int tries = 0; tries < 2 && shape[axis] == 1; ++tries)
    axis += order == Order::row_major ? -1 : 1;
  const std::int64_t length = shape[axis];
  shape[axis] += padding;
  const auto whole = AnyView<>::allocate(Space{}, "operand", dtype, shape, order);
  const auto values = random_array<Vector<float>>(static_cast<std::size_t>(whole.size()));
  into(values) = abs.lazy(values) / 16 + 1;
  copy(values, out(AnyView<>(whole.data(), dtype, {whole.size()}, {1})), casting::unsafe);
  return slice(whole, axis, 0, length);
}

DType result_dtype(const CallCase& drawn) {
  using enum Operation;
  const bool adds =
      drawn.operation == sum || drawn.operation == scan || drawn.operation == reduceat;
  return drawn.operation == argmax || (adds && detail::is_integer(drawn.dtype)) ? DType::int64
                                                                                : drawn.dtype;
}

}  // namespace

CallOperands::CallOperands(const CallCase& given) : drawn(given) {
  using enum Operation;
  const Operation operation = drawn.operation;
  indices = to_device(indices_for(drawn));
  Shape input = drawn.shape;
  Shape output = drawn.shape;
  if (operation >= sum && operation <= argmax) {
    for (const std::int64_t axis : drawn.axes) output[static_cast<int>(axis)] = 1;
  }
  if (operation == reduceat) output[static_cast<int>(drawn.axes[0])] = std::ssize(indices);
  if (operation >= add_at && operation <= users_at) output[0] = drawn.spread;
  if (operation == take) input[0] = drawn.spread;
  x = padded_array(drawn.dtype, input, drawn.order, drawn.padding);
  result = padded_array(result_dtype(drawn), output, drawn.order, 0);

  const bool has_mask = drawn.form == Form::masked || drawn.form == Form::run_time_masked;
  Shape flags = has_mask ? input : Shape{1, 1, 1};
  if (operation == compress) flags[0] = input[static_cast<int>(drawn.axes[0])];
  mask = AnyView<>::allocate(Space{}, "mask", DType::bool_, flags, drawn.order).as<bool, 3>();
  const Kokkos::View<bool*> in_memory(mask.data(), mask.size());
  const auto positions = arange(mask.size());
  // A draw could keep all or none of a short axis, and the yardstick assumes half.
  if (operation == compress && mask.size() < 100 * drawn.mask_run) {
    into(in_memory) = remainder.lazy(positions, 2) == 0;
  } else {
    into(in_memory) =
        random::uniform<float>(random::Key(1), floor_divide.lazy(positions, drawn.mask_run)) < 0.5;
  }

  const std::int64_t written = result.size() * size_of(result.dtype());
  bytes = static_cast<std::size_t>(x.size() * size_of(x.dtype()) +
                                   (operation == compress ? written / 2 : written)) +
          bytes_of(mask, indices);
}

namespace {

void run_call(benchmark::State& state, const CallCase& drawn) {
  const CallOperands operands(drawn);
  auto* call = call_other;
  if (drawn.operation <= Operation::argmax) call = call_reduction;
  if (drawn.operation < Operation::sum) call = call_elementwise;
  state.SetLabel(drawn.kind);
  compare(state,
          {.bytes = operands.bytes, .kufunc = [&] { call(operands); }, .times_plain = false});
}

bool add_random_calls() {
  constexpr std::uint64_t cases = 200;
  // An input is several times the last-level cache, or the copy would not be bound by memory.
  constexpr std::int64_t bytes = on_host ? 128 << 20 : 256 << 20;
  const std::uint64_t first = test::from_environment("KUFUNC_BENCH_SEED", 1);
  for (std::uint64_t seed = first; seed != first + cases; ++seed) {
    const CallCase drawn = draw_call(seed, bytes);
    add_case(
        "sweep: call " + std::to_string(seed) + ", " + drawn.description,
        [=](benchmark::State& state) { run_call(state, drawn); }, few_rounds);
  }
  return true;
}

[[maybe_unused]] const bool call_cases = add_random_calls();

}  // namespace
}  // namespace kufunc::perf
