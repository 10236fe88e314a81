// Typed calls of the named reductions and of `outer`: types, ranks, and inputs that broke others.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

#include "scene.hpp"
#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/errors.hpp"

namespace kufunc::test {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// The value of a result that has to hold `T` and have rank 0.
template <class T, class V>
T only(const V& result) {
  static_assert(std::same_as<typename V::value_type, T> && V::rank() == 0);
  return read_back(result).at(0);
}

/// One View type serves every case, which saves compiling.
template <class Space>
auto row_of(const Floats& values) {
  return make_view<Space, float>("row", values, 1, values.size());
}

TEMPLATE_LIST_TEST_CASE("a reduction's rank follows its axes", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_view<TestType, float>("x", {1, 2, 3, 4, 5, 6}, 2, 3);
  CHECK(only<float>(sum(exec, x)) == 21);

  const ViewIn<TestType, float, 1> by_default = add.reduce(exec, x);
  CHECK(read_back(by_default) == Floats{5, 7, 9});

  const ViewIn<TestType, float, 2> kept = sum(exec, x, axis(-1), keepdims, initial(10));
  CHECK(detail::shape_of(kept) == Shape{2, 1});
  CHECK(read_back(kept) == Floats{16, 25});

  const AnyView<typename TestType::memory_space> any_rank = sum(exec, x, axis(Ints{1}));
  CHECK(any_rank.shape() == Shape{2});
  CHECK(read_back<float>(any_rank) == Floats{6, 15});

  const ViewIn<TestType, float, 2> running = add.accumulate(exec, x, axis(1), include_initial);
  CHECK(read_back(running) == Floats{0, 1, 3, 6, 0, 4, 9, 15});

  const auto starts = make_vector<TestType, int>("starts", {2, 0, 1});
  const ViewIn<TestType, float, 2> segments = add.reduceat(exec, x, starts, axis(1));
  CHECK(read_back(segments) == Floats{3, 1, 5, 6, 4, 11});

  // The variable is ready when the call returns.
  float variable = 0;
  sum(exec, x, out(variable));
  CHECK(variable == 21);
}

TEMPLATE_LIST_TEST_CASE("a sum may have more than 2^31 elements", "", ExecutionSpaces) {
  const TestType exec;
  const auto one = make_vector<TestType, std::int8_t>("one", {1});
  CHECK(only<std::int64_t>(sum(exec, broadcast_to(one, (std::int64_t{1} << 31) + 5))) ==
        2'147'483'653);
}

TEMPLATE_LIST_TEST_CASE("sums and products widen narrow integers", "", ExecutionSpaces) {
  const TestType exec;
  CHECK(only<std::int64_t>(sum(exec, make_vector<TestType, std::int8_t>("x", {127, 3}))) == 130);
  CHECK(only<std::uint64_t>(prod(exec, make_vector<TestType, std::uint8_t>("x", {200, 3}))) == 600);
  CHECK(only<double>(mean(exec, make_vector<TestType, std::int8_t>("x", {127, 126}))) == 126.5);

  // Adding 1 to a float16 stalls at 2048.
  const auto halves = make_filled<TestType>("halves", float16(1), 5000);
  CHECK(static_cast<float>(only<float16>(sum(exec, halves))) == 5000);
}

TEMPLATE_LIST_TEST_CASE("thin and long shapes sum exactly", "", ExecutionSpaces) {
  const TestType exec;
  constexpr int length = 131'072;
  Floats values = counting<float>(length);
  for (int j = 0; j < length; ++j) values.push_back(static_cast<float>(j + 1));
  const auto thin = make_view<TestType, float>("thin", values, 2, length);
  for (const auto& x : {transpose(transpose(thin)), transpose(thin)})
    CHECK(only<double>(sum(exec, x, dtype<double>())) == 17'179'869'184.0);

  const ViewIn<TestType, float, 2> ones("ones", 16'777'224, 2);
  Kokkos::deep_copy(ones, 1);
  CHECK(read_back(add.reduce(exec, ones)) == Floats{16'777'224.0F, 16'777'224.0F});
}

TEMPLATE_LIST_TEST_CASE("an empty reduction gives the identity or throws", "", ExecutionSpaces) {
  const TestType exec;
  const auto none = make_filled<TestType>("none", 1.0F, 0, 3);
  CHECK(read_back(add.reduce(exec, none)) == Floats{0, 0, 0});
  CHECK(std::isnan(only<float>(mean(exec, none))));
  CHECK(!only<bool>(any(exec, none)));
  CHECK(only<bool>(all(exec, none)));
  CHECK_ERROR(ValueError,
              "max: a reduction of no elements, as in shape (0, 3), needs ku::initial, since "
              "there is no identity",
              max(exec, none));
  CHECK_ERROR(ValueError, "argmax: a reduction of no elements, as in shape (0, 3), has no answer",
              argmax(exec, none));

  // As in NumPy, a lone element is still combined with the identity.
  CHECK(!std::signbit(only<float>(sum(exec, row_of<TestType>({-0.0F})))));
}

TEMPLATE_LIST_TEST_CASE("NaN wins a reduction wherever it lies", "", ExecutionSpaces) {
  const TestType exec;
  for (const std::size_t length : {2U, 100'000U}) {
    for (const std::size_t index : {std::size_t{0}, length / 2, length - 1}) {
      CAPTURE(length, index);
      Floats values(length, 1);
      values[index] = not_a_number;
      const auto x = row_of<TestType>(values);
      CHECK(std::isnan(only<float>(max(exec, x))));
      CHECK(std::isnan(only<float>(min(exec, x))));
      CHECK(only<float>(fmax.reduce(exec, x, all_axes)) == 1);

      values.back() = not_a_number;
      CHECK(only<std::int64_t>(argmax(exec, row_of<TestType>(values))) ==
            static_cast<std::int64_t>(index));
    }
  }
  CHECK(only<std::int64_t>(argmax(exec, row_of<TestType>({1, not_a_number, 3}))) == 1);
}

TEMPLATE_LIST_TEST_CASE("argmin and argmax give the first extreme", "", ExecutionSpaces) {
  const TestType exec;
  for (const float value : {0.0F, 1.0F, -std::numeric_limits<float>::infinity()}) {
    for (const int length : {20, 100'000})
      CHECK(only<std::int64_t>(argmax(exec, row_of<TestType>(repeated(length, value)))) == 0);
  }

  // Indices count in row-major order, whatever the order in memory.
  const auto x = make_view<TestType, float>("x", {5, 0, 9, 0, 9, 5}, 2, 3);
  const auto first = [&](const auto& view) { return only<std::int64_t>(argmin(exec, view)); };
  CHECK(first(transpose(transpose(x))) == 1);
  CHECK(first(transpose(x)) == 1);
  CHECK(first(flip(x, 0)) == 0);
  CHECK(first(flip(transpose(x), 0)) == 2);
  CHECK(first(flip(row_of<TestType>({1, not_a_number, 0, not_a_number, 3, 3}), 1)) == 2);

  const auto mask =
      make_view<TestType, bool>("mask", {true, true, false, false, false, false}, 2, 3);
  CHECK(read_back(argmax(exec, x, axis(1), where(mask))) == Longs{0, no_index});
  const auto negative = make_view<TestType, float>("negative", {-5, -2, 9, 0, 9, 5}, 2, 3);
  CHECK(read_back(argmax(exec, negative, axis(1), where(mask))) == Longs{1, no_index});
}

/// The largest value comes up a few times in a long row, and so in several lanes and parts.
void build_argmax(Scene& scene) {
  Random& random = scene.random;
  Shape shape = random.one_in(6) ? Shape{random.between(1, 3), 100'000} : random_shape(random);
  Shape axes;
  Shape rows;
  Shape elements;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    shape[axis] = std::max<std::int64_t>(shape[axis], 1);
    const bool is_reduced = !random.one_in(3);
    if (is_reduced) axes.push_back(axis);
    rows.push_back(is_reduced ? 1 : shape[axis]);
    elements.push_back(is_reduced ? shape[axis] : 1);
  }
  scene.options.axis = axes;
  scene.options.keepdims = true;
  scene.inputs = {
      scene.new_array(DType::int32, scene.whole(shape), -element_count(elements) / 4, 1)};
  scene.out = scene.new_array(DType::int64, scene.whole(rows), -9, -5);

  const Doubles values = scene.values(scene.inputs[0], shape);
  const Longs offsets = element_offsets(elements, dense_strides(shape));
  Doubles indices;
  for (const std::int64_t first : element_offsets(rows, dense_strides(shape))) {
    const auto largest = std::ranges::max_element(offsets, {}, [&](std::int64_t offset) {
      return values[static_cast<std::size_t>(first + offset)];
    });
    indices.push_back(static_cast<double>(largest - offsets.begin()));
  }
  scene.expect(scene.out.value(), indices);
}

TEMPLATE_LIST_TEST_CASE("argmax agrees with a naive loop", "", ExecutionSpaces) {
  check_scenes<TestType>(150, {Subject::largest}, ".reduce", {"reduce", "parts"}, build_argmax);
}

TEMPLATE_LIST_TEST_CASE("mean, any and all", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_view<TestType, float>("x", {1, 2, 0, 4, 5, 6}, 2, 3);
  CHECK(only<float>(mean(exec, x)) == 3);
  CHECK(only<bool>(any(exec, x)));
  CHECK(!only<bool>(all(exec, x)));
  CHECK(only<bool>(all(exec, row_of<TestType>({0.5F, not_a_number}))));

  const auto mask =
      make_view<TestType, bool>("mask", {true, true, false, false, false, false}, 2, 3);
  const Floats means = read_back(mean(exec, x, axis(1), where(mask)));
  CHECK(means.at(0) == 1.5F);
  CHECK(std::isnan(means.at(1)));
}

TEMPLATE_LIST_TEST_CASE("outer pairs every element with every other", "", ExecutionSpaces) {
  const TestType exec;
  const auto a = make_vector<TestType, int>("a", {10, 20});
  const auto b = make_view<TestType, int>("b", {1, 2, 3, 4}, 2, 2);
  const ViewIn<TestType, int, 3> typed_result = subtract.outer(exec, flip(a, 0), b);
  CHECK(read_back(typed_result) == Ints{19, 18, 17, 16, 9, 8, 7, 6});

  const auto minus = subject_on<TestType>(Subject::minus);
  const auto result = minus.outer({b, a}).at(0);
  CHECK(result.shape() == Shape{2, 2, 2});
  CHECK(read_back<int>(result) == Ints{-9, -19, -8, -18, -7, -17, -6, -16});
  CHECK(read_back<int>(minus.outer({1, a}).at(0)) == Ints{-9, -19});

  const auto deep = broadcast_to(a, 1, 1, 1, 1, 2);
  CHECK_ERROR(ShapeError, "minus.outer: the result would have 10 axes, and at most 8 are allowed",
              minus.outer({deep, deep}));
}

}  // namespace
}  // namespace kufunc::test
