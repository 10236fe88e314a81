// What a reproducible sum comes to, against exact arithmetic, by every kind of kernel.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <limits>

#include "binned.hpp"
#include "support/seeds.hpp"

namespace kufunc::test {
namespace {

using Exact = __int128_t;

/// The sum as a reduction of a vector, of the columns of a matrix, and as a scatter into one cell.
template <class Space, class T>
std::vector<T> sums_of(const std::vector<T>& terms) {
  const auto x = make_vector<Space>("x", terms);
  const auto twice = broadcast_to(expand_dims(x, 1), {std::ssize(terms), 2});
  const auto columns = make_filled<Space, T>("columns", T{}, terms.size(), 2);
  copy(Space{}, twice, out(columns));
  const T minus_zero = -T{};
  std::vector<T> sums;
  for (const Kernels kernels : kernels_on<Space>()) {
    const BinnedAdd<Space> add(kernels);
    sums.push_back(add.template reduce<T>(x, {.initial = minus_zero}).at(0));
    sums.push_back(add.template reduce<T>(columns, {.initial = minus_zero}).at(1));
    for (const int cells : {1, 5000}) {
      const auto target = make_filled<Space, T>("target", minus_zero, cells);
      add.at({target, make_filled<Space, int>("last", -1, terms.size()), x});
      sums.push_back(read_back(target).back());
    }
  }
  return sums;
}

/// In every order, and alone or among enough zeros for the vectorised loops.
template <class Space, class T>
void check_sum(std::vector<T> terms, T expected) {
  std::ranges::sort(terms, {}, bits_of);
  do {
    std::vector<T> padded = repeated(50, -T{});
    for (std::size_t i = 0; i < terms.size(); ++i) padded.at(12 * i + 1) = terms[i];
    for (const auto& given : {terms, padded}) {
      for (const T sum : sums_of<Space>(given)) {
        CAPTURE(given, sum, expected);
        REQUIRE((std::isnan(expected) ? std::isnan(sum) : bits_of(sum) == bits_of(expected)));
      }
    }
  } while (std::ranges::next_permutation(terms, {}, bits_of).found);
}

template <class Space, class T>
void check_edges() {
  using Limits = std::numeric_limits<T>;
  constexpr T most = Limits::max();
  constexpr T infinity = Limits::infinity();
  constexpr T least = Limits::denorm_min();
  constexpr T half_step = Limits::epsilon() / 2;
  const T last_half_step = std::ldexp(half_step, Limits::max_exponent - 1);
  const auto check = check_sum<Space, T>;

  check({T(1e16), 1, T(-1e16)}, 1);
  check({1, Limits::quiet_NaN(), infinity}, Limits::quiet_NaN());
  check({infinity, -infinity, 1}, Limits::quiet_NaN());
  check({-infinity, most, most}, -infinity);
  check({most, most, -most}, most);
  check({-most, -most}, -infinity);
  check({most, last_half_step}, infinity);
  check({most, last_half_step, -last_half_step * half_step * 64}, most);
  check({least, least, least}, 3 * least);
  check({Limits::min(), -least}, Limits::min() - least);
  check({-T{}, -T{}}, -T{});
  check({-T{}, T{}}, T{});
  check({-1, 1}, T{});
  // Ties go to even, unless anything at all lies beyond them.
  check({1, half_step}, 1);
  check({-1, -3 * half_step}, -1 - 4 * half_step);
  check({1, half_step, T(0x1p-99)}, 1 + 2 * half_step);
}

TEMPLATE_LIST_TEST_CASE("reproducible sums give the IEEE answer at the edges", "",
                        ExecutionSpaces) {
  check_edges<TestType, float>();
  check_edges<TestType, double>();
}

TEMPLATE_LIST_TEST_CASE("a fixed ill-conditioned sum has the same bits on every backend", "",
                        ExecutionSpaces) {
  Random random(2024);
  const auto terms = ill_conditioned(random, 300'000, 53);
  Exact exact = 0;
  double naive = 0;
  for (const double term : terms) {
    exact += static_cast<Exact>(term);
    naive += term;
  }
  CHECK(std::abs(naive / static_cast<double>(exact) - 1) > 1e-6);
  for (const double sum : sums_of<TestType>(terms)) CHECK(sum == static_cast<double>(exact));
}

TEMPLATE_LIST_TEST_CASE("terms of any range give one sum, within the stated bound", "",
                        ExecutionSpaces) {
  for_each_seed(60, [](Random& random) {
    // Pairs that cancel, above and below one small term that remains.
    const auto centre = static_cast<int>(random.between(-800, 800));
    const auto reach = static_cast<int>(random.between(1, 200));
    const auto draw = [&] {
      return std::ldexp(static_cast<double>(random.bits() >> 11),
                        centre - 53 + static_cast<int>(random.between(-reach, reach)));
    };
    std::vector<double> terms{draw()};
    const double exact = terms[0];
    for (std::int64_t i = random.between(1, 3000); i > 0; --i) {
      const double term = draw();
      const auto head = std::bit_cast<double>(bits_of(term) >> 20 << 20);
      terms.insert(terms.end(), {term, -head, head - term});
    }
    const double largest = std::ranges::max(terms);
    const double first = sums_of<TestType>(terms).at(0);
    CHECK(std::abs(first - exact) <=
          std::ldexp(largest, -100) * static_cast<double>(terms.size()) + std::ldexp(exact, -53));
    std::ranges::sort(terms, {}, [](double term) { return std::abs(term); });
    for (const double sum : sums_of<TestType>(terms)) REQUIRE(bits_of(sum) == bits_of(first));
  });
}

TEMPLATE_LIST_TEST_CASE("bins carry when many terms of one sign fill them", "", ExecutionSpaces) {
  // Just below the top of a bin, with every lower bin nearly half full.
  const double term = std::nextafter(0x1p25, 0.0);
  constexpr std::int64_t count = 1 << 17;
  for (const double sign : {1, -1}) {
    for (const double sum : sums_of<TestType>(repeated(count, sign * term)))
      CHECK(sum == sign * term * count);
  }
}

template <class T>
T from_parts(double real, [[maybe_unused]] double imaginary) {
  if constexpr (detail::Complex<T>) {
    return {real, imaginary};
  } else {
    return static_cast<T>(real);
  }
}

/// Sums each group of terms exactly. The imaginary parts are the real ones in reverse order.
template <class T>
struct Groups {
  std::vector<T> terms;
  std::vector<T> sums;

  Groups(Random& random, const std::vector<int>& group_of, const std::vector<bool>& selected,
         std::int64_t count) {
    const auto parts = ill_conditioned(random, std::ssize(group_of), sizeof(T) == 4 ? 24 : 53);
    std::vector<std::array<Exact, 2>> exact(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const double imaginary = parts[parts.size() - 1 - i];
      terms.push_back(from_parts<T>(parts[i], imaginary));
      if (!selected[i]) continue;
      exact.at(static_cast<std::size_t>(group_of[i]))[0] += static_cast<Exact>(parts[i]);
      exact.at(static_cast<std::size_t>(group_of[i]))[1] += static_cast<Exact>(imaginary);
    }
    using Real = std::conditional_t<sizeof(T) == 4, float, double>;
    for (const auto& [real, imaginary] : exact)
      sums.push_back(from_parts<T>(static_cast<Real>(real), static_cast<Real>(imaginary)));
  }
};

std::vector<bool> random_mask(Random& random, std::size_t count, bool is_masked) {
  std::vector<bool> mask(count);
  for (std::size_t i = 0; i < count; ++i) mask[i] = !is_masked || !random.one_in(4);
  return mask;
}

template <class Space, class T>
void check_reduction(Random& random) {
  Shape shape;
  Shape axes;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t room = 40'000 / element_count(shape);
    shape.push_back(random.between(
        1, std::min(room, random.pick(std::array<std::int64_t, 4>{1, 5, 70, 9000}))));
    if (random.one_in(2)) axes.push_back(axis);
  }
  Shape kept = shape;
  for (const std::int64_t axis : axes) kept[static_cast<int>(axis)] = 1;
  Strides strides = dense_strides(kept);
  for (const std::int64_t axis : axes) strides[static_cast<int>(axis)] = 0;
  const auto offsets = element_offsets(shape, strides);
  const bool is_masked = random.one_in(4);
  const auto selected = random_mask(random, offsets.size(), is_masked);
  const Groups<T> groups(random, {offsets.begin(), offsets.end()}, selected, element_count(kept));
  CAPTURE(shape, axes, is_masked);

  Options options{.axis = axes};
  if (is_masked)
    options.where = make_view<Space, bool>("mask", selected, shape[0], shape[1], shape[2]);
  const auto right = make_view<Space, T>("x", groups.terms, shape[0], shape[1], shape[2]);
  const auto left =
      make_view<Space, T, Kokkos::LayoutLeft>("x", groups.terms, shape[0], shape[1], shape[2]);
  for (const Kernels kernels : kernels_on<Space>()) {
    REQUIRE(BinnedAdd<Space>(kernels).template reduce<T>(right, options) == groups.sums);
    REQUIRE(BinnedAdd<Space>(kernels).template reduce<T>(left, options) == groups.sums);
  }
}

template <class Space, class T>
void check_scatter(Random& random) {
  const std::int64_t cells = random.pick(std::array<int, 5>{1, 7, 300, 4000, 30'000});
  const std::int64_t hot_cells = random.one_in(2) ? cells : std::min<std::int64_t>(cells, 3);
  std::vector<int> indices(static_cast<std::size_t>(random.between(1, 20'000)));
  for (int& index : indices) index = static_cast<int>(random.between(cells - hot_cells, cells - 1));
  const auto selected = random_mask(random, indices.size(), true);
  const Groups<T> groups(random, indices, selected, cells);
  CAPTURE(cells, hot_cells, indices.size());

  for (const Kernels kernels : kernels_on<Space>()) {
    const auto target = flip(select(make_filled<Space, T>("target", T{}, cells, 2), 1, 1), 0);
    BinnedAdd<Space>(kernels).at({target, make_vector<Space>("indices", indices),
                                  make_vector<Space>("values", groups.terms)},
                                 {.where = make_vector<Space>("mask", selected)});
    REQUIRE(read_back(target) == groups.sums);
  }
}

TEMPLATE_LIST_TEST_CASE("random reproducible reductions are correctly rounded", "",
                        ExecutionSpaces) {
  for_each_seed(100, [](Random& random) {
    check_reduction<TestType, float>(random);
    check_reduction<TestType, double>(random);
    check_reduction<TestType, Complex128>(random);
  });
}

TEMPLATE_LIST_TEST_CASE("random reproducible scatters are correctly rounded", "", ExecutionSpaces) {
  for_each_seed(40, [](Random& random) {
    check_scatter<TestType, float>(random);
    check_scatter<TestType, double>(random);
    check_scatter<TestType, Complex128>(random);
  });
}

}  // namespace
}  // namespace kufunc::test
