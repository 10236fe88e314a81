#include <kufunc/kufunc.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <memory>
#include <sys/mman.h>

namespace kufunc::test {

struct DoubleByInt {
  template <class X, class Y>
  KOKKOS_FUNCTION void operator()(X x, Y y) const {
    for (int i = 0; i < x.extent_int(0); ++i) y(i) = static_cast<std::int8_t>(2 * x(i));
  }
};

namespace {

TEST_CASE("a functor that indexes with int is right for a core that spans 2^32 elements") {
  // Only the pages that are touched take memory.
  static constexpr std::size_t bytes = (std::size_t{1} << 32) + 4096;
  const auto unmap = [](void* data) { munmap(data, bytes); };
  void* const mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(mapped != MAP_FAILED);
  const std::unique_ptr<void, decltype(unmap)> memory(mapped, unmap);

  using Rows = StridedView<std::int8_t, 2, Kokkos::HostSpace>;
  const Rows x(static_cast<std::int8_t*>(mapped), {2, 5}, {1, 1 << 30});
  const Rows y(x.data() + 64, {2, 5}, {1, 1 << 30});
  for (int k = 0; k < 10; ++k) x(k / 5, k % 5) = static_cast<std::int8_t>(k + 1);
  guvectorize<"(n)->(n)">("twice", DoubleByInt{})(Kokkos::DefaultHostExecutionSpace{}, x, out(y));
  for (int k = 0; k < 10; ++k) CHECK(y(k / 5, k % 5) == 2 * (k + 1));
}

}  // namespace
}  // namespace kufunc::test
