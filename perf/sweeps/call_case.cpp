#include "call_case.hpp"

#include <kufunc/core/text.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "../../tests/support/random.hpp"

namespace kufunc::perf {
namespace {

using detail::concat;
using test::Random;

constexpr std::array operation_names{
    "add",        "exp",       "power",  "user's ufunc", "sum",           "mean",
    "var",        "max",       "argmax", "scan",         "reduceat",      "add.at",
    "maximum.at", "user's at", "take",   "compress",     "thread gufunc", "team gufunc"};
constexpr std::array form_names{"typed", "masked", "lazy", "run-time", "run-time, masked"};

bool is_indexed(Operation operation) {
  return operation >= Operation::add_at && operation <= Operation::take;
}

/// Only built-in ufuncs and their methods have loops for run-time types.
Form draw_form(Random& random, Operation operation) {
  using enum Operation;
  std::vector forms{Form::typed, Form::typed};
  if (operation <= argmax) forms.push_back(Form::masked);
  if (operation <= add_at) forms.push_back(Form::lazy);
  for (const Operation built_in : {add, exp, power, sum, max, scan, reduceat, add_at, maximum_at}) {
    if (operation != built_in) continue;
    forms.insert(forms.end(), 2, Form::run_time);
    if (operation <= max) forms.push_back(Form::run_time_masked);
  }
  return random.pick(forms);
}

DType draw_dtype(Random& random, const CallCase& drawn) {
  using enum DType;
  if (drawn.form < Form::run_time) return random.one_in(2) ? float32 : float64;
  if (drawn.operation == Operation::exp || drawn.operation == Operation::power)
    return random.pick(std::array{float16, float32, float64});
  if (is_indexed(drawn.operation)) return random.pick(std::array{int64, float32, float64});
  return random.pick(std::array{int8, int32, int64, float16, float32, float64});
}

/// Two extents are those of applications, and the third makes up the size.
Shape draw_extents(Random& random, std::int64_t elements) {
  constexpr std::array<std::int64_t, 10> usual{1, 1, 1, 3, 4, 16, 72, 361, 1024, 5000};
  Shape shape{random.pick(usual), random.pick(usual), 1};
  while (element_count(shape) > elements / 2) shape[1] = random.pick(usual);
  shape[2] = elements / element_count(shape);
  std::swap(shape[2], shape[static_cast<int>(random.between(0, 2))]);
  return shape;
}

Shape draw_axes(Random& random, const CallCase& drawn) {
  const bool reduces = drawn.operation >= Operation::sum && drawn.operation <= Operation::argmax;
  Shape axes;
  while (axes.rank() == 0) {
    const std::int64_t bits = reduces ? random.between(1, 7) : 1 << random.between(0, 2);
    for (int axis = 0; axis < 3; ++axis) {
      if ((bits >> axis & 1) != 0 && drawn.shape[axis] > 1) axes.push_back(axis);
    }
  }
  return axes;
}

}  // namespace

CallCase draw_call(std::uint64_t seed, std::int64_t bytes) {
  Random random(seed);
  CallCase drawn{};
  const auto number = static_cast<std::size_t>(random.between(0, std::ssize(operation_names) - 1));
  drawn.operation = static_cast<Operation>(number);
  drawn.form = draw_form(random, drawn.operation);
  drawn.dtype = draw_dtype(random, drawn);
  drawn.order = random.one_in(3) ? Order::column_major : Order::row_major;
  drawn.padding = random.one_in(4) ? random.between(1, 4) : 0;
  drawn.is_skewed = random.one_in(3);
  drawn.mask_run = random.one_in(2) ? 1 : 1000;
  const std::int64_t elements = bytes / size_of(drawn.dtype);
  const auto rows_of = [&](std::int64_t length) { return Shape{elements / length, 1, length}; };
  std::string detail;
  if (is_indexed(drawn.operation)) {
    drawn.shape = rows_of(random.pick(std::array{1, 1, 3, 16}));
    drawn.spread = std::min(drawn.shape[0],
                            random.pick(std::array<std::int64_t, 4>{16, 4096, 1 << 16, 1 << 24}));
    detail = concat(", ", drawn.spread, " cells");
  } else if (drawn.operation == Operation::thread_gufunc) {
    drawn.shape = rows_of(random.pick(std::array{2, 3, 9, 16, 72}));
  } else if (drawn.operation == Operation::team_gufunc) {
    drawn.shape = rows_of(random.pick(std::array{72, 361, 1024, 5000}));
  } else {
    drawn.shape = draw_extents(random, elements);
    if (drawn.operation >= Operation::sum) drawn.axes = draw_axes(random, drawn);
    if (drawn.operation >= Operation::sum) detail = concat(", axes ", drawn.axes);
  }
  if (drawn.operation == Operation::reduceat) {
    drawn.spread = random.pick(std::array{1, 4, 32, 4096});
    detail += concat(", segments of ", drawn.spread);
  }
  drawn.kind = operation_names[number];
  drawn.description =
      concat(drawn.kind, ", ", form_names[static_cast<std::size_t>(drawn.form)], ", ", drawn.dtype,
             " ", drawn.shape, drawn.order == Order::row_major ? "" : " by columns",
             drawn.padding > 0 ? " padded" : "", detail,
             drawn.spread > 0 && drawn.is_skewed ? ", skewed" : "");
  return drawn;
}

std::vector<std::int64_t> indices_for(const CallCase& drawn) {
  Random random(1);
  std::vector<std::int64_t> indices;
  if (drawn.operation == Operation::reduceat) {
    const std::int64_t length = drawn.shape[static_cast<int>(drawn.axes[0])];
    for (std::int64_t start = 0; start < (drawn.is_skewed ? length / 2 : length);
         start += random.between(1, 2 * drawn.spread - 1))
      indices.push_back(start);
  } else if (is_indexed(drawn.operation)) {
    indices.resize(static_cast<std::size_t>(drawn.shape[0]));
    std::ranges::generate(indices, [&] {
      return drawn.is_skewed && random.one_in(2) ? 0 : random.between(0, drawn.spread - 1);
    });
  }
  return indices;
}

}  // namespace kufunc::perf
