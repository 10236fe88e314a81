// This folder is compiled with Kokkos's legacy View, which some builds of Kokkos 5 have. It must
// not link kufunc's libraries, which are compiled with the other.
#include <kufunc/views/strided_view.hpp>

#include <catch2/catch_test_macros.hpp>

#include <memory>

TEST_CASE("a StridedView shares the ownership of a legacy View") {
  Kokkos::View<int*, Kokkos::HostSpace> source("source", 3);
  source(1) = 7;
  const kufunc::StridedView shared(source);
  REQUIRE(source.use_count() == 2);
  source = {};
  CHECK(shared.label() == "source");
  CHECK(shared(1) == 7);
}

TEST_CASE("a legacy View adopts any owner") {
  using Vector = Kokkos::View<int*, Kokkos::HostSpace>;
  const auto owner = std::make_shared<int>(7);
  Vector view = kufunc::detail::adopt(Vector(owner.get(), 1), owner, "adopted");
  CHECK(view.label() == "adopted");
  CHECK(view.use_count() == 1);
  CHECK(view(0) == 7);
  CHECK(owner.use_count() == 2);
  view = {};
  CHECK(owner.use_count() == 1);
}
