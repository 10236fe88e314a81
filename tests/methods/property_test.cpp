// Each method on random shapes, layouts, types and options, against a naive loop.
#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "scene.hpp"

namespace kufunc::test {
namespace {

std::size_t position(std::int64_t i) { return static_cast<std::size_t>(i); }

/// Sometimes with a few rows, each so long that it is cut into parts.
Shape random_input_shape(Random& random, int least_rank) {
  if (random.one_in(12)) {
    const std::int64_t rows = random.pick(std::array{1, 1, 2, 3, 9, 40});
    const std::int64_t elements = random.between(270'000, 330'000) / rows;
    return random.one_in(2) ? Shape{rows, elements} : Shape{elements, rows};
  }
  Shape shape = random_shape(random);
  if (shape.rank() < least_rank) shape.push_back(random.between(1, 300));
  return shape;
}

/// More often than not the longest.
int choose_axis(Scene& scene, const Shape& shape) {
  const auto axis =
      static_cast<int>(scene.random.one_in(3) ? scene.random.between(0, shape.rank() - 1)
                                              : std::ranges::max_element(shape) - shape.begin());
  if (axis != 0 || scene.random.one_in(2))
    scene.options.axis = Shape{scene.random.one_in(2) ? axis : axis - shape.rank()};
  return axis;
}

TestOperand add_input(Scene& scene, const Shape& shape) {
  Layout layout = scene.whole(shape);
  for (std::int64_t& stride : layout.strides) stride = scene.random.one_in(12) ? 0 : stride;
  scene.problem.shape = shape;
  scene.inputs.push_back(scene.new_array(scene.input_dtype(), layout, -3, 3));
  return scene.inputs.back();
}

/// Sometimes on top of the input, which has to be read as it was.
TestOperand add_output(Scene& scene, const Shape& shape) {
  TestOperand output = scene.new_array(scene.output_dtype(), scene.whole(shape), 50, 90);
  const Placement& input = present(scene.inputs[0].array);
  if (output.array && input.type.size == output.array->type.size && scene.random.one_in(8))
    output.array->start = input.start;
  scene.out = output;
  return output;
}

TestOperand random_values(Scene& scene, const Shape& shape) {
  if (scene.random.one_in(3)) return {{}, scene.random.between(1, 9)};
  return scene.new_array(scene.input_dtype(), scene.maybe_broadcast(shape), -9, 9);
}

using Running = std::optional<double>;

void add_to(Running& sum, Subject subject, double element) {
  sum = sum ? reference_step(subject, *sum, element) : element;
}

std::vector<Running> initials_of(const Scene& scene, const Shape& shape) {
  if (!scene.initial) {
    return repeated(element_count(shape), is_total(scene.subject) ? 0.0 : Running{});
  }
  const Doubles initials = scene.values(*scene.initial, shape);
  return {initials.begin(), initials.end()};
}

std::array<bool, max_rank> choose_reduced_axes(Scene& scene, const Shape& shape) {
  Random& random = scene.random;
  std::array<bool, max_rank> reduced{};
  if (shape.rank() > 0 && (scene.subject == Subject::chain ||
                           scene.subject == Subject::compact_chain || random.one_in(3))) {
    reduced[position(choose_axis(scene, shape))] = true;
  } else if (random.one_in(4)) {
    scene.options.all_axes = true;
    reduced.fill(true);
  } else {
    Shape axes;
    for (const std::int64_t axis : random_axis_order(random, shape.rank())) {
      reduced[position(axis)] = random.one_in(2);
      if (reduced[position(axis)]) axes.push_back(random.one_in(2) ? axis : axis - shape.rank());
    }
    scene.options.axis = axes;
  }
  return reduced;
}

void build_reduce(Scene& scene) {
  Random& random = scene.random;
  const Shape shape = random_input_shape(random, 0);
  const auto reduced = choose_reduced_axes(scene, shape);
  scene.options.keepdims = random.one_in(3);
  Shape rows = shape;
  Shape result;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (reduced[position(axis)]) rows[axis] = 1;
    if (!reduced[position(axis)] || scene.options.keepdims) result.push_back(rows[axis]);
  }

  const TestOperand input = add_input(scene, shape);
  if (random.one_in(3))
    scene.mask = scene.new_array(DType::bool_, scene.maybe_broadcast(shape), 0, 1);
  const bool needs_initial = !is_total(scene.subject) && (scene.mask || element_count(shape) == 0);
  if (needs_initial || random.one_in(3)) scene.initial = random_values(scene, result);
  const TestOperand output = add_output(scene, result);
  if (random.one_in(8)) scene.initial = output;
  if (scene.initial && scene.initial->array) scene.options.casting = Casting::unsafe;

  Strides strides = dense_strides(rows);
  for (int axis = 0; axis < shape.rank(); ++axis) strides[axis] *= reduced[position(axis)] ? 0 : 1;
  const Longs row_of = element_offsets(shape, strides);
  const Doubles elements = scene.values(input, shape);
  const Doubles selected = scene.values(scene.mask.value_or(TestOperand{{}, 1}), shape);
  std::vector<Running> sums = initials_of(scene, result);
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (selected[i] != 0) add_to(sums[position(row_of[i])], scene.subject, elements[i]);
  }
  Doubles results;
  for (const Running& sum : sums) results.push_back(present(sum));
  scene.expect(output, results);
}

/// A shape seen as (outer, axis, inner).
struct AlongAxis {
  AlongAxis(const Shape& shape, int axis) {
    for (int other = 0; other < shape.rank(); ++other) {
      if (other != axis) rows.push_back(shape[other]);
      if (other > axis) inner *= shape[other];
    }
  }

  std::size_t at(std::int64_t row, std::int64_t element, std::int64_t elements) const {
    return position((row / inner * elements + element) * inner + row % inner);
  }

  Shape rows;
  std::int64_t inner = 1;
};

void build_accumulate(Scene& scene) {
  Random& random = scene.random;
  scene.method = detail::Method::accumulate;
  const Shape shape = random_input_shape(random, 1);
  const int axis = choose_axis(scene, shape);
  const AlongAxis along(shape, axis);
  const int lead = random.one_in(4) ? 1 : 0;
  scene.options.include_initial = lead == 1;
  Shape result = shape;
  result[axis] += lead;

  if (lead == 0 && random.one_in(4)) {
    scene.out = scene.new_array(scene.output_dtype(), scene.whole(shape), -3, 3);
    scene.inputs = {*scene.out};
  } else {
    add_input(scene, shape);
    add_output(scene, result);
  }
  if (random.one_in(3) || (lead == 1 && !is_total(scene.subject)))
    scene.initial = random_values(scene, along.rows);

  const Doubles elements = scene.values(scene.inputs[0], shape);
  std::vector<Running> sums = initials_of(scene, along.rows);
  Doubles results = repeated(element_count(result), 0.0);
  for (std::int64_t row = 0; row < std::ssize(sums); ++row) {
    Running& sum = sums[position(row)];
    for (std::int64_t element = -lead; element < shape[axis]; ++element) {
      if (element >= 0) add_to(sum, scene.subject, elements[along.at(row, element, shape[axis])]);
      results[along.at(row, element + lead, result[axis])] = present(sum);
    }
  }
  scene.expect(present(scene.out), results);
}

/// Indices for an axis, of any integer type.
TestOperand new_indices(Scene& scene, const Layout& layout, std::int64_t extent, bool may_wrap) {
  const DType dtype = scene.random.pick(std::array{DType::int8, DType::uint16, DType::int32,
                                                   DType::int32, DType::int64, DType::uint64});
  const std::int64_t wide_limit = size_of(dtype) == 2 ? 65'536 : 1 << 30;
  const std::int64_t limit = std::min(extent, size_of(dtype) == 1 ? 128 : wide_limit);
  const bool wraps = may_wrap && dtype != DType::uint16 && dtype != DType::uint64;
  return scene.new_array(dtype, layout, wraps ? -limit : 0, limit - 1);
}

void build_reduceat(Scene& scene) {
  Random& random = scene.random;
  scene.method = detail::Method::reduceat;
  Shape shape = random_input_shape(random, 1);
  const int axis = choose_axis(scene, shape);
  shape[axis] = std::max<std::int64_t>(shape[axis], 1);
  const AlongAxis along(shape, axis);
  // Segments overlap, so each may cost as much as the whole input.
  const std::int64_t most = std::clamp<std::int64_t>(300'000 / (element_count(shape) + 1), 3, 200);
  Shape result = shape;
  result[axis] = random.between(0, random.one_in(2) ? 3 : most);

  const TestOperand input = add_input(scene, shape);
  scene.inputs.push_back(new_indices(scene, scene.whole({result[axis]}), shape[axis], false));
  const TestOperand output = add_output(scene, result);
  scene.options.unchecked = random.one_in(3);

  const Doubles elements = scene.values(input, shape);
  Doubles starts = scene.values(scene.inputs[1], {result[axis]});
  starts.push_back(static_cast<double>(shape[axis]));
  Doubles results = repeated(element_count(result), 0.0);
  for (std::int64_t row = 0; row < element_count(along.rows); ++row) {
    for (std::int64_t segment = 0; segment < result[axis]; ++segment) {
      auto element = static_cast<std::int64_t>(starts[position(segment)]);
      const auto end = static_cast<std::int64_t>(starts[position(segment + 1)]);
      double sum = elements[along.at(row, element, shape[axis])];
      while (++element < end)
        sum = reference_step(scene.subject, sum, elements[along.at(row, element, shape[axis])]);
      results[along.at(row, segment, result[axis])] = sum;
    }
  }
  scene.expect(output, results);
}

void build_at(Scene& scene) {
  Random& random = scene.random;
  scene.method = detail::Method::at;
  const auto indexed = static_cast<int>(random.between(1, 3));
  const std::int64_t longest = std::array{30'000, 200, 35}[position(indexed - 1)];
  Shape target;
  for (int i = 0; i < indexed; ++i)
    target.push_back(random.between(1, random.one_in(2) ? 4 : longest));
  Shape updates;
  for (std::int64_t i = random.between(0, 2); i > 0; --i)
    updates.push_back(random.between(0, updates.rank() == 0 && random.one_in(2) ? 9000 : 4));
  const Shape picks = updates;
  for (std::int64_t i = random.between(-2, 2); i > 0; --i) {
    target.push_back(random.between(1, 3));
    updates.push_back(target[target.rank() - 1]);
  }

  scene.problem.shape = updates;
  const bool is_narrow = !is_total(scene.subject) && random.one_in(3);
  scene.inputs = {scene.new_array(is_narrow ? DType::int16 : loop_dtype(scene.subject),
                                  scene.whole(target), -9, 9)};
  const Strides strides = dense_strides(target);
  Longs firsts = repeated<std::int64_t>(element_count(picks), 0);
  const std::int64_t full = random.between(0, indexed - 1);
  for (int i = 0; i < indexed; ++i) {
    const Layout layout = i == full ? scene.whole(picks) : scene.maybe_broadcast(picks);
    const bool is_scalar = (i != full || picks.rank() == 0) && random.one_in(3);
    scene.inputs.push_back(is_scalar ? TestOperand{{}, random.between(-target[i], target[i] - 1)}
                                     : new_indices(scene, layout, target[i], true));
    const Doubles indices = scene.values(scene.inputs.back(), picks);
    for (std::size_t k = 0; k < firsts.size(); ++k)
      firsts[k] += (static_cast<std::int64_t>(indices[k]) + target[i]) % target[i] * strides[i];
  }
  scene.inputs.push_back(random_values(scene, updates));
  if (random.one_in(3))
    scene.mask = scene.new_array(DType::bool_, scene.maybe_broadcast(updates), 0, 1);
  scene.options.unchecked = random.one_in(3);

  const Doubles elements = scene.values(scene.inputs.back(), updates);
  const Doubles selected = scene.values(scene.mask.value_or(TestOperand{{}, 1}), updates);
  const std::size_t row = position(strides[indexed - 1]);
  Doubles cells = scene.values(scene.inputs[0], target);
  for (std::size_t k = 0; k < elements.size(); ++k) {
    double& cell = cells[position(firsts[k / row]) + k % row];
    if (selected[k] != 0) cell = reference_step(scene.subject, cell, elements[k]);
  }
  scene.expect(scene.inputs[0], cells);
}

std::vector<Subject> folds() { return {Subject::total, Subject::tally, Subject::chain}; }

TEMPLATE_LIST_TEST_CASE("reduce agrees with a naive loop", "", ExecutionSpaces) {
  check_scenes<TestType>(300, folds(), ".reduce", {"reduce", "parts", "ordered"}, build_reduce);
}

TEMPLATE_LIST_TEST_CASE("accumulate agrees with a naive loop", "", ExecutionSpaces) {
  check_scenes<TestType>(200, folds(), ".accumulate",
                         {"scan", "interleaved", "totals", "carries", "look-back", "ordered"},
                         build_accumulate);
}

TEMPLATE_LIST_TEST_CASE("reduceat agrees with a naive loop", "", ExecutionSpaces) {
  check_scenes<TestType>(200, folds(), ".reduceat",
                         {"reduce", "parts", "short segments", "ordered"}, build_reduceat);
}

TEMPLATE_LIST_TEST_CASE("at agrees with a naive loop", "", ExecutionSpaces) {
  Steps steps{"scatter", "arrange", "ordered"};
  if (is_host<TestType> || !detail::has_vendor_sort) steps.insert("sort");
  check_scenes<TestType>(300, {Subject::total, Subject::tally, Subject::minus, Subject::chain},
                         ".at", steps, build_at);
}

TEMPLATE_LIST_TEST_CASE("the table's compact kernels agree with a naive loop", "",
                        ExecutionSpaces) {
  const std::vector compact{Subject::compact_total, Subject::compact_chain};
  check_scenes<TestType>(150, compact, ".reduce", {"reduce", "parts", "ordered"}, build_reduce);
  check_scenes<TestType>(150, compact, ".accumulate", {"scan", "carries", "ordered"},
                         build_accumulate);
  check_scenes<TestType>(100, compact, ".reduceat", {"short segments"}, build_reduceat);
  check_scenes<TestType>(100, compact, ".at", {"scatter", "ordered"}, build_at);
}

}  // namespace
}  // namespace kufunc::test
