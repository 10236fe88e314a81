// matmul, matvec, vecmat and vecdot against a naive reference.
#include <kufunc/backend/release_workspace.hpp>
#include <kufunc/math.hpp>
#include <kufunc/products.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_container_properties.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <future>
#include <limits>
#include <pthread.h>
#include <string>
#include <vector>

#include "device_kernel.hpp"
#include "gufuncs.hpp"
#include "stacks.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using Complex = Kokkos::complex<double>;

template <int RankA, int RankB>
struct DeviceProduct : detail::ProductDispatcher<RankA, RankB> {
  template <class Space, class T>
  static void run(const detail::SliceCall& call) {
    detail::ProductDispatcher<RankA, RankB>::template run_on_device<detail::ProductElement<T>>(
        instance_for<Space>(call), call, detail::product_of(call));
  }
};

struct ProductSizes {
  std::int64_t rows, depth, columns;
};

/// Each case aims at one strategy, or at an edge between two.
ProductSizes random_sizes(Random& random) {
  const auto up_to = [&](std::int64_t limit) { return random.between(1, limit); };
  const std::int64_t side = random.between(2, 4);
  switch (random.between(0, 10)) {
    case 0: return {side, side, side};
    case 1: return {up_to(5), up_to(5), up_to(5)};
    case 2: return {up_to(12) - 1, up_to(4) - 1, up_to(12) - 1};
    case 3: return {up_to(3), random.between(1000, 40'000), up_to(3)};
    case 4: return {random.between(60, 140), up_to(12), random.between(60, 140)};
    case 5: return {up_to(40), random.between(60, 700), up_to(40)};
    case 6: return {up_to(1500), up_to(40), up_to(4)};
    case 7: return {up_to(4), up_to(40), up_to(1500)};
    case 8: return {up_to(300), side, side};
    default: return {up_to(24), up_to(24), up_to(24)};
  }
}

constexpr int loop_rank = 2;

/// Padded to one rank, so that one instantiation serves all.
template <class T, int CoreRank, class Memory>
auto typed_stack(const Arena<Memory>& arena, const Placement& array) {
  constexpr int rank = loop_rank + CoreRank;
  const Shape padding = Shape::filled(rank - array.shape.rank(), 1);
  return AnyView<Memory>(arena.data(array), array.type.dtype, joined(padding, array.shape),
                         joined(padding, array.strides))
      .template as<T, rank>();
}

template <class Memory>
struct ProductCase {
  DType dtype;
  bool has_rows;
  bool has_columns;
  void (*call)(const Arena<Memory>&, const Stacks&);
  void (*add_zero)(const Arena<Memory>&, const Stacks&);
};

template <class Memory>
void check_product_case(const ProductCase<Memory>& product, const Strategies& strategies) {
  CAPTURE(to_string(product.dtype));
  Strategies reached;
  const bool ran_all = for_each_seed(100, [&](Random& random) {
    const ProductSizes sizes = random_sizes(random);
    const Shape rows = product.has_rows ? Shape{sizes.rows} : Shape{};
    const Shape columns = product.has_columns ? Shape{sizes.columns} : Shape{};
    const auto n = static_cast<std::size_t>(element_count(rows));
    const auto m = static_cast<std::size_t>(element_count(columns));
    const auto depth = static_cast<std::size_t>(sizes.depth);
    const auto elements = static_cast<std::int64_t>((n + m) * depth + n * m + 4);
    const Stacks stacks = random_stacks(random, random_loop(random, loop_rank, 20'000 / elements),
                                        {{product.dtype, joined(rows, {sizes.depth})},
                                         {product.dtype, joined({sizes.depth}, columns)},
                                         {product.dtype, joined(rows, columns)}},
                                        2);
    INFO(to_string(stacks));
    const Bytes expected = expected_stacks(stacks, [&](Slices& slices) {
      for (std::size_t at = 0; at < n * m; ++at) {
        Number sum = 0;
        for (std::size_t k = 0; k < depth; ++k) {
          const Number a = slices[0][at / m * depth + k];
          sum += (product.has_rows ? a : std::conj(a)) * slices[1][k * m + at % m];
        }
        slices[2][at] = sum;
      }
    });
    const Arena<Memory> arena(stacks);
    Strategies steps = kernel_steps(record([&] { product.call(arena, stacks); }), "product");
    // A BLAS may give -0 where the products cancel, as it does in NumPy.
    if (steps.contains("gemm")) product.add_zero(arena, stacks);
    reached.merge(steps);
    REQUIRE(arena.first_difference(expected) == -1);
  });
  CAPTURE(reached);
  if (ran_all) CHECK(std::ranges::includes(reached, strategies));
}

template <class Space, class T, int RankA, int RankB, class Function>
void call_product(const Arena<typename Space::memory_space>& arena, const Stacks& stacks) {
  Function(detail::Name("product"), {})(
      Space{}, typed_stack<T, RankA>(arena, stacks.arrays[0]),
      typed_stack<T, RankB>(arena, stacks.arrays[1]),
      out(typed_stack<T, RankA + RankB - 2>(arena, stacks.arrays[2])));
}

template <class Space, class T, int Rank>
void add_zero(const Arena<typename Space::memory_space>& arena, const Stacks& stacks) {
  if constexpr (Rank == 2 && (std::same_as<T, double> || std::same_as<T, Complex>)) {
    const auto c = typed_stack<T, Rank>(arena, stacks.arrays[2]);
    add(Space{}, c, 0, out(c));
  }
}

/// Checks the built-in and, on one host space, the kernels that it would run on a device.
template <class Space, class T, class Form, int RankA, int RankB, class Loops>
void check_product(const Gufunc<Form, detail::ProductDispatcher<RankA, RankB>, Loops>& built_in) {
  using BuiltIn = Gufunc<Form, detail::ProductDispatcher<RankA, RankB>, Loops>;
  using OnDevice = Gufunc<Form, DeviceProduct<RankA, RankB>, detail::TypeList<void(T, T, T&)>>;
  INFO(built_in.name());
  Strategies on_host{"dots"};
  Strategies on_device{"staged", "dots", "parts"};
  if (std::is_floating_point_v<T>) on_host.insert("slices");
  if (RankA == 2 && RankB == 2) {
    on_host.insert("tiles");
    on_device.insert("tiles");
  }

  ProductCase<typename Space::memory_space> product{dtype_of<T>, RankA == 2, RankB == 2,
                                                    &call_product<Space, T, RankA, RankB, BuiltIn>,
                                                    &add_zero<Space, T, RankA + RankB - 2>};
  check_product_case(product, is_host<Space> ? on_host : on_device);
  if constexpr (std::same_as<Space, Kokkos::DefaultHostExecutionSpace>) {
    product.call = &call_product<Space, T, RankA, RankB, OnDevice>;
    check_product_case(product, on_device);
  }
}

TEMPLATE_LIST_TEST_CASE("random products of matrices", "[property]", ExecutionSpaces) {
  check_product<TestType, double>(matmul);
  check_product<TestType, Complex>(matmul);
  check_product<TestType, std::int8_t>(matmul);
  check_product<TestType, bool>(matmul);
  check_product<TestType, float16>(matmul);
}

TEMPLATE_LIST_TEST_CASE("random products with vectors", "[property]", ExecutionSpaces) {
  check_product<TestType, Complex>(matvec);
  check_product<TestType, float>(matvec);
  check_product<TestType, Complex>(vecmat);
  check_product<TestType, double>(vecmat);
  check_product<TestType, Complex>(vecdot);
  check_product<TestType, float>(vecdot);
}

void run_on_stack(std::size_t bytes, std::function<void()> work) {
  const auto start = [](void* given) -> void* {
    (*static_cast<std::function<void()>*>(given))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstacksize(&attributes, bytes) == 0);
  // A frame could leap over the usual guard of one page.
  REQUIRE(pthread_attr_setguardsize(&attributes, bytes) == 0);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

std::size_t stack_in_use() {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  std::size_t bytes = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<std::uintptr_t>(lowest) + bytes -
         reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

TEST_CASE("the deepest product fits a stack of 256 KiB") {
  // Column-major slices pass through a buffer, and a tile of complex128 is the largest.
  using Space = Kokkos::DefaultHostExecutionSpace;
  const auto a = make_filled<Space, Complex, Kokkos::LayoutLeft>("a", 1, 64, 4, 4);
  const auto c = make_filled<Space, Complex, Kokkos::LayoutLeft>("c", 0, 64, 4, 4);
  constexpr std::size_t promised = std::size_t{256} << 10;
  // The thread-local storage of every linked library is cut from a stack, such as OpenBLAS's 60
  // KiB.
  std::size_t taken = 0;
  run_on_stack(promised, [&] { taken = stack_in_use(); });
  run_on_stack(promised + taken, [&] { matmul(Space{}, a, a, out(c)); });
  CHECK(read_back(c) == repeated(1024, Complex(4)));
}

TEST_CASE("a cascade adds each block once, at every level") {
  for (const std::int64_t blocks :
       {0, 1, 2, 31, 32, 33, 1024, 1025, 32 * 1024 + 33, (1 << 20) + 1057}) {
    const auto indices = [](std::int64_t begin, std::int64_t end) {
      return end * end - begin * begin;
    };
    CHECK(detail::cascade_sum<std::int64_t>(3 * blocks, 3, indices) == 9 * blocks * blocks);
  }
}

// A device picks these kernels, with long chains, only for calls that are too large for a test.
struct DeepTiles : detail::ProductDispatcher<2, 2> {
  template <class Space, class T>
  static void run(const detail::SliceCall& call) {
    detail::launch_tiles<T>(instance_for<Space>(call), call, detail::product_of(call));
  }
};

template <int PartLength>
struct DeepDots : detail::ProductDispatcher<2, 2> {
  template <class Space, class T>
  static void run(const detail::SliceCall& call) {
    const detail::Product product = detail::product_of(call);
    std::array<detail::PlanOperand, 3> operands;
    const detail::DotSplit split{1, detail::ceil_div<std::int64_t>(product.depth, PartLength),
                                 PartLength};
    REQUIRE(split.needs_cascade());
    detail::DeviceDots<T, true>::launch(instance_for<Space>(call), call.name,
                                        detail::plan_dots(call, product, operands), product, split);
  }
};

/// The largest relative error in a product, in units of epsilon. Its terms are a few multiples of
/// one number, so their rounding errors pile up, and their exact sum is easy to find. Neighbouring
/// rows of A, and columns of B, are `row_step` apart, and their terms `depth_step`.
template <class Space, class Dispatcher>
double product_error(ProductSizes sizes, std::int64_t row_step, std::int64_t depth_step) {
  const auto [rows, depth, columns] = sizes;
  const auto multiple = [](std::int64_t i) { return i % 1009 == 0 ? 2 : 1; };
  Doubles values(static_cast<std::size_t>(std::max(rows, columns) * row_step + depth * depth_step));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 0.1 * multiple(detail::as_signed(i));
  const auto memory = make_vector<Space>("memory", values);
  const StridedView<double, 2, typename Space::memory_space> a(memory.data(), {rows, depth},
                                                               {row_step, depth_step});
  const decltype(a) b(memory.data(), {depth, columns}, {depth_step, row_step});
  const auto entry = entry_of<Space>(
      guvectorize<"(n,k),(k,m)->(n,m)", void(double, double, double&)>("product", Dispatcher{}));
  const Doubles found = read_back<double>(entry({a, b})[0]);

  double worst = 0;
  for (std::int64_t at = 0; at < rows * columns; ++at) {
    int count = 0;
    for (std::int64_t k = 0; k < depth * depth_step; k += depth_step)
      count += multiple(at / columns * row_step + k) * multiple(at % columns * row_step + k);
    const double error = std::abs(found[static_cast<std::size_t>(at)] / (count * (0.1 * 0.1)) - 1);
    if (std::isnan(error) || error > worst) worst = error;
  }
  return worst / std::numeric_limits<double>::epsilon();
}

TEMPLATE_LIST_TEST_CASE("the rounding error of a long product stays small", "", ExecutionSpaces) {
  using BuiltIn = detail::ProductDispatcher<2, 2>;
  constexpr double bound = 64;
  CHECK(product_error<TestType, BuiltIn>({64, 20'000, 1}, 1, 2) < bound);
  CHECK(product_error<TestType, BuiltIn>({1, 20'000, 64}, 1, 2) < bound);
  CHECK(product_error<TestType, BuiltIn>({1, 50'001, 8}, 1, 2) < bound);
  CHECK(product_error<TestType, BuiltIn>({1, 300'001, 1}, 1, 1) < bound);
  CHECK(product_error<TestType, BuiltIn>({2, 200'001, 3}, 3, 1) < bound);
  if constexpr (!is_host<TestType> || std::same_as<TestType, Kokkos::DefaultHostExecutionSpace>) {
    CHECK(product_error<TestType, DeepTiles>({5, 20'001, 3}, 1, 2) < bound);
    CHECK(product_error<TestType, DeepDots<1 << 20>>({2, 100'001, 1}, 2, 1) < bound);
    CHECK(product_error<TestType, DeepDots<1 << 20>>({2, 100'001, 1}, 1, 2) < bound);
    CHECK(product_error<TestType, DeepDots<16>>({1, 4375 * detail::part_lanes + 1, 1}, 1, 1) <
          bound);
  }
}

TEMPLATE_LIST_TEST_CASE("matmul takes vectors, and conjugates none", "", ExecutionSpaces) {
  using Values = std::vector<Complex>;
  const TestType exec;
  const Complex i(0, 1);
  const auto v = make_vector<TestType, Complex>("v", {i, 2});
  const auto a = make_view<TestType, Complex>("a", {1, 2, 3, i}, 2, 2);

  const auto right = matmul(exec, a, v);
  const auto left = matmul(exec, v, a);
  const auto both = matmul(exec, v, v);
  static_assert(decltype(right)::rank() == 1 && decltype(left)::rank() == 1);
  static_assert(decltype(both)::rank() == 0);
  CHECK(read_back(right) == Values{{4, 1}, {0, 5}});
  CHECK(read_back(left) == Values{{6, 1}, {0, 4}});
  CHECK(read_back(both) == Values{Complex(3)});
  CHECK(read_back(vecdot(exec, v, v)) == Values{Complex(5)});
}

TEMPLATE_LIST_TEST_CASE("matmul may write over its own input", "", ExecutionSpaces) {
  const auto a = make_view<TestType, double>("a", {1, 2, 3, 4}, 2, 2);
  matmul(TestType{}, a, a, out(a));
  CHECK(read_back(a) == Doubles{7, 10, 15, 22});
}

TEMPLATE_LIST_TEST_CASE("a product of no terms is zero", "", ExecutionSpaces) {
  const auto a = make_filled<TestType>("a", 1.0, 2, 0);
  const auto b = make_filled<TestType>("b", 1.0, 0, 3);
  const auto c = make_filled<TestType>("c", 7.0, 2, 3);
  CHECK_ERROR(ShapeError,
              "matmul: argument 1 (\"a\") has shape (2, 0), so its dimension k is 2, but in "
              "(n?,k),(k,m?)->(n?,m?) it must be 0",
              matmul(TestType{}, a, a, out(c)));
  CHECK(read_back(c) == repeated(6, 7.0));
  matmul(TestType{}, a, b, out(c));
  CHECK(read_back(c) == repeated(6, 0.0));
}

/// Cuts a long dot into parts, whose sums pass through the workspace.
template <class Space>
AnyUfunc<Space> device_vecdot() {
  return entry_of<Space>(
      guvectorize<"(n),(n)->()", void(float, float, float&)>("vecdot", DeviceProduct<1, 1>{}));
}

TEMPLATE_LIST_TEST_CASE("a workspace is kept until it is released", "", ExecutionSpaces) {
  const auto exec = new_instance_with_teams<TestType>();
  const auto entry = device_vecdot<TestType>();
  const auto x = make_filled<TestType>("x", 1.F, 50'000);
  const auto sum = make_filled<TestType>("sum", 0.F);
  const auto call = [&] { entry(exec, {x, x}, {.out = {sum}}); };
  // For Serial this entry runs on the default host instance, where Kokkos allocates for a first
  // team.
  call();
  for (int turn = 0; turn < 2; ++turn) {
    release_workspace(exec);
    CHECK(labels(record(call).allocations) == Labels{"kufunc::workspace"});
    const Events again = record(call);
    CHECK_THAT(labels(again.allocations), Catch::Matchers::IsEmpty());
    CHECK_THAT(labels(again.fences), Catch::Matchers::IsEmpty());
  }
  CHECK(read_back(sum) == std::vector{50'000.F});
}

TEMPLATE_LIST_TEST_CASE("host threads do not share a workspace", "", ExecutionSpaces) {
  constexpr int rounds = 100;
  const auto entry = device_vecdot<TestType>();
  const auto work = [&](const TestType& exec, float value) {
    const auto x = make_filled<TestType>("x", value, 50'000);
    const auto sums = make_filled<TestType>("sums", 0.F, rounds);
    for (int i = 0; i < rounds; ++i) entry(exec, {x, x}, {.out = {select(sums, 0, i)}});
    return read_back(sums) == repeated(rounds, 50'000 * value * value);
  };
  // Two threads share the default instance, and one has its own.
  std::array threads{std::async(std::launch::async, work, TestType{}, 1.F),
                     std::async(std::launch::async, work, TestType{}, 2.F),
                     std::async(std::launch::async, work, new_instance<TestType>(), 3.F)};
  for (auto& thread : threads) CHECK(thread.get());
}

}  // namespace
}  // namespace kufunc::test
