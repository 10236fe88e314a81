#include <kufunc/views/adaptors.hpp>

#include <catch2/catch_test_macros.hpp>

#include <memory>

namespace {

struct Adopted {
  kufunc::AnyView<Kokkos::HostSpace> view(const kufunc::Shape& shape) {
    const auto release = [this](int* /*data*/) { ++releases; };
    return {memory, kufunc::DType::int32, shape, {3, 1}, {memory, release}, "adopted"};
  }

  int memory[6] = {0, 1, 2, 3, 4, 5};
  int releases = 0;
};

struct AddRow {
  kufunc::StridedView<int, 1, Kokkos::HostSpace> row;
  void operator()(int i, int& total) const { total += row(i); }
};

}  // namespace

TEST_CASE_METHOD(Adopted, "an adopted owner is released once, by the last view of it") {
  auto any = view({2, 3});
  auto flipped = kufunc::flip(any, 0);
  auto row = kufunc::select(flipped.as<int, 2>(), 0, 0);
  any = flipped = {};
  CHECK(row.label() == "adopted");

  int total = 0;
  Kokkos::parallel_reduce(Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 3), AddRow{row},
                          total);
  CHECK(total == 12);
  CHECK(releases == 0);
  row = {};
  CHECK(releases == 1);
}

TEST_CASE_METHOD(Adopted, "an owner is released if its description is refused") {
  CHECK_THROWS_AS(view({6}), kufunc::ShapeError);
  CHECK(releases == 1);
}
