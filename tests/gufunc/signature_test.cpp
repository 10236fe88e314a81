#include <kufunc/core/errors.hpp>
#include <kufunc/types/detail/signature_parser.hpp>
#include <kufunc/types/signature.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.hpp"

namespace kufunc::test {
namespace {

using Fault = detail::SignatureFault;
using Ranks = std::vector<std::size_t>;

struct Verdict {
  std::string_view text;
  Fault fault;
};

constexpr auto verdicts = std::to_array<Verdict>({
    {"(n),(n)->()", Fault::none},
    {"->()", Fault::none},
    {" ( m , n ) ,\t( ) -> ( n ) , ( ) ", Fault::none},
    {"(n?,k),(k,m?)->(n?,m?)", Fault::none},
    {"(3?),(_row2)->(3?,2147483647)", Fault::none},
    {"(n+1),(n - 2)->(n+0)", Fault::none},
    {"(a,b,c,d,e,f,g,h)->()", Fault::none},
    {"", Fault::no_core},
    {"n->()", Fault::no_core},
    {"(n)->", Fault::no_core},
    {"(n),->()", Fault::no_core},
    {"(n)->(),", Fault::no_core},
    {"(n)", Fault::no_arrow},
    {"(n)(n)->()", Fault::no_arrow},
    {"(n)- >()", Fault::no_arrow},
    {"(n,)->()", Fault::bad_axis},
    {"(,n)->()", Fault::bad_axis},
    {"(0)->()", Fault::bad_axis},
    {"(-1)->()", Fault::bad_axis},
    {"(3a)->()", Fault::bad_axis},
    {"(?)->()", Fault::bad_axis},
    {"((n))->()", Fault::bad_axis},
    {"(n+)->()", Fault::bad_axis},
    {"(n+m)->()", Fault::bad_axis},
    {"(3+1)->()", Fault::bad_axis},
    {"(i j)->()", Fault::unclosed},
    {"(n ?)->()", Fault::unclosed},
    {"(n*2)->()", Fault::unclosed},
    {"(n->()", Fault::unclosed},
    {"(n)->(n", Fault::unclosed},
    {"(n)->()->()", Fault::trailing},
    {"(n)->()()", Fault::trailing},
    {"(n?),(n)->()", Fault::mixed_optional},
    {"(n)->(n?)", Fault::mixed_optional},
    {"(n?+1)->()", Fault::mixed_optional},
    {"(n+1?)->()", Fault::mixed_optional},
    {"(2147483648)->()", Fault::large_number},
    {"(n+99999999999999999999999)->()", Fault::large_number},
    {"(a,b,c,d,e,f,g,h,i)->()", Fault::too_long},
});

constexpr bool is_upheld(const Verdict& verdict) {
  return detail::SignatureParser(verdict.text).fault() == verdict.fault;
}

static_assert(std::ranges::all_of(verdicts, is_upheld));

constexpr detail::Cores parsed = detail::SignatureParser("(n?,3),(k+2)->(k-1,n?),()").cores();
static_assert(parsed.input_count == 2 && parsed.output_count == 2 && parsed.dimension_count == 3);
static_assert(parsed.dimensions[0].optional && parsed.dimensions[1].static_extent == 3);
static_assert(parsed.of[1].axes[0].dimension == 2 && parsed.of[1].axes[0].offset == 2);
static_assert(parsed.of[2].axes[0].dimension == 2 && parsed.of[2].axes[0].offset == -1);

TEST_CASE("a program accepts the signatures that the compiler does") {
  for (const Verdict& verdict : verdicts) {
    CAPTURE(verdict.text);
    CHECK(is_upheld(verdict));
    if (verdict.fault == Fault::none) {
      CHECK_NOTHROW(Signature(verdict.text));
    } else {
      CHECK_THROWS_AS(Signature(verdict.text), ValueError);
    }
  }
}

TEST_CASE("a signature gives the ranks of its cores") {
  const Signature several("(n?,k),(),(3)->(k-1),()");
  CHECK(several.input_ranks() == Ranks{2, 0, 1});
  CHECK(several.output_ranks() == Ranks{1, 0});
  CHECK(Signature("->(2)").input_ranks().empty());
}

TEST_CASE("a faulty signature is told where it goes wrong") {
  CHECK_ERROR(ValueError,
              "the signature \"(i j)->()\" goes wrong at position 3: a core is a list of "
              "dimensions with commas between them, in parentheses.",
              Signature("(i j)->()"));
  CHECK_ERROR(ValueError,
              "the signature \"(n)\" goes wrong at position 3: a signature needs commas between "
              "its cores, and -> before its outputs.",
              Signature("(n)"));
}

TEST_CASE("a signature has at most 32 cores and 32 names") {
  std::string inputs = "(a)";
  for (int i = 1; i < 31; ++i) inputs += ",(a" + std::to_string(i) + ")";
  CHECK(Signature(inputs + "->(y)").input_ranks().size() == 31);
  CHECK_THROWS_AS(Signature(inputs + "->(),()"), ValueError);
  CHECK_THROWS_AS(Signature(inputs + "->(y,z)"), ValueError);
}

}  // namespace
}  // namespace kufunc::test
