#include <kufunc/core/overlap.hpp>
#include <kufunc/views/detail/index_map.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

namespace ku = kufunc;
using ku::detail::ArrayRef;
using ku::detail::Overlap;

namespace {

/// Arrays are only described, so they may reach far beyond this.
std::array<std::byte, 4096> memory;
std::byte* const origin = memory.data() + memory.size() / 2;

class Random {
 public:
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }

  /// Strides and addresses are in bytes, and half of the time multiples of the element size.
  ArrayRef array() {
    const std::int64_t size = std::array{1, 2, 3, 4, 8, 16}[static_cast<unsigned>(between(0, 5))];
    const std::int64_t unit = between(0, 1) == 0 ? size : 1;
    const std::int64_t reach = between(4, 60) / unit;
    ArrayRef array{origin + unit * between(-reach, reach), size, {}, {}};
    for (std::int64_t rank = between(0, 4); rank > 0; --rank) {
      const std::int64_t extent = between(0, 30) == 0 ? 0 : between(1, 7);
      array.shape.push_back(extent);
      array.strides.push_back(extent == 1 ? 0 : unit * between(-reach, reach));
    }
    return array;
  }

 private:
  std::mt19937_64 engine_{1};
};

/// How many elements lie on each byte of `memory`.
std::vector<int> coverage(const ArrayRef& array) {
  std::vector<int> counts(memory.size());
  for (std::int64_t element = 0; element < element_count(array.shape); ++element) {
    std::int64_t first = array.data - memory.data();
    std::int64_t rest = element;
    for (int axis = 0; axis < array.shape.rank(); rest /= array.shape[axis++]) {
      first += rest % array.shape[axis] * array.strides[axis];
    }
    for (std::int64_t byte = first; byte < first + array.element_size; ++byte) {
      ++counts.at(static_cast<std::size_t>(byte));
    }
  }
  return counts;
}

Overlap answer(bool overlaps) { return overlaps ? Overlap::some : Overlap::none; }

bool share_a_byte(const std::vector<int>& a, const std::vector<int>& b) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] > 0 && b[i] > 0) return true;
  }
  return false;
}

struct StridedLayout {
  ku::Shape shape;
  ku::Strides strides;
  std::int64_t offset = 0;

  void slice(int axis, ku::detail::Bound start, std::int64_t step) {
    using PerAxis = ku::detail::AxisValues<ku::detail::any_rank>;
    const auto map = sliced("slice", ku::detail::Domain<ku::detail::any_rank>{PerAxis(shape)}, axis,
                            start, {}, step);
    const PerAxis old(strides);
    *this = {map.extents.shape(), map.strides(old).shape(), offset + map.offset(old)};
  }
};

ArrayRef of_doubles(const StridedLayout& layout) {
  const auto address = reinterpret_cast<std::intptr_t>(origin) + 8 * layout.offset;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave `memory`
  return ku::detail::make_array_ref(reinterpret_cast<void*>(address), 8, layout.shape,
                                    layout.strides);
}

/// Two slices of one array meet if they meet along every axis, here within its first 100 indices.
void check_random_slices(Random& random, const ku::Shape& shape) {
  StridedLayout a{shape, dense_strides(shape)};
  StridedLayout b = a;
  bool meet = true;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    std::array<int, 100> hits{};
    for (StridedLayout* const layout : {&a, &b}) {
      const std::int64_t start = random.between(0, 2);
      const std::int64_t step = random.between(1, 7);
      layout->slice(axis, start, step);
      if (random.between(0, 1) == 0) layout->slice(axis, {}, -1);
      for (std::int64_t i = start; i < std::min<std::int64_t>(shape[axis], 100); i += step) {
        ++hits[static_cast<std::size_t>(i)];
      }
    }
    meet = meet && std::ranges::count(hits, 2) > 0;
  }
  CAPTURE(shape, a.strides, a.offset, b.strides, b.offset);
  REQUIRE(overlap(of_doubles(a), of_doubles(b)) == answer(meet));
  REQUIRE(self_overlap(of_doubles(a)) == Overlap::none);
}

}  // namespace

TEST_CASE("overlap agrees with marking every byte") {
  Random random;
  int overlapping = 0;
  constexpr int trials = 20000;
  for (int trial = 0; trial < trials; ++trial) {
    const ArrayRef a = random.array();
    const ArrayRef b = random.array();
    CAPTURE(a.shape, a.strides, a.element_size, b.shape, b.strides, b.element_size,
            b.data - a.data);
    const std::vector<int> covered = coverage(a);
    const bool expected = share_a_byte(covered, coverage(b));
    REQUIRE(overlap(a, b) == answer(expected));
    REQUIRE(overlap(b, a) == answer(expected));
    REQUIRE(self_overlap(a) == answer(std::ranges::max(covered) > 1));
    overlapping += expected ? 1 : 0;
  }
  CHECK(overlapping > trials / 4);
  CHECK(overlapping < trials * 3 / 4);
}

TEST_CASE("interleaved slices of a large array are always decided") {
  Random random;
  for (const ku::Shape& shape :
       {ku::Shape{10'000'000'000}, ku::Shape{100'000'000, 7}, ku::Shape{5, 100'000'001},
        ku::Shape{100'003, 100'001}, ku::Shape{2001, 2003, 2005}, ku::Shape{301, 303, 307, 311},
        ku::Shape{41, 43, 45, 47, 49, 51}, ku::Shape::filled(8, 17)}) {
    for (int trial = 0; trial < 300; ++trial) check_random_slices(random, shape);
  }
}

TEST_CASE("an output has the same elements as an input only if none moves") {
  const ArrayRef matrix = of_doubles({{3, 3}, {3, 1}});
  CHECK(same_elements(matrix, matrix));
  CHECK(same_elements(of_doubles({{3}, {1}}), of_doubles({{1, 3}, {3, 1}})));
  CHECK_FALSE(same_elements(of_doubles({{3}, {1}}), matrix));
  CHECK_FALSE(same_elements(of_doubles({{3, 3}, {1, 3}}), matrix));
  CHECK_FALSE(same_elements(of_doubles({{3, 3}, {3, 1}, 1}), matrix));
  CHECK_FALSE(same_elements({matrix.data, 4, matrix.shape, matrix.strides}, matrix));
}

TEST_CASE("a dense copy keeps the order, directions and broadcast axes of its model") {
  const ArrayRef model = of_doubles({{3, 5, 4}, {-2, 0, 10}});
  const ArrayRef copy = dense_like(model, 4, origin);
  CHECK_FALSE(is_dense(model));
  CHECK(is_dense(copy));
  CHECK(copy.strides == ku::Strides{-4, 0, 12});
  CHECK(copy.data - origin == 8);
  CHECK(copy.span() == 48);
  CHECK(without_broadcast(copy).shape == ku::Shape{3, 1, 4});
}
