// A device's `maximum.at` drops the updates that change nothing, and gathers the others.
#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <array>

#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/random.hpp"

namespace kufunc::test {
namespace {

struct LargerInt : detail::UfuncTraits {
  static constexpr bool is_extremum = true;
  KOKKOS_FUNCTION int operator()(int a, int b) const { return a < b ? b : a; }
};

template <class Space>
AnyUfunc<Space> larger_on_device() {
  static constexpr std::array methods{
      DeviceLauncher<Space, LargerInt, int, true>::template loop<detail::Method::at>()};
  detail::RegistryEntry entry("larger", detail::LoopSet<int(int, int)>::table(),
                              std::make_shared<LargerInt>());
  entry.methods = methods;
  entry.method_rules =
      detail::method_rules<detail::LoopSet<int(int, int)>, LargerInt>(detail::Reorderable{});
  return AnyUfunc<Space>(entry);
}

TEMPLATE_LIST_TEST_CASE("a device's at keeps the largest of random and of rising values", "",
                        ExecutionSpaces) {
  Random random(5);
  for (const std::int64_t cells : {1, 16, 512, 513, 70'000}) {
    for (const int rise : {0, 1}) {
      Ints expected = repeated(cells, 7);
      const auto target = make_vector<TestType>("target", expected);
      Longs indices;
      Ints values;
      for (int i = 0; i < 100'000; ++i) {
        indices.push_back(random.one_in(2) ? 0 : random.between(0, cells - 1));
        values.push_back(rise * i + static_cast<int>(random.between(-999, 999)));
        int& cell = expected[static_cast<std::size_t>(indices.back())];
        cell = std::max(cell, values.back());
      }
      larger_on_device<TestType>().at({target, make_vector<TestType>("indices", indices),
                                       make_vector<TestType>("values", values)});
      CAPTURE(cells, rise);
      CHECK(read_back(target) == expected);
    }
  }
}

}  // namespace
}  // namespace kufunc::test
