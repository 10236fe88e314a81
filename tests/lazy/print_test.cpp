// Which operands print takes, and what it reads. The NumPy tests compare its text with NumPy's.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <complex>
#include <sstream>

#include "support/arrays.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

TEMPLATE_LIST_TEST_CASE("print shows any operand, in any memory", "", ExecutionSpaces) {
  const auto exec = new_instance<TestType>();
  const std::vector values{1.5, -2., 30., 4., 0.25, 6.};
  const auto a = make_view<TestType, double, Kokkos::LayoutLeft>("a", values, 2, 3);
  const std::string text = "[[ 1.5  -2.   30.  ]\n [ 4.    0.25  6.  ]]";
  std::ostringstream stream;
  stream << kufunc::print(a);
  CHECK(stream.str() == text);
  CHECK(kufunc::print(exec, AnyView(a)) == text);
  CHECK(kufunc::print(exec, make_view<RemoteMemory<TestType>, double>("b", values, 2, 3)) == text);
  CHECK(kufunc::print(exec, flip(select(a, 0, 1), 0)) == "[6.   0.25 4.  ]");
  CHECK(kufunc::print(exec, select(select(a, 0, 1), 0, 0)) == "4.0");
  CHECK(kufunc::print(exec, slice(a, 1, 0, 0)) == "[]");
  CHECK(kufunc::print(exec, std::vector{1, -20}) == "[  1 -20]");
  CHECK(kufunc::print(exec, lazy(a) > 2) == "[[False False  True]\n [ True False  True]]");
  CHECK(kufunc::print(exec, arange(1001)) == "[   0    1    2 ...  998  999 1000]");

  const auto counts = make_vector<TestType>("counts", counting<int>(2000));
  const Kokkos::Experimental::OffsetView<int*, Kokkos::LayoutRight, typename TestType::memory_space>
      shifted(counts, {-5});
  CHECK(kufunc::print(exec, shifted) == "[   0    1    2 ... 1997 1998 1999]");
}

TEST_CASE("print shows a scalar in its own type") {
  CHECK(kufunc::print(0.1F) == "0.1");
  CHECK(kufunc::print(0.5L) == "0.5");
  CHECK(kufunc::print('\7') == "7");
  CHECK(kufunc::print(typed(true)) == "True");
  CHECK(kufunc::print(float16(0.1)) == "0.1");
  CHECK(kufunc::print(std::complex(1., -2.5)) == "(1-2.5j)");
}

TEMPLATE_LIST_TEST_CASE("print reads only the edges of a large array", "", ExecutionSpaces) {
  const TestType exec;
  const auto row = make_vector<TestType>("row", counting<int>(100'000));
  const auto huge = broadcast_to(row, 1'000'000'000, 100'000);
  const std::string line = "[    0     1     2 ... 99997 99998 99999]";
  const std::string lines = line + "\n " + line + "\n " + line;
  release_workspace(exec);
  const Events events =
      record([&] { CHECK(kufunc::print(exec, huge) == "[" + lines + "\n ...\n " + lines + "]"); });
  for (const DeepCopy& moved : events.deep_copies) CHECK(moved.bytes <= 36 * sizeof(int));
  for (const Allocation& made : events.allocations) CHECK(made.bytes < 100'000);
}

}  // namespace
}  // namespace kufunc::test
