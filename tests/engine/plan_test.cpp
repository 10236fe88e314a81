#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/map/run_map.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "bodies.hpp"
#include "support/arrays.hpp"
#include "support/random.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

constexpr std::int64_t two_to(int power) { return std::int64_t{1} << power; }

/// A plan from one array of bytes to another. They are only described, never touched.
struct PlannedCopy {
  PlannedCopy(std::byte* data, const Shape& shape, const Strides& from, const Strides& to)
      : plan(detail::make_plan(std::array{detail::make_array_ref(data, 1, shape, from),
                                          detail::make_array_ref(data, 1, shape, to)},
                               1, operands)) {}

  std::array<detail::PlanOperand, 2> operands;
  detail::Plan plan;
};

TEST_CASE("a plan sorts and merges axes") {
  std::array<std::byte, 256> memory{};
  const auto extents = [&](const Shape& shape, const Strides& from, const Strides& to) {
    return PlannedCopy(memory.data(), shape, from, to).plan.extents;
  };
  CHECK(extents({2, 3, 4}, {12, 4, 1}, {12, 4, 1}) == Shape{24});
  CHECK(extents({2, 3, 4}, {1, 2, 6}, {1, 2, 6}) == Shape{24});
  CHECK(extents({2, 3, 4}, {0, 0, 0}, {3, 1, 6}) == Shape{24});
  CHECK(extents({2, 1, 4}, {4, 99, 1}, {4, 7, 1}) == Shape{8});
  CHECK(extents({2, 3, 4}, {18, 6, 1}, {12, 4, 1}) == Shape{4, 6});
  CHECK(extents({2, 3, 4}, {1, 0, 0}, {12, 4, 1}) == Shape{12, 2});
  CHECK(extents({2, 3, 4}, {1, 2, 6}, {12, 4, 1}) == Shape{4, 3, 2});
  CHECK(extents({}, {}, {}) == Shape{1});
}

TEST_CASE("a plan walks a reversed output forward") {
  std::array<std::byte, 16> memory{};
  const PlannedCopy copy(&memory[8], {4}, {1}, {-1});
  CHECK(copy.operands[0].data == &memory[11]);
  CHECK(copy.operands[0].strides == Strides{-1});
  CHECK(copy.operands[1].data == &memory[5]);
  CHECK(copy.operands[1].strides == Strides{1});
}

TEST_CASE("a host follows the inputs if only the output disagrees") {
  constexpr std::int64_t side = 512;
  std::vector<std::byte> memory(3 * side * side);
  const auto array = [&](std::size_t i, const Strides& strides) {
    return detail::make_array_ref(&memory[i * side * side], 1, {side, side}, strides);
  };
  const auto buffered = [&](const Strides& a, const Strides& b) {
    std::array<detail::PlanOperand, 3> operands;
    std::array<detail::PlanOperand, 3> reordered;
    const auto plan =
        detail::make_plan(std::array{array(0, a), array(1, b), array(2, {side, 1})}, 2, operands);
    return detail::choose_blocking(detail::in_cheapest_order(plan, reordered), 1, false)
        .buffered.low;
  };
  CHECK(buffered({1, side}, {1, side}) == 0b100);
  CHECK(buffered({1, side}, {side, 1}) == 0b001);
  CHECK(buffered({side, 1}, {side, 1}) == 0);
}

TEST_CASE("a host transposes a broadcast input once for all its uses") {
  constexpr std::int64_t length = 100'000;
  std::byte origin{};
  const PlannedCopy copy(&origin, {length, 5, 2}, {2, 0, 1}, {1, length, 5 * length});
  const detail::Blocking blocking = detail::choose_blocking(copy.plan, 1, false);
  CHECK(blocking.block[1] == 5);
  CHECK(blocking.buffer_size(0, copy.operands[0]) <
        2 * blocking.block[0] + detail::HostTuning::cache_line);
}

TEST_CASE("a host buffers short rows that repeat or are flipped, and not those with gaps") {
  std::byte origin{};
  const auto buffered = [&](std::int64_t row, std::int64_t stride) {
    const PlannedCopy copy(&origin, {1000, row}, {stride, 1}, {row, 1});
    return detail::choose_blocking(copy.plan, 1, false).is_buffered(0);
  };
  CHECK(buffered(100, 0));
  CHECK(buffered(100, -100));
  CHECK_FALSE(buffered(100, 104));
  CHECK(buffered(20, 24));
  CHECK_FALSE(buffered(1000, 0));
}

TEST_CASE("a host's buffers leave room for flags only under a mask") {
  constexpr std::int64_t side = 4096;
  std::byte origin{};
  // Both arrays need a buffer: one is transposed, and the other has gaps.
  const PlannedCopy copy(&origin, {side, side}, {1, side}, {2 * side, 2});
  const auto block_size = [&](bool is_masked) {
    return element_count(detail::choose_blocking(copy.plan, 1, is_masked).block);
  };
  CHECK(3 * block_size(true) <= detail::HostTuning::Map::buffer_bytes);
  CHECK(3 * block_size(false) > detail::HostTuning::Map::buffer_bytes);
  CHECK(2 * block_size(false) <= detail::HostTuning::Map::buffer_bytes);
}

TEST_CASE("a Divider is exact below 2^31") {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  Random random(1);
  std::vector<std::int64_t> divisors = counting<std::int64_t>(1000, 1);
  for (int power = 10; power <= 30; ++power) {
    const std::int64_t pivot = two_to(power);
    divisors.insert(divisors.end(), {pivot - 1, pivot, pivot + 1, 2 * pivot - 1});
    for (int i = 0; i < 20; ++i) divisors.push_back(random.between(pivot, 2 * pivot - 1));
  }
  for (const std::int64_t divisor : divisors) {
    // An inexact multiplier shows first beside the largest multiples.
    const std::int64_t last = most / divisor * divisor;
    for (const std::int64_t n :
         {std::int64_t{0}, divisor - 1, divisor, last - 1, last, most, random.between(0, most)}) {
      CAPTURE(n, divisor);
      auto quotient = static_cast<std::uint32_t>(n);
      const std::int64_t remainder = detail::Divider(divisor).split(quotient);
      REQUIRE(remainder == n % divisor);
      REQUIRE(std::int64_t{quotient} == n / divisor);
    }
  }
}

/// Address space for offsets past 2^32, of which the tests touch a few pages.
template <class Memory>
ByteView<Memory> vast_memory() {
  return ByteView<Memory>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "vast"),
                          two_to(32) + two_to(20));
}

TEST_CASE("an indexer locates elements beyond 2^31") {
  for (const std::int64_t extent :
       {two_to(1) + 1, two_to(10) - 3, two_to(24) + 1, two_to(33) - 1}) {
    const std::int64_t lines = two_to(48) / extent;
    detail::Indexer<2> indexer;
    indexer.add_inner_axis(lines, {0, 1});
    indexer.add_inner_axis(extent, {1, 0});
    indexer.close();
    for (std::int64_t line = 1; line < lines; line += 1 + line / 3) {
      for (const std::int64_t place : {std::int64_t{0}, extent - 1}) {
        CAPTURE(extent, line, place);
        const auto found = indexer.offsets(line * extent + place);
        REQUIRE((found[0] == place && found[1] == line));
      }
    }
  }
}

TEST_CASE("the largest offset or count decides whether a plan fits 32 bits") {
  std::byte origin{};
  const auto fits = [&](const Shape& shape, const Strides& from, const Strides& to) {
    return detail::fits_32_bits(PlannedCopy(&origin, shape, from, to).plan);
  };
  CHECK(fits({2}, {two_to(31) - 1}, {1}));
  CHECK_FALSE(fits({2}, {two_to(31)}, {1}));
  CHECK_FALSE(fits({2}, {1}, {two_to(31)}));
  CHECK_FALSE(fits({2}, {-two_to(31) - 1}, {1}));
  CHECK_FALSE(fits({2, 2}, {two_to(30), two_to(30)}, {2, 1}));
  CHECK(fits({two_to(30)}, {0}, {1}));
  CHECK_FALSE(fits({two_to(31)}, {0}, {1}));
}

TEST_CASE("the pieces of a long plan fit 32 bits and cover it once") {
  const auto memory = vast_memory<Kokkos::HostSpace>();
  auto* const data = reinterpret_cast<std::byte*>(memory.data());
  const std::int64_t count = two_to(32) + 5;
  const PlannedCopy copy(data, {count}, {0}, {1});

  std::int64_t covered = 0;
  detail::for_each_piece(copy.plan, [&](const detail::Plan& piece) {
    CHECK(detail::fits_32_bits(piece));
    CHECK(piece.operands[0].data == data);
    CHECK(piece.operands[1].data - data == covered);
    covered += element_count(piece.extents);
  });
  CHECK(covered == count);
}

TEMPLATE_LIST_TEST_CASE("each device kernel reaches planes 2^31 bytes apart", "", ExecutionSpaces) {
  using Memory = TestType::memory_space;
  constexpr std::int64_t side = 70;
  constexpr std::int64_t area = side * side;
  const auto memory = vast_memory<Memory>();
  const auto plane = [&](std::int64_t i) { return memory.data() + i * two_to(31); };

  // The input's planes run backward, and each output plane follows an input plane.
  const auto check = [&](const std::string& strategy, std::int64_t row, std::int64_t column) {
    CAPTURE(strategy);
    for (std::int64_t i = 0; i < 3; ++i) {
      const auto values = counting<std::uint8_t>(4 * area, i);
      upload<Memory>(plane(i), std::as_bytes(std::span(values)));
    }
    const Shape shape{3, side, side};
    const std::int64_t step = strategy == "strided" ? 2 : 1;
    const Strides to{two_to(31), step * side, step};
    const std::array arrays{detail::make_array_ref(plane(2), 1, shape, {-two_to(31), row, column}),
                            detail::make_array_ref(plane(0) + area, 1, shape, to)};
    using Increment = Mix<detail::Tuple<std::uint8_t>, detail::Tuple<std::uint8_t>>;
    const Events events = record([&] { DeviceKernels<TestType>::run(Increment{}, arrays); });
    CHECK(labels(events.kernels) == Labels(3, "kufunc::mix::" + strategy));

    for (std::int64_t i = 0; i < 3; ++i) {
      std::vector<std::uint8_t> expected;
      for (const std::int64_t at : element_offsets({side, side}, {row, column})) {
        expected.push_back(static_cast<std::uint8_t>(2 - i + at + 1));
      }
      CHECK(read_elements<Memory>(plane(i) + area, {area}, {step}) == expected);
    }
  };
  check("packets", side, 1);
  check("strided", side, 1);
  check("tiles", 1, side);
}

TEMPLATE_LIST_TEST_CASE("a large broadcast input is repeated block by block", "", ExecutionSpaces) {
  using Word = std::uint64_t;
  constexpr std::int64_t levels = 3;
  constexpr std::int64_t rows = 1031;
  constexpr std::int64_t columns = 523;
  const auto surface = make_vector<TestType>("surface", counting<Word>(rows * columns));
  const auto field = make_filled<TestType>("field", Word{0}, levels * rows * columns);
  // The rows run backward, so that they stay an axis of their own.
  const Shape shape{levels, rows, columns};
  const std::array arrays{
      detail::make_array_ref(surface.data() + (rows - 1) * columns, 8, shape, {0, -columns, 1}),
      detail::make_array_ref(field.data(), 8, shape, dense_strides(shape))};
  using Increment = Mix<detail::Tuple<Word>, detail::Tuple<Word>>;
  const Events events = record([&] { DeviceKernels<TestType>::run(Increment{}, arrays); });
  CHECK(labels(events.kernels) == Labels(2, "kufunc::mix::packets"));

  std::vector<Word> expected;
  for (const std::int64_t at : element_offsets(shape, {0, -columns, 1}))
    expected.push_back(static_cast<Word>((rows - 1) * columns + at + 1));
  CHECK((read_back(field) == expected));
}

TEMPLATE_LIST_TEST_CASE("shifted inputs are read in bricks", "", ExecutionSpaces) {
  using Word = std::uint64_t;
  using Body = MaskedMix<detail::Tuple<Word, Word, Word, Word, bool>, detail::Tuple<Word>>;
  // No extent is a multiple of a brick's.
  const auto check = [](const Shape& shape, const Strides& from, std::int64_t reach) {
    CAPTURE(to_string(shape), reach);
    const std::int64_t size = element_count(shape);
    const std::array<std::int64_t, 4> starts{reach, reach + 1, 0, 2 * reach};
    const std::vector<std::int64_t> offsets = element_offsets(shape, from);
    const auto field =
        make_vector<TestType>("field", counting<Word>(offsets.back() + 2 * reach + 2));
    std::vector<std::uint8_t> flags;
    std::vector<Word> expected;
    for (const std::int64_t at : offsets) {
      flags.push_back(at % 7 == 0 ? 0 : 1);
      const auto value = [&](std::size_t i) { return static_cast<Word>(at + starts.at(i)); };
      const Body::Inputs inputs{{value(0)}, {value(1)}, {value(2)}, {value(3)}, {true}};
      expected.push_back(at % 7 == 0 ? 0 : detail::get<0>(Body{}(inputs)));
    }
    const auto mask = make_vector<TestType>("mask", flags);
    const auto result = make_filled<TestType>("result", Word{0}, size);
    std::vector<detail::ArrayRef> arrays;
    arrays.reserve(starts.size() + 2);
    for (const std::int64_t start : starts)
      arrays.push_back(detail::make_array_ref(field.data() + start, 8, shape, from));
    arrays.push_back(detail::make_array_ref(mask.data(), 1, shape, dense_strides(shape)));
    arrays.push_back(detail::make_array_ref(result.data(), 8, shape, dense_strides(shape)));

    const Events events = record([&] { DeviceKernels<TestType>::run(Body{}, arrays); });
    CHECK(labels(events.kernels) == Labels{"kufunc::mix::stencil"});
    CHECK((read_back(result) == expected));
  };
  check({301, 235}, {237, 1}, 237);
  check({21, 43, 77}, {3555, 79, 1}, 79);
  check({21, 43, 77}, {3555, 79, 1}, 3555);
}

TEMPLATE_LIST_TEST_CASE("a loop without tiles transposes in bounded pieces, if it may copy", "",
                        ExecutionSpaces) {
  using Word = std::uint64_t;
  constexpr std::int64_t rows = 1531;
  constexpr std::int64_t columns = 1409;
  const Shape shape{rows, columns};
  const auto from = make_vector<TestType>("from", counting<Word>(rows * columns));
  std::vector<Word> expected;
  for (const std::int64_t at : element_offsets(shape, {1, rows}))
    expected.push_back(static_cast<Word>(at + 1));

  using Increment = Mix<detail::Tuple<Word>, detail::Tuple<Word>>;
  const auto run = [&]<bool MayCopy>(std::bool_constant<MayCopy>) {
    const auto to = make_filled<TestType>("to", Word{0}, rows * columns);
    const std::array arrays{detail::make_array_ref(from.data(), 8, shape, {1, rows}),
                            detail::make_array_ref(to.data(), 8, shape, {columns, 1})};
    Events events = record([&] {
      DeviceKernels<TestType, detail::Kernels::compact, MayCopy>::run(Increment{}, arrays);
    });
    CHECK((read_back(to) == expected));
    return events;
  };

  const std::string copy =
      is_host<TestType> ? "kufunc::mix::transpose::blocked" : "kufunc::mix::transpose::tiles";
  const std::string loop = "kufunc::mix::packets";
  CHECK(labels(run(std::true_type{}).kernels) == Labels{copy, loop, copy, loop});
  const Events without_copy = run(std::false_type{});
  CHECK(labels(without_copy.kernels) == Labels{"kufunc::mix::strided"});
  CHECK(without_copy.allocations.empty());
}

TEST_CASE("a kernel's argument is small") {
  using Float = std::uint32_t;
  using Binary = Mix<detail::Tuple<Float, Float>, detail::Tuple<Float>>;
  STATIC_CHECK(sizeof(detail::RowKernel<Binary, 4>) <= 512);
  STATIC_CHECK(sizeof(detail::StridedKernel<Binary>) <= 512);
  STATIC_CHECK(sizeof(detail::TileKernel<Binary>) <= 512);
}

}  // namespace
}  // namespace kufunc::test
