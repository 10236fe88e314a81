// Kokkos::deep_copy with a StridedView on either side.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

TEMPLATE_LIST_TEST_CASE("deep_copy fills, copies and reads a StridedView", "", ExecutionSpaces) {
  const auto a = make_view<TestType, double>("a", {1, 2, 3, 4, 5, 6}, 2, 3);
  const auto remote = make_vector<RemoteMemory<TestType>, double>("remote", {7, 8});
  Kokkos::deep_copy(select(a, 0, 0), 1);
  CHECK(read_back(a) == std::vector<double>{1, 1, 1, 4, 5, 6});
  Kokkos::deep_copy(select(a, 1, 1), remote);
  CHECK(read_back(a) == std::vector<double>{1, 7, 1, 4, 8, 6});
  Kokkos::deep_copy(remote, flip(select(a, 1, 2), 0));
  CHECK(read_back(remote) == std::vector<double>{6, 1});
  Kokkos::deep_copy(select(a, 0, 1), flip(select(a, 0, 1), 0));
  CHECK(read_back(a) == std::vector<double>{1, 7, 1, 6, 8, 4});
  double value = 0;
  Kokkos::deep_copy(value, select(select(a, 0, 1), 0, 1));
  CHECK(value == 8);

  CHECK_ERROR(ShapeError, "deep_copy: the destination has shape (3), but the source (1)",
              Kokkos::deep_copy(select(a, 0, 0), slice(select(a, 0, 1), 0, 0, 1)));
  CHECK(read_back(a) == std::vector<double>{1, 7, 1, 6, 8, 4});
}

TEMPLATE_LIST_TEST_CASE("deep_copy fences only if it has no instance", "", ExecutionSpaces) {
  const auto exec = new_instance<TestType>();
  const auto a = make_filled<TestType>("a", 0., 2, 3);
  const Events ordered = record([&] {
    Kokkos::deep_copy(exec, select(a, 0, 0), 2.5);
    Kokkos::deep_copy(exec, select(a, 0, 1), select(a, 0, 0));
  });
  CHECK(ordered.fences.empty());
  REQUIRE(ordered.kernels.size() == 2);
  CHECK(ordered.kernels.back().device_id == device_id(exec));
  CHECK(read_back(a) == repeated(6, 2.5));

  const Labels fences = labels(record([&] { Kokkos::deep_copy(select(a, 0, 0), 1.); }).fences);
  REQUIRE(!fences.empty());
  CHECK(fences.front() == "kufunc::deep_copy::before");
  CHECK(fences.back() == "kufunc::deep_copy::after");
}

}  // namespace
}  // namespace kufunc::test
