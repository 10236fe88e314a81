#pragma once

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/problem.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"

// A random call of a method, whose arrays all lie in one block of memory. Values are small whole
// numbers, so every order of summation gives the same bits, and double holds them exactly.
namespace kufunc::test {

template <class T>
const T& present(const std::optional<T>& value) {
  if (!value) throw std::logic_error("Scene: a value is missing");
  return *value;
}

/// An array of the scene, or else a weak scalar.
struct TestOperand {
  std::optional<Placement> array;
  std::int64_t scalar = 0;
};

struct Scene {
  Scene(Random& source, Subject ufunc) : random(source), subject(ufunc) {}

  /// Adds an array of values from `least` to `most`.
  TestOperand new_array(DType dtype, const Layout& layout, std::int64_t least, std::int64_t most) {
    const auto size = static_cast<std::int64_t>(size_of(dtype));
    const std::int64_t start = (std::ssize(problem.memory) / 64 + 1) * 64;
    const Placement array{layout, {size, size, dtype}, start + random.between(0, 3) * size};
    problem.arrays.push_back(array);
    problem.memory.resize(static_cast<std::size_t>(array.end() + 64), std::byte{0x5A});
    for (std::int64_t at = array.start; at < array.end(); at += size)
      write(dtype, problem.memory.data() + at, static_cast<double>(random.between(least, most)));
    return {array};
  }

  Layout whole(const Shape& shape) {
    return random_layout(random, shape, random_axis_order(random, shape.rank()));
  }
  Layout broadcast(const Shape& shape) {
    return random_stretched_layout(random, shape, random_axis_order(random, shape.rank()));
  }
  Layout maybe_broadcast(const Shape& shape) {
    return random.one_in(3) ? broadcast(shape) : whole(shape);
  }

  DType input_dtype() {
    return random.one_in(3) ? random.pick(std::array{DType::int8, DType::int16})
                            : loop_dtype(subject);
  }
  DType output_dtype() { return random.one_in(4) ? DType::float64 : loop_dtype(subject); }

  /// The values, broadcast to `shape`, in row-major order.
  Doubles values(const TestOperand& given, const Shape& shape) const {
    if (!given.array) return repeated(element_count(shape), static_cast<double>(given.scalar));
    Doubles result;
    for (const std::int64_t at : addresses(*given.array, shape))
      result.push_back(read(given.array->type.dtype, problem.memory.data() + at));
    return result;
  }

  void expect(const TestOperand& output, const Doubles& results) {
    expected = problem.memory;
    const Placement& array = present(output.array);
    const Longs offsets = addresses(array, array.shape);
    if (offsets.size() != results.size()) throw std::logic_error("Scene: wrong number of results");
    for (std::size_t i = 0; i < offsets.size(); ++i)
      write(array.type.dtype, expected.data() + offsets[i], results[i]);
  }

  Random& random;
  Subject subject;
  Problem problem;
  Bytes expected;
  detail::Method method = detail::Method::reduce;
  std::vector<TestOperand> inputs;
  std::optional<TestOperand> out;
  std::optional<TestOperand> mask;
  std::optional<TestOperand> initial;
  Options options;  ///< those that name no operand

 private:
  static Longs addresses(const Placement& array, const Shape& shape) {
    Strides strides = Strides::filled(shape.rank() - array.shape.rank(), 0);
    for (int axis = 0; axis < array.shape.rank(); ++axis)
      strides.push_back(array.shape[axis] == 1 ? 0 : array.strides[axis] * array.type.size);
    Longs result = element_offsets(shape, strides);
    for (std::int64_t& at : result) at += array.offset();
    return result;
  }

  static double read(DType dtype, const std::byte* from) {
    return visit_dtype(dtype, [&]<class T>(std::type_identity<T>) {
      if constexpr (std::is_arithmetic_v<T>) {
        return static_cast<double>(load<T>(from));
      } else {
        return 0.0;
      }
    });
  }
  /// Integers wrap.
  static void write(DType dtype, std::byte* to, double whole_number) {
    const auto value = static_cast<std::int64_t>(whole_number);
    visit_dtype(dtype, [&]<class T>(std::type_identity<T>) {
      if constexpr (std::is_arithmetic_v<T>) store(to, static_cast<T>(value));
    });
  }
};

using Steps = std::set<std::string>;

/// Makes the call on a copy of the scene in `Memory`, and checks every byte of it.
template <class Memory, class Space>
void perform(const Scene& scene, const AnyUfunc<Space>& ufunc) {
  const Arena<Memory> arena(scene.problem);
  const auto operand = [&](const TestOperand& given) -> AnyOperand {
    if (!given.array) return given.scalar;
    const Placement& array = *given.array;
    return AnyView<Memory>(arena.data(array), array.type.dtype, array.shape, array.strides);
  };
  std::vector<AnyOperand> inputs;
  inputs.reserve(scene.inputs.size());
  for (const TestOperand& input : scene.inputs) inputs.push_back(operand(input));
  Options options = scene.options;
  options.dtype = loop_dtype(scene.subject);
  if (scene.out) options.out = {operand(*scene.out)};
  if (scene.mask) options.where = operand(*scene.mask);
  if (scene.initial) options.initial = operand(*scene.initial);

  if (scene.method == detail::Method::reduce) ufunc.reduce(inputs, options);
  if (scene.method == detail::Method::accumulate) ufunc.accumulate(inputs, options);
  if (scene.method == detail::Method::reduceat) ufunc.reduceat(inputs, options);
  if (scene.method == detail::Method::at) ufunc.at(inputs, options);
  REQUIRE(arena.first_difference(scene.expected) == -1);
}

/// Checks random scenes on a host's kernels and a device's. Among them the device's must reach
/// each of `steps`.
template <class Space>
void check_scenes(std::uint64_t cases, const std::vector<Subject>& subjects,
                  const std::string& method, const Steps& steps,
                  const std::function<void(Scene&)>& build) {
  Steps seen;
  const bool is_full = for_each_seed(cases, [&](Random& random) {
    Scene scene(random, random.pick(subjects));
    build(scene);
    const bool is_remote = random.one_in(8);
    for (const Kernels kernels : {Kernels::usual, Kernels::of_device}) {
      if (!is_host<Space> && kernels == Kernels::usual) continue;
      const auto ufunc = subject_on<Space>(scene.subject, kernels);
      const Shape axes = scene.options.axis.value_or(Shape{});
      INFO(ufunc.name() << detail::concat(" along ", axes, " of ") << to_string(scene.problem));
      CAPTURE(kernels, is_remote);
      const Events events = record([&] {
        if (is_remote) return perform<RemoteMemory<Space>>(scene, ufunc);
        perform<typename Space::memory_space>(scene, ufunc);
      });
      if (kernels == Kernels::of_device) seen.merge(kernel_steps(events, ufunc.name() + method));
    }
  });
  if (!is_full) return;
  for (const std::string& step : steps) {
    CAPTURE(step);
    CHECK(seen.contains(step));
  }
}

}  // namespace kufunc::test
