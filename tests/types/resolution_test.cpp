#include <kufunc/types/detail/loop_types.hpp>

#include <catch2/catch_test_macros.hpp>

#include <sstream>
#include <vector>

#include "codes.hpp"

namespace ku = kufunc;
using ku::Casting;
using ku::DType;
using ku::detail::InputType;
using ku::detail::LoopChoice;
using ku::test::dtype_for;

namespace {

struct Options {
  std::string out = {};
  std::optional<DType> forced = {};
  Casting casting = Casting::same_kind;
};

/// Besides dtype letters: T, 1, . and j are weak bool, integer, real and complex scalars.
InputType input_for(char code) {
  const std::size_t weak = std::string_view("T1.j").find(code);
  if (weak == std::string_view::npos) return {dtype_for(code)};
  return {dtype_for("?ldD"[weak]), true};
}

/// The loop that a call runs, from a list such as "ff>f dd>d", or else what is wrong.
std::string choose(const std::string& loops, const std::string& inputs,
                   const Options& options = {}) {
  std::vector<std::string> names;
  std::vector<DType> dtypes;
  std::istringstream words(loops);
  for (std::string name; words >> name;) {
    names.push_back(name);
    for (const char code : name) {
      if (code != '>') dtypes.push_back(dtype_for(code));
    }
  }
  std::vector<InputType> in(inputs.size());
  std::vector<DType> out(options.out.size());
  std::ranges::transform(inputs, in.begin(), input_for);
  std::ranges::transform(options.out, out.begin(), dtype_for);

  const ku::detail::LoopTable table{in.size(), names.front().size() - in.size() - 1, dtypes};
  const ku::detail::CallTypes call{in, out, options.forced, options.casting};
  const LoopChoice choice = choose_loop(table, call);
  if (choice.fault == LoopChoice::Fault::none) return names.at(choice.loop);
  return describe_fault(table, call, choice,
                        std::string("#").append(std::to_string(choice.operand)));
}

const std::string reals = "ee>e ff>f dd>d";
const std::string usual = "bb>b BB>B hh>h HH>H ii>i II>I ll>l LL>L ee>e ff>f dd>d FF>F DD>D";

struct Point {
  float x, y;
};
struct Colour {
  float hue, value;
};
struct Stranger {
  float a, b;
};

using Scale =
    ku::detail::LoopSet<Point(Point, float), Colour(const Colour&, float), double(double, double)>;

template <class T>
constexpr LoopChoice scale(InputType factor) {
  const std::array inputs{InputType{Scale::dtype<T>}, factor};
  return choose_loop(Scale::table(), {inputs, {}, {}, Casting::unsafe});
}

}  // namespace

TEST_CASE("an exact loop wins wherever it is listed") {
  CHECK(choose("dd>d ff>f", "ff") == "ff>f");
  CHECK(choose("dd>d ff>f", "f.") == "ff>f");
}

TEST_CASE("otherwise the first loop that every input reaches safely runs") {
  CHECK(choose("dd>d", "ff") == "dd>d");
  CHECK(choose("dd>d ff>f", "ee") == "dd>d");
  CHECK(choose(reals, "fd") == "dd>d");
  CHECK(choose(reals, "bB") == "ee>e");  // their common type, int16, would need float32
  CHECK(choose(reals, "hH") == "ff>f");
  CHECK(choose(reals, "i?") == "dd>d");
  CHECK(choose(usual, "bB") == "hh>h");
  CHECK(choose(usual, "lL") == "dd>d");
  CHECK(choose("ll>? LL>? lL>? Ll>? dd>?", "iL") == "lL>?");
}

TEST_CASE("a weak scalar takes the type of the arrays, unless its kind is higher") {
  CHECK(choose(usual, "B1") == "BB>B");
  CHECK(choose(usual, "Te") == "ee>e");
  CHECK(choose(usual, "f.") == "ff>f");
  CHECK(choose(usual, "?1") == "ll>l");
  CHECK(choose(usual, "b.") == "dd>d");
  CHECK(choose(usual, "bj") == "DD>D");
  CHECK(choose(usual, "ej") == "FF>F");
  CHECK(choose(usual, "fj") == "FF>F");
  CHECK(choose(usual, "dj") == "DD>D");
  CHECK(choose("fff>f ddd>d", "fd.") == "ddd>d");
}

TEST_CASE("weak scalars alone are as wide as their kind") {
  CHECK(choose("ff>f dd>d", "11") == "dd>d");
  CHECK(choose(usual, "11") == "ll>l");
  CHECK(choose(usual, "1.") == "dd>d");
  CHECK(choose(usual, ".j") == "DD>D");
}

TEST_CASE("a weak scalar fits any slot of its kind in a mixed loop") {
  CHECK(choose("fi>f di>d", "f1") == "fi>f");
  CHECK(choose("fi>f di>d", "d1") == "di>d");
  CHECK(choose("ff>f", "..") == "ff>f");
}

TEST_CASE("a missing loop is reported with those that exist") {
  CHECK(choose("ii>i", "i.") ==
        "no loop takes (int32, a real scalar); its loops are (int32, int32) -> int32");
  CHECK(choose("f>fi d>di", "j") ==
        "no loop takes (a complex scalar); its loops are (float32) -> (float32, int32); "
        "(float64) -> (float64, int32)");
  CHECK(choose("f>f", "d", {.casting = Casting::unsafe}) ==
        "no loop takes (float64); its loops are (float32) -> float32");
}

TEST_CASE("casting::no refuses to convert arrays, but not weak scalars") {
  CHECK(choose("dd>d", "df", {.casting = Casting::no}) ==
        "#1 is float32, which casting::no does not convert to the loop's float64");
  CHECK(choose(reals, "f1", {.casting = Casting::no}) == "ff>f");
}

TEST_CASE("an output has no say in the loop, and must be reachable from it") {
  CHECK(choose(usual, "bb", {.out = "i"}) == "bb>b");
  CHECK(choose(usual, "dd", {.out = "f"}) == "dd>d");
  CHECK(choose(usual, "dd", {.out = "i", .casting = Casting::unsafe}) == "dd>d");
  CHECK(choose(usual, "dd", {.out = "f", .casting = Casting::safe}) ==
        "#0 is float32, to which casting::safe does not convert the loop's float64");
  CHECK(choose("d>di", "d", {.out = "dB"}) ==
        "#1 is uint8, to which casting::same_kind does not convert the loop's int32");
}

TEST_CASE("a forced dtype picks the loop, and the casting rule then judges the inputs") {
  CHECK(choose(usual, "bb", {.forced = DType::int64}) == "ll>l");
  CHECK(choose(usual, "dd", {.forced = DType::float32}) == "ff>f");
  CHECK(choose(usual, "dd", {.forced = DType::int32, .casting = Casting::unsafe}) == "ii>i");
  CHECK(choose("ii>? dd>?", "ff", {.forced = DType::bool_}) == "dd>?");
  CHECK(choose("fi>f di>d", "dl", {.forced = DType::float32}) == "fi>f");
  CHECK(choose(usual, "id", {.forced = DType::int32}) ==
        "#1 is float64, which casting::same_kind does not convert to the loop's int32");
  CHECK(choose(usual, "i.", {.forced = DType::int32}) ==
        "#1 is a real scalar, which casting::same_kind does not convert to the loop's int32");
  CHECK(choose("ff>f", "T1", {.forced = DType::int8}) ==
        "no loop takes (a bool scalar, an integer scalar) and gives int8; "
        "its loops are (float32, float32) -> float32");
}

TEST_CASE("function types become a table") {
  using Split = ku::detail::LoopSet<void(float, float&, int&), void(const double&, double&, int&)>;
  STATIC_CHECK(Split::input_count == 1);
  STATIC_CHECK(Split::table().size() == 2);
  CHECK(to_string(dtypes_of_loop(Split::table(), 1)) == "(float64) -> (float64, int32)");
  CHECK(to_string(dtypes_of_loop(Scale::table(), 0)) == "(user type, float32) -> user type");
}

TEST_CASE("user types of one size are told apart, at compile time") {
  using Fault = LoopChoice::Fault;
  constexpr InputType weak_real{DType::float64, true};
  STATIC_CHECK(scale<Point>(weak_real).fault == Fault::none);
  STATIC_CHECK(scale<Point>(weak_real).loop == 0);
  STATIC_CHECK(scale<Colour>(weak_real).loop == 1);
  STATIC_CHECK(scale<Colour>({DType::int8}).loop == 1);
  STATIC_CHECK(scale<bool>(weak_real).loop == 2);
  STATIC_CHECK(scale<Point>({DType::float64}).fault == Fault::no_loop);
  STATIC_CHECK(scale<Stranger>(weak_real).fault == Fault::no_loop);
}
