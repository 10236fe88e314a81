#include <kufunc/types/result_type.hpp>
#include <kufunc/views/any_view.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>

#include "codes.hpp"

namespace ku = kufunc;
using ku::Casting;
using ku::DType;
using ku::test::code_for;
using ku::test::codes;
using ku::test::dtype_for;

namespace {

struct UserType {
  float x, y;
};
struct OtherUserType {
  float hue, value;
};

std::string targets(char from, Casting rule) {
  std::string found;
  for (const char to : codes) {
    if (can_cast(dtype_for(from), dtype_for(to), rule)) found += to;
  }
  return found;
}

/// What `operand` promotes to beside each dtype in turn.
template <class Operand>
std::string promotions(const Operand& operand) {
  std::string found;
  for (const DType dtype : ku::all_dtypes) found += code_for(ku::result_type(dtype, operand));
  return found;
}

}  // namespace

TEST_CASE("the safe casts are NumPy's") {
  CHECK(targets('?', Casting::safe) == "?bBhHiIlLefdFD");
  CHECK(targets('b', Casting::safe) == "bhilefdFD");
  CHECK(targets('B', Casting::safe) == "BhHiIlLefdFD");
  CHECK(targets('h', Casting::safe) == "hilfdFD");
  CHECK(targets('H', Casting::safe) == "HiIlLfdFD");
  CHECK(targets('i', Casting::safe) == "ildD");
  CHECK(targets('I', Casting::safe) == "IlLdD");
  CHECK(targets('l', Casting::safe) == "ldD");
  CHECK(targets('L', Casting::safe) == "LdD");
  CHECK(targets('e', Casting::safe) == "efdFD");
  CHECK(targets('f', Casting::safe) == "fdFD");
  CHECK(targets('d', Casting::safe) == "dD");
  CHECK(targets('F', Casting::safe) == "FD");
  CHECK(targets('D', Casting::safe) == "D");
}

TEST_CASE("same_kind allows any width but no lower kind") {
  CHECK(targets('?', Casting::same_kind) == "?bBhHiIlLefdFD");
  for (const char from : {'B', 'H', 'I', 'L'}) {
    CHECK(targets(from, Casting::same_kind) == "bBhHiIlLefdFD");
  }
  for (const char from : {'b', 'h', 'i', 'l'}) {
    CHECK(targets(from, Casting::same_kind) == "bhilefdFD");
  }
  for (const char from : {'e', 'f', 'd'}) CHECK(targets(from, Casting::same_kind) == "efdFD");
  for (const char from : {'F', 'D'}) CHECK(targets(from, Casting::same_kind) == "FD");
}

TEST_CASE("no allows nothing, and unsafe everything") {
  for (const char from : codes) {
    CHECK(targets(from, ku::casting::no) == std::string(1, from));
    CHECK(targets(from, ku::casting::unsafe) == "?bBhHiIlLefdFD");
  }
}

TEST_CASE("a user type casts only to itself") {
  STATIC_CHECK(ku::can_cast<const UserType, UserType>(Casting::no));
  STATIC_CHECK_FALSE(ku::can_cast<UserType, OtherUserType>(Casting::unsafe));
  STATIC_CHECK_FALSE(ku::can_cast<bool, UserType>(Casting::unsafe));
  STATIC_CHECK_FALSE(ku::can_cast(DType::user, DType::float64, Casting::unsafe));
  STATIC_CHECK(ku::can_cast<long long, std::int64_t>(Casting::no));
  CHECK_THROWS_MATCHES(
      ku::result_type(UserType{}, 1.0), ku::TypeError,
      Catch::Matchers::Message("result_type: a user type has no common type with any other"));
}

TEST_CASE("pairs of dtypes promote as in NumPy") {
  CHECK(promotions(dtype_for('?')) == "?bBhHiIlLefdFD");
  CHECK(promotions(dtype_for('b')) == "bbhhiilldefdFD");
  CHECK(promotions(dtype_for('B')) == "BhBhHiIlLefdFD");
  CHECK(promotions(dtype_for('h')) == "hhhhiilldffdFD");
  CHECK(promotions(dtype_for('H')) == "HiHiHiIlLffdFD");
  CHECK(promotions(dtype_for('i')) == "iiiiiillddddDD");
  CHECK(promotions(dtype_for('I')) == "IlIlIlIlLdddDD");
  CHECK(promotions(dtype_for('l')) == "llllllllddddDD");
  CHECK(promotions(dtype_for('L')) == "LdLdLdLdLdddDD");
  CHECK(promotions(dtype_for('e')) == "eeeffddddefdFD");
  CHECK(promotions(dtype_for('f')) == "fffffddddffdFD");
  CHECK(promotions(dtype_for('d')) == "ddddddddddddDD");
  CHECK(promotions(dtype_for('F')) == "FFFFFDDDDFFDFD");
  CHECK(promotions(dtype_for('D')) == "DDDDDDDDDDDDDD");
}

TEST_CASE("promotion takes all its operands at once") {
  STATIC_CHECK(result_type(result_type(DType::int8, DType::uint8), DType::float16) ==
               DType::float32);
  STATIC_CHECK(ku::result_type<std::int8_t, std::uint8_t, ku::float16>() == DType::float16);
}

TEST_CASE("a C++ number brings its kind, not its width or value") {
  CHECK(promotions(true) == "?bBhHiIlLefdFD");
  CHECK(promotions(-300) == "lbBhHiIlLefdFD");
  CHECK(promotions(std::uint8_t{1}) == "lbBhHiIlLefdFD");
  CHECK(promotions(1e300) == "dddddddddefdFD");
  CHECK(promotions(1.0F) == "dddddddddefdFD");
  CHECK(promotions(std::complex<double>()) == "DDDDDDDDDFFDFD");
  CHECK(promotions(Kokkos::complex<float>()) == "DDDDDDDDDFFDFD");
  STATIC_CHECK(ku::result_type(true, false) == DType::bool_);
  STATIC_CHECK(ku::result_type(true, 1U) == DType::int64);
  STATIC_CHECK(ku::result_type(1, 1.0F) == DType::float64);
}

TEST_CASE("typed numbers, float16 and views of any rank are strong") {
  const Kokkos::View<const double, Kokkos::HostSpace> scalar;
  const Kokkos::View<std::int16_t*, Kokkos::HostSpace> shorts("shorts", 1);
  CHECK(ku::result_type(DType::float32, ku::typed(2.0)) == DType::float64);
  CHECK(ku::result_type(DType::int8, ku::typed(std::complex<float>())) == DType::complex64);
  CHECK(ku::result_type(DType::int8, ku::float16(2)) == DType::float16);
  CHECK(ku::result_type(DType::float32, scalar) == DType::float64);
  CHECK(ku::result_type(ku::AnyView(shorts), DType::int8, 1) == DType::int16);
}
