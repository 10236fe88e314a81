#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/map/run_map.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstdint>
#include <cstring>
#include <set>
#include <string>
#include <vector>

#include "bodies.hpp"
#include "support/problem.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using detail::ArrayRef;
using detail::Tuple;
using Steps = std::set<std::string>;

/// What the tests need to know of a body, so that the rest of them is compiled once.
struct Subject {
  std::vector<ElementType> inputs;
  std::vector<ElementType> outputs;
  bool takes_scalars = false;
  Reference reference;
  std::function<void(std::span<const ArrayRef>)> launch;
};

template <class B, class Inputs = B::Inputs, class Outputs = B::Outputs>
struct Describe;

template <class B, std::size_t... I, class... In, std::size_t... O, class... Out>
struct Describe<B, detail::IndexedTuple<std::index_sequence<I...>, In...>,
                detail::IndexedTuple<std::index_sequence<O...>, Out...>> {
  static void reference(std::byte* const* elements) {
    const typename B::Inputs inputs{{load<In>(elements[I])}...};
    if (!detail::is_selected(B{}, inputs)) return;
    const typename B::Outputs outputs = B{}(inputs);
    (store(elements[sizeof...(In) + O], detail::get<O>(outputs)), ...);
  }

  template <class Runner>
  static Subject subject() {
    return {element_types<In...>(), element_types<Out...>(), detail::TakesScalars<B>, reference,
            [](std::span<const ArrayRef> arrays) { Runner::run(B{}, arrays); }};
  }
};

template <class Runner, class... Bodies>
std::vector<Subject> describe() {
  return {Describe<Bodies>::template subject<Runner>()...};
}

/// Packets of 16, 8, 4 and 2 elements, and the types that have none.
template <class Runner>
std::vector<Subject> subjects() {
  using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
  return describe<Runner,  //
                  Mix<Tuple<uint8_t, uint8_t>, Tuple<uint8_t>>,
                  MaskedMix<Tuple<uint16_t, bool>, Tuple<uint16_t, uint8_t>>,
                  Mix<Tuple<uint32_t, Unaligned>, Tuple<Unaligned>, true>,
                  Mix<Tuple<uint64_t, uint8_t, uint32_t>, Tuple<uint32_t, uint64_t>>,
                  MaskedMix<Tuple<Wide, Odd, bool>, Tuple<Odd, Wide>>,  //
                  Mix<Tuple<>, Tuple<uint64_t>>>();
}

template <class Space>
struct OwnKernels {
  template <class B>
  static void run(const B& body, std::span<const ArrayRef> arrays) {
    const Space exec;
    detail::run<detail::KernelSpace<Space>>(&exec, "mix", body, arrays);
  }
};

/// Returns the strategies that ran.
template <class Memory>
Steps check_random_call(Random& random, const Subject& subject, const Shape& shape) {
  Problem problem =
      random_problem(random, shape, subject.inputs, subject.outputs, Sharing::same_elements);
  const bool has_scalar = subject.takes_scalars && random.one_in(4);
  if (has_scalar) problem.arrays[0].shape = problem.arrays[0].strides = {};
  INFO(to_string(problem) << (has_scalar ? "\nthe first is a scalar" : ""));

  const Arena<Memory> arena(problem);
  std::vector<ArrayRef> arrays;
  arrays.reserve(problem.arrays.size());
  for (const Placement& array : problem.arrays) {
    arrays.push_back(
        detail::make_array_ref(arena.data(array), array.type.size, array.shape, array.strides));
  }
  if (has_scalar) {
    arrays[0].data = problem.memory.data() + problem.arrays[0].offset();
    arrays[0].is_scalar = true;
  }

  const Events events = record([&] { subject.launch(arrays); });
  REQUIRE(arena.first_difference(expected_memory(problem, subject.reference)) == -1);
  return kernel_steps(events, "mix");
}

template <class Memory>
void check_random_calls(const std::vector<Subject>& all, const Steps& strategies) {
  Steps reached;
  const bool ran_all = for_each_seed(1500, [&](Random& random) {
    const Subject& subject = random.pick(all);
    reached.merge(check_random_call<Memory>(random, subject, random_shape(random)));
  });
  if (ran_all) CHECK(reached == strategies);
}

const Steps host_strategies{"rows", "buffered", "blocked"};
const Steps device_strategies{"packets", "strided", "tiles"};

TEMPLATE_LIST_TEST_CASE("every strategy agrees with a naive loop", "[property]", ExecutionSpaces) {
  check_random_calls<typename TestType::memory_space>(
      subjects<OwnKernels<TestType>>(), is_host<TestType> ? host_strategies : device_strategies);
}

/// One long axis, and up to three short ones.
Shape thin_shape(Random& random, std::int64_t min_elements) {
  Shape shape = Shape::filled(static_cast<int>(random.between(1, 4)), 1);
  for (std::int64_t& extent : shape) extent = random.between(2, 19);
  shape[static_cast<int>(random.between(0, shape.rank() - 1))] *=
      min_elements / element_count(shape) + 1;
  return shape;
}

TEMPLATE_LIST_TEST_CASE("large calls with thin axes agree with a naive loop", "[property]",
                        ExecutionSpaces) {
  const std::vector<Subject> all = subjects<OwnKernels<TestType>>();
  for_each_seed(100, [&](Random& random) {
    const Shape shape = thin_shape(random, detail::HostTuning::Map::min_elements_to_reorder);
    check_random_call<typename TestType::memory_space>(random, random.pick(all), shape);
  });
}

TEST_CASE("compact kernels agree with a naive loop, with and without transposing", "[property]") {
  using Space = Kokkos::DefaultExecutionSpace;
  const std::vector<Subject> all = subjects<DeviceKernels<Space, detail::Kernels::compact>>();
  bool has_transposed = false;
  const bool ran_all = for_each_seed(200, [&](Random& random) {
    const Shape shape = random.one_in(4)
                            ? thin_shape(random, detail::DeviceTuning::Map::min_transposed_elements)
                            : random_shape(random);
    for (const std::string& step :
         check_random_call<Space::memory_space>(random, random.pick(all), shape))
      has_transposed = has_transposed || step.starts_with("transpose");
  });
  if (ran_all) CHECK(has_transposed);
}

TEST_CASE("the device's kernels agree with a naive loop on the host", "[property]") {
  check_random_calls<Kokkos::HostSpace>(
      subjects<DeviceKernels<Kokkos::DefaultHostExecutionSpace>>(), device_strategies);
}

TEMPLATE_LIST_TEST_CASE("elements of any size and alignment are copied", "[property]",
                        ExecutionSpaces) {
  const TestType exec;
  for_each_seed(300, [&](Random& random) {
    const std::int64_t alignment = std::int64_t{1} << random.between(0, 4);
    const ElementType type{alignment * random.between(1, 3), alignment, DType::user};
    const auto reference = [&](std::byte* const* elements) {
      std::memcpy(elements[1], elements[0], static_cast<std::size_t>(type.size));
    };
    const auto launch = [&](std::span<const ArrayRef> arrays) {
      detail::copy_elements(&exec, "copy", arrays[0], arrays[1]);
    };
    check_random_call<typename TestType::memory_space>(
        random, {{type}, {type}, true, reference, launch}, random_shape(random));
  });
}

}  // namespace
}  // namespace kufunc::test
