#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "support/problem.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using Steps = std::set<std::string>;
using Complex = Kokkos::complex<double>;

struct Butterfly {
  template <class T>
  KOKKOS_FUNCTION void operator()(T a, T b, T& difference, T& sum) const {
    difference = static_cast<T>(a - b);
    sum = static_cast<T>(a + b);
  }
};

template <class T>
using ButterflyLoop = void(T, T, T&, T&);
using ButterflyLoops = detail::TypeList<ButterflyLoop<std::uint8_t>, ButterflyLoop<float16>,
                                        ButterflyLoop<float>, ButterflyLoop<Complex>>;
constexpr std::array loop_dtypes{DType::uint8, DType::float16, DType::float32, DType::complex128};
constexpr Ufunc<Butterfly, ButterflyLoops> butterfly(detail::Name("random"), {});

struct Colour {
  std::uint16_t red, green, blue;
};

struct Tint {
  KOKKOS_FUNCTION Colour operator()(Colour c, std::uint16_t by) const {
    return {c.green, static_cast<std::uint16_t>(c.blue + by), c.red};
  }
};

constexpr auto tint = vectorize<Colour(Colour, std::uint16_t)>("random", Tint{});

/// A type of odd size has no packets.
template <class Space>
void check_reached_every_strategy(const Steps& reached, bool has_packets = true) {
  for (const auto* strategy : is_host<Space> ? std::array{"rows", "buffered", "blocked"}
                                             : std::array{"packets", "strided", "tiles"}) {
    CAPTURE(strategy);
    CHECK(reached.contains(strategy) == (has_packets || strategy != std::string_view("packets")));
  }
}

/// A problem in memory, and its arrays as operands.
template <class Memory>
struct Operands {
  explicit Operands(const Problem& described) : problem(described), arena(described) {}

  AnyView<Memory> any(std::size_t i) const {
    const Placement& array = problem.arrays[i];
    return AnyView<Memory>(arena.data(array), array.type.dtype, array.shape, array.strides);
  }

  /// Padded to the highest rank, so that one instantiation serves all.
  template <class T>
  StridedView<T, max_rank, Memory> typed(std::size_t i) const {
    const Placement& array = problem.arrays[i];
    Kokkos::Array<std::int64_t, max_rank> extents{1, 1, 1, 1, 1, 1, 1, 1};
    Kokkos::Array<std::int64_t, max_rank> strides{};
    std::ranges::copy(array.shape, extents.data() + (max_rank - array.shape.rank()));
    std::ranges::copy(array.strides, strides.data() + (max_rank - array.shape.rank()));
    return {static_cast<T*>(arena.data(array)), extents, strides};
  }

  const Problem& problem;
  Arena<Memory> arena;
};

template <class Space>
using OperandsIn = Operands<typename Space::memory_space>;

template <class Space, class Call>
void check_typed_calls(const std::vector<ElementType>& inputs,
                       const std::vector<ElementType>& outputs, const Reference& reference,
                       const Call& call) {
  Steps reached;
  const bool ran_all = for_each_seed(400, [&](Random& random) {
    const Problem problem =
        random_problem(random, random_shape(random), inputs, outputs, Sharing::any);
    INFO(to_string(problem));
    const OperandsIn<Space> operands(problem);
    reached.merge(kernel_steps(record([&] { call(operands); }), "random"));
    REQUIRE(operands.arena.first_difference(expected_memory(problem, reference)) == -1);
  });
  if (ran_all)
    check_reached_every_strategy<Space>(
        reached, std::has_single_bit(static_cast<std::size_t>(outputs[0].size)));
}

TEMPLATE_LIST_TEST_CASE("random typed calls convert in and out", "[property]", ExecutionSpaces) {
  check_typed_calls<TestType>(
      element_types<std::int8_t, float>(), element_types<float, double>(),
      [](std::byte* const* at) {
        const auto a = static_cast<float>(load<std::int8_t>(at[0]));
        store<float>(at[2], a - load<float>(at[1]));
        store<double>(at[3], a + load<float>(at[1]));
      },
      [](const OperandsIn<TestType>& x) {
        butterfly(TestType{}, x.template typed<const std::int8_t>(0), x.template typed<float>(1),
                  out(x.template typed<float>(2), x.template typed<double>(3)));
      });
}

TEMPLATE_LIST_TEST_CASE("random masked calls on a user's type", "[property]", ExecutionSpaces) {
  check_typed_calls<TestType>(
      element_types<Colour, std::uint8_t, bool>(), element_types<Colour>(),
      [](std::byte* const* at) {
        if (load<bool>(at[2])) store(at[3], Tint{}(load<Colour>(at[0]), load<std::uint8_t>(at[1])));
      },
      [](const OperandsIn<TestType>& x) {
        tint(TestType{}, x.template typed<Colour>(0), x.template typed<std::uint8_t>(1),
             where(x.template typed<bool>(2)), out(x.template typed<Colour>(3)));
      });
}

using Cast = void (*)(const std::byte* from, std::byte* to);

template <class From, class To>
void cast_element(const std::byte* from, std::byte* to) {
  store(to, detail::convert<To>(load<From>(from)));
}

template <class From, class... To>
constexpr std::array<Cast, sizeof...(To)> casts_from{cast_element<From, To>...};

template <class... Ts>
Cast find_cast(DType from, DType to, std::tuple<Ts...> /*types*/) {
  const std::array table{casts_from<Ts, Ts...>...};
  return table[static_cast<std::size_t>(from)][static_cast<std::size_t>(to)];
}

Cast cast(DType from, DType to) { return find_cast(from, to, detail::BuiltinTypes{}); }

/// Half of the time all are one of `usual`, so that nothing is converted.
Problem random_erased_problem(Random& random, std::size_t arity, bool masked,
                              std::span<const DType> usual) {
  const DType common = random.pick(usual);
  const bool mixed = random.one_in(2);
  std::vector<ElementType> inputs(arity);
  std::vector<ElementType> outputs(arity);
  for (auto* types : {&inputs, &outputs}) {
    for (ElementType& type : *types) {
      const DType dtype = mixed && !random.one_in(3) ? random.pick(all_dtypes) : common;
      type = {size_of(dtype), size_of(dtype), dtype};
    }
  }
  if (masked) inputs.push_back(element_type<bool>);
  return random_problem(random, random_shape(random), inputs, outputs, Sharing::any);
}

template <class T>
void butterfly_element(std::byte* values) {
  T difference{};
  T sum{};
  Butterfly{}(load<T>(values), load<T>(values + 16), difference, sum);
  store(values, difference);
  store(values + 16, sum);
}

Reference butterfly_reference(const Problem& problem) {
  const auto dtype_at = [&](std::size_t i) { return problem.arrays[i].type.dtype; };
  std::size_t loop = 0;
  while (!can_cast(dtype_at(0), loop_dtypes[loop]) || !can_cast(dtype_at(1), loop_dtypes[loop])) {
    ++loop;
  }
  const DType own = loop_dtypes[loop];
  const std::size_t results = problem.input_count;
  const auto compute = std::array{butterfly_element<std::uint8_t>, butterfly_element<float16>,
                                  butterfly_element<float>, butterfly_element<Complex>}[loop];
  const std::array casts{cast(dtype_at(0), own), cast(dtype_at(1), own),
                         cast(own, dtype_at(results)), cast(own, dtype_at(results + 1))};
  return [=](std::byte* const* at) {
    if (results == 3 && !load<bool>(at[2])) return;
    std::array<std::byte, 32> values{};
    for (std::size_t i = 0; i < 2; ++i) casts[i](at[i], &values[16 * i]);
    compute(values.data());
    for (std::size_t i = 0; i < 2; ++i) casts[2 + i](&values[16 * i], at[results + i]);
  };
}

Reference copy_reference(const Problem& problem) {
  const std::size_t result = problem.input_count;
  const Cast convert = cast(problem.arrays[0].type.dtype, problem.arrays[result].type.dtype);
  return [=](std::byte* const* at) {
    if (result == 1 || load<bool>(at[1])) convert(at[0], at[result]);
  };
}

TEMPLATE_LIST_TEST_CASE("random calls on AnyViews", "[property]", ExecutionSpaces) {
  const TestType exec;
  Steps reached;
  const bool ran_all = for_each_seed(1000, [&](Random& random) {
    const bool masked = random.one_in(3);
    const Problem problem = random_erased_problem(random, 2, masked, loop_dtypes);
    INFO(to_string(problem));
    const OperandsIn<TestType> x(problem);
    const Events events = record([&] {
      if (masked) {
        butterfly(exec, x.any(0), x.any(1), where(x.any(2)), out(x.any(3), x.any(4)),
                  casting::unsafe);
      } else {
        butterfly(exec, x.any(0), x.any(1), out(x.any(2), x.any(3)), casting::unsafe);
      }
    });
    reached.merge(kernel_steps(events, "random"));
    REQUIRE(x.arena.first_difference(expected_memory(problem, butterfly_reference(problem))) == -1);
  });
  if (ran_all) check_reached_every_strategy<TestType>(reached);
}

template <class... Loops>
detail::LoopSet<Loops...> loop_set(detail::TypeList<Loops...> /*listed*/) {
  return {};
}

/// Runs a problem with a random choice of its arrays in far memory. Without a device that memory is
/// the host's too, and they are only said to be out of reach.
template <class Space, class Functor, class Listed>
void check_staged_call(Random& random, const Problem& problem, const Reference& reference) {
  using Loops = decltype(loop_set(Listed{}));
  const std::uint64_t far_arrays = random.bits() % (std::uint64_t{1} << problem.arrays.size());
  INFO(to_string(problem) << "\nbits of the far arrays: " << far_arrays);
  const OperandsIn<Space> near(problem);
  const Operands<RemoteMemory<Space>> far(problem);
  std::vector<AnyView<typename Space::memory_space>> near_views;
  std::vector<AnyView<RemoteMemory<Space>>> far_views;
  for (std::size_t i = 0; i < problem.arrays.size(); ++i) {
    near_views.push_back(near.any(i));
    far_views.push_back(far.any(i));
  }

  const Space exec;
  detail::Frame<5> frame("random", &exec, {.given = {}, .casting = Casting::unsafe});
  if (problem.input_count > Loops::input_count) frame.options.given.add(detail::Option::where);
  for (std::size_t i = 0; i < problem.arrays.size(); ++i) {
    const auto role = i < problem.input_count ? detail::Role::input : detail::Role::output;
    if (((far_arrays >> i) & 1U) != 0) {
      frame.add(far_views[i], {role}).access = {false, false};
    } else {
      frame.add(near_views[i], {role});
    }
  }
  const Functor functor;
  detail::ElementwiseCall call(frame, Loops::table());
  const auto loops = detail::erased_loops<detail::KernelSpace<Space>, Functor>("", Listed{});
  detail::invoke(call, detail::NoResults{}, loops[call.loop()], &functor);

  REQUIRE(near.arena.first_difference(expected_memory(problem, reference, far_arrays)) == -1);
  REQUIRE(far.arena.first_difference(expected_memory(problem, reference, ~far_arrays)) == -1);
}

TEMPLATE_LIST_TEST_CASE("random calls on arrays out of reach", "[property]", ExecutionSpaces) {
  for_each_seed(400, [](Random& random) {
    const Problem problem = random_erased_problem(random, 2, random.one_in(3), loop_dtypes);
    check_staged_call<TestType, Butterfly, ButterflyLoops>(random, problem,
                                                           butterfly_reference(problem));
  });
}

TEMPLATE_LIST_TEST_CASE("random copies between dtypes and spaces", "[property]", ExecutionSpaces) {
  for_each_seed(1000, [](Random& random) {
    const Problem problem = random_erased_problem(random, 1, random.one_in(3), all_dtypes);
    check_staged_call<TestType, detail::CopyFunctor, detail::CopyLoops>(random, problem,
                                                                        copy_reference(problem));
  });
}

}  // namespace
}  // namespace kufunc::test
