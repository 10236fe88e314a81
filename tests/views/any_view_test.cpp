#include <kufunc/core/text.hpp>
#include <kufunc/views/adaptors.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>

#include "support.hpp"

namespace ku = kufunc;
using Catch::Matchers::Message;
using ku::DType;
using ku::Shape;
using ku::Strides;
using ku::test::elements;
using ku::test::matrix;

namespace {

using HostArray = ku::AnyView<Kokkos::HostSpace>;

struct Describe {
  template <class T>
  std::pair<DType, int> operator()(std::type_identity<T> /*type*/) const {
    return {ku::dtype_of<T>, static_cast<int>(sizeof(T))};
  }
};

}  // namespace

TEST_CASE("a dtype's name, size and C++ type agree") {
  for (const DType dtype : ku::all_dtypes) {
    CHECK(ku::parse_dtype(to_string(dtype)) == dtype);
    CHECK(ku::visit_dtype(dtype, Describe{}) == std::pair(dtype, size_of(dtype)));
  }
  STATIC_CHECK(ku::dtype_of<const long long> == DType::int64);
  STATIC_CHECK(ku::dtype_of<char> == (std::is_signed_v<char> ? DType::int8 : DType::uint8));
  STATIC_CHECK(ku::dtype_of<Describe> == DType::user);
  CHECK_THROWS_AS(ku::visit_dtype(DType::user, Describe{}), ku::TypeError);
  CHECK_THROWS_MATCHES(ku::parse_dtype("real"), ku::TypeError,
                       Message("\"real\" is not a dtype; the dtypes are bool, int8, uint8, int16, "
                               "uint16, int32, uint32, int64, uint64, float16, float32, float64, "
                               "complex64, complex128"));
}

TEST_CASE("text is not mistaken for a shape") {
  STATIC_CHECK_FALSE(std::convertible_to<std::string, Shape>);
  CHECK(ku::detail::concat(std::string("a label"), " of ", Shape{2, 3}) == "a label of (2, 3)");
}

TEST_CASE("density ignores the strides of axes of extent 1") {
  using ku::Order;
  using ku::detail::is_dense_in;
  CHECK(dense_strides(Shape{2, 3, 4}) == Strides{12, 4, 1});
  CHECK(dense_strides(Shape{2, 3, 4}, Order::column_major) == Strides{1, 2, 6});
  CHECK(is_dense_in({2, 1, 4}, {4, 99, 1}, Order::row_major));
  CHECK(is_dense_in({2, 0}, {7, 7}, Order::column_major));
  CHECK_FALSE(is_dense_in({2, 4}, {4, 1}, Order::column_major));
  CHECK_FALSE(is_dense_in({4}, {-1}, Order::row_major));
}

TEST_CASE("an AnyView describes a View and shares its allocation") {
  const auto view = matrix<Kokkos::LayoutLeft>();
  const HostArray any = view;
  CHECK(any.dtype() == DType::int32);
  CHECK(any.shape() == Shape{2, 3});
  CHECK(any.strides() == Strides{1, 2});
  CHECK(any.size() == 6);
  CHECK(any.extent(2) == 1);
  CHECK(any.label() == "matrix");

  const auto typed = any.as<int, 2>();
  typed(1, 2) = 99;
  CHECK(view(1, 2) == 99);
  CHECK(view.use_count() == 3);
  CHECK(HostArray().shape() == Shape{0});
}

TEST_CASE("an AnyView gives back only its own type") {
  const HostArray any = matrix();
  CHECK_THROWS_MATCHES((any.as<float, 2>()), ku::TypeError,
                       Message("as: \"matrix\" holds int32, not float32"));
  CHECK_THROWS_MATCHES((any.as<int, 1>()), ku::ShapeError,
                       Message("as: \"matrix\" has rank 2, not 1"));
}

TEST_CASE("a read-only AnyView stays so through adaptors") {
  const std::array values{1, 2, 3};
  const HostArray reversed(&values[2], DType::int32, {3}, {-1});
  CHECK(elements(reversed.as<const int, 1>()) == std::vector{3, 2, 1});
  CHECK_THROWS_MATCHES((ku::flip(reversed, 0).as<int, 1>()), ku::TypeError,
                       Message("as: the array is read-only, so its element type must be const"));
  CHECK(HostArray(decltype(matrix())::const_type(matrix())).read_only());
  CHECK_FALSE(ku::flip(HostArray(matrix()), 0).read_only());
}

TEST_CASE("an AnyView refuses a description that no array fits") {
  alignas(8) std::array<std::byte, 16> bytes{};
  std::byte* const data = bytes.data();
  std::byte* const null = nullptr;
  CHECK_THROWS_AS(HostArray(data, DType::user, {1}, {1}), ku::TypeError);
  CHECK_THROWS_AS(HostArray(data, DType::int8, {-1}, {1}), ku::ShapeError);
  CHECK_THROWS_MATCHES(HostArray(data, DType::int8, {2, 2}, {1}), ku::ShapeError,
                       Message("AnyView: shape (2, 2) and strides (1) differ in rank"));
  CHECK_THROWS_MATCHES(HostArray(data + 2, DType::float32, {1}, {1}), ku::ValueError,
                       Message("AnyView: float32 data must be aligned to 4 bytes"));
  CHECK_THROWS_MATCHES(HostArray(null, DType::int8, {1}, {1}), ku::ValueError,
                       Message("AnyView: a null pointer cannot have shape (1)"));
  CHECK_THROWS_AS(HostArray(data, DType::int8, {3}, {-ku::max_elements}), ku::ValueError);
  CHECK(HostArray(null, DType::int8, {0}, {1}).size() == 0);
}

TEST_CASE("an AnyView allocates in either order") {
  const Kokkos::DefaultExecutionSpace exec;
  const auto array =
      ku::AnyView<>::allocate(exec, "fresh", DType::complex128, {2, 3}, ku::Order::column_major);
  CHECK(array.strides() == Strides{1, 2});
  CHECK(array.as<Kokkos::complex<double>, 2>().label() == "fresh");
  CHECK(ku::AnyView<>::allocate(exec, "empty", DType::int8, {4, 0}).size() == 0);
  CHECK_THROWS_AS(ku::AnyView<>::allocate(exec, "vast", DType::int8, {1 << 30, 1 << 30}),
                  ku::ShapeError);
}
