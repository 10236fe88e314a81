// Planes into pixels. Random layouts seldom give this, where a host transposes only the output.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstdint>
#include <vector>

#include "bodies.hpp"
#include "support/arrays.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

/// Each pixel is two groups of colours, and `gap` elements that stay as they are follow each group.
template <class Space, class T>
void check_interleaving(std::int64_t colours, std::int64_t gap) {
  CAPTURE(sizeof(T), colours, gap);
  using Body = Mix<detail::Tuple<T, T>, detail::Tuple<T>>;
  const std::int64_t pixels =
      70'000 / colours + 1;  // enough for a host to weigh the inputs' orders
  const Shape shape{pixels, 2, colours};
  const Strides planar{1, colours * pixels, pixels};
  const Strides packed{2 * (colours + gap), colours + gap, 1};

  Random random(1);
  std::vector<T> planes = repeated(element_count(shape), T{});
  for (T& value : planes) value = static_cast<T>(random.bits());
  std::vector<T> expected = repeated(pixels * packed[0], T{7});
  const auto a = make_vector<Space>("a", planes);
  const auto b = make_vector<Space>("b", planes);
  const auto c = make_vector<Space>("c", expected);
  const auto to = element_offsets(shape, packed);
  for (auto next = to.begin(); const std::int64_t from : element_offsets(shape, planar)) {
    const T value = planes.at(static_cast<std::size_t>(from));
    expected.at(static_cast<std::size_t>(*next++)) = detail::get<0>(Body{}({{value}, {value}}));
  }

  const auto array = [&](T* data, const Strides& strides) {
    return detail::make_array_ref(data, sizeof(T), shape, strides);
  };
  const Space exec;
  detail::run<detail::KernelSpace<Space>>(
      &exec, "mix", Body{},
      std::array{array(a.data(), planar), array(b.data(), planar), array(c.data(), packed)});
  CHECK((read_back(c) == expected));
}

TEMPLATE_LIST_TEST_CASE("planes are interleaved into short rows", "", ExecutionSpaces) {
  for (const std::int64_t gap : {0, 1}) {
    for (std::int64_t colours = 2; colours < 16; ++colours)
      check_interleaving<TestType, std::uint8_t>(colours, gap);
    for (const std::int64_t colours : {3, 5, 7})
      check_interleaving<TestType, std::uint16_t>(colours, gap);
    check_interleaving<TestType, std::uint32_t>(3, gap);
  }
}

}  // namespace
}  // namespace kufunc::test
