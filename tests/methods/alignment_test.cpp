// A device loads four elements at once where they are aligned. That must never show in a result.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstdint>
#include <vector>

#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/random.hpp"

namespace kufunc::test {
namespace {

struct Sides {
  std::int64_t rows;
  std::int64_t columns;
};

/// Teams with one lane and with many, teams that are partly empty, rows in several parts, and
/// rows and last parts that end within a packet.
constexpr std::array<Sides, 11> matrices{{{1, 70'004},
                                          {1, 70'003},
                                          {1, 1021},
                                          {1, 5001},
                                          {1, (1 << 20) + 2},
                                          {1, 1 << 20},
                                          {20'001, 4},
                                          {3, 2052},
                                          {37, 36},
                                          {515, 260},
                                          {1030, 16}}};

/// Calls `reduce` with a row-major matrix of these values, which starts `skip` elements into a
/// View.
template <class Space, class T>
auto at_offset(std::vector<T> values, Sides sides, std::size_t skip, const auto& reduce) {
  values.insert(values.begin(), skip, T{});
  const auto flat = make_vector<Space>("terms", values);
  return reduce(ViewIn<Space, T, 2>(flat.data() + skip, static_cast<std::size_t>(sides.rows),
                                    static_cast<std::size_t>(sides.columns)));
}

template <class Space, class T>
void check_alignments(const auto& reduce) {
  Random random(1);
  for (const Sides sides : matrices) {
    std::vector<T> values(static_cast<std::size_t>(sides.rows * sides.columns));
    for (T& value : values)
      value = static_cast<T>(static_cast<double>(random.between(-999, 999)) / 9);
    for (const int along : {0, 1}) {
      CAPTURE(sides.rows, sides.columns, along);
      const auto along_axis = [&](const auto& matrix) { return reduce(matrix, along); };
      CHECK((at_offset<Space>(values, sides, 0, along_axis) ==
             at_offset<Space>(values, sides, 1, along_axis)));
    }
  }
}

template <class Space, class T, class Result>
void check_subject(Subject subject) {
  for (const Kernels kernels : kernels_on<Space>()) {
    const auto ufunc = subject_on<Space>(subject, kernels);
    check_alignments<Space, T>([&](const auto& matrix, int along) {
      return read_back<Result>(ufunc.reduce({matrix}, {.axis = Shape{along}}).at(0));
    });
  }
}

TEMPLATE_LIST_TEST_CASE("a reduction's bits do not depend on its input's alignment", "",
                        ExecutionSpaces) {
  check_subject<TestType, float, float>(Subject::total);
  check_subject<TestType, int, int>(Subject::tally);
  check_subject<TestType, int, std::int64_t>(Subject::largest);

  const auto widened = [](const auto& matrix, int along) {
    return read_back(sum(TestType{}, matrix, axis(along)));
  };
  check_alignments<TestType, std::int8_t>(widened);
  check_alignments<TestType, std::int16_t>(widened);
}

TEMPLATE_LIST_TEST_CASE("aligned elements are each added once, in every pass", "",
                        ExecutionSpaces) {
  for (const Kernels kernels : kernels_on<TestType>()) {
    const auto total = subject_on<TestType>(Subject::total, kernels);
    for (const Sides sides : matrices) {
      CAPTURE(sides.rows, sides.columns);
      const Floats ones(static_cast<std::size_t>(sides.rows * sides.columns), 1);
      const auto row_sums = at_offset<TestType>(ones, sides, 0, [&](const auto& matrix) {
        return read_back<float>(total.reduce({matrix}, {.axis = Shape{1}}).at(0));
      });
      CHECK((row_sums ==
             Floats(static_cast<std::size_t>(sides.rows), static_cast<float>(sides.columns))));
    }
  }
}

}  // namespace
}  // namespace kufunc::test
